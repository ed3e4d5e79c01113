"""Where the bundled resources and the user's own files are."""

import os
from pathlib import Path

import appdirs

APPLICATION = "queue-workbench"


def resources() -> Path:
    """The manual and the examples: beside the package in a checkout, inside it once installed."""
    package = Path(__file__).parent
    installed = package / "resources"
    return installed if installed.is_dir() else package.parent / "resources"


def user_folder() -> Path:
    """The folder for preferences and unnamed workspaces. `WORKBENCH_HOME` overrides it."""
    chosen = os.environ.get("WORKBENCH_HOME") or appdirs.user_data_dir(APPLICATION, appauthor=False)
    return Path(chosen)


def unused_workspace(folder: Path, stem: str) -> Path:
    """A name in `folder` that no file has yet: `stem.qwb`, then `stem-2.qwb` and so on."""
    candidate = folder / f"{stem}.qwb"
    number = 1
    while candidate.exists():
        number += 1
        candidate = folder / f"{stem}-{number}.qwb"
    return candidate

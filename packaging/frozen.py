"""Where the bundled program starts: as the workbench, or as its child for custom code."""

import os
import sys

from workbench.__main__ import main
from workbench.flow.code import child, host


def keep_libraries_private() -> None:
    """A browser, or a program that custom code starts, must not load the bundle's libraries."""
    if sys.platform == "linux":
        os.environ.pop("LD_LIBRARY_PATH", None)
        if "LD_LIBRARY_PATH_ORIG" in os.environ:
            os.environ["LD_LIBRARY_PATH"] = os.environ.pop("LD_LIBRARY_PATH_ORIG")
    # The child therefore inherits no way to them, and has to find them for itself.
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"


if __name__ == "__main__":
    keep_libraries_private()
    if sys.argv[1:] == [host.CHILD_FLAG]:
        child.main()
    else:
        sys.exit(main())

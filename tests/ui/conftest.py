import pytest

from tests.samples import admission


@pytest.fixture
def window(workbench_window):
    return workbench_window


@pytest.fixture
def example(window):
    """The window on the watermark example, with no messages."""
    window.open_example("watermark", messages=False)
    return window


@pytest.fixture
def feed(tmp_path):
    file = tmp_path / "feed.hl7"
    file.write_text(admission("SHM", "M1") + admission("EPIC", "M2") + admission("SHM2", "M3"))
    return file

import pytest
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QComboBox, QLineEdit

from tests.samples import bodies, facilities
from workbench import QueueManager
from workbench.formats.files import read_paths


def test_the_public_files_pass_when_marked_and_are_caught_when_not(example, corpus):
    window = example
    window.put_files("AGENT.IN", [corpus / "hl7"])
    assert window.notice() == "85 messages put on AGENT.IN."
    window.put_files("DC.IN", [corpus / "hl7"])
    window.run_until_idle()
    window.restart()

    window.canvas.select("DC.OUT")
    window.inspector.filter(state="processed", facility="*+C21145D0")
    assert [row.body for row in window.inspector.rows()] == [
        each.body for each in read_paths([corpus / "hl7"])
    ]
    window.canvas.open_errors("DC.OUT")
    assert ["DC.OUT accepts +C21145D0" in row.error for row in window.inspector.rows()] == [
        True
    ] * 85
    assert window.inspector.cells(84)["Reason"] == "Watermark not in the match list"


def test_the_first_start_shows_the_example_catching_misrouted_messages(window):
    window.restart()
    window.run_until_idle()
    assert window.hands.text("status") == "Running · 0 queued · 3 in error · saved in watermark.qwb"
    window.canvas.open_errors("DC.OUT")
    assert facilities(window.inspector.rows()) == ["SHM+7B90E1AA"] * 3
    assert (
        window.inspector.banner()
        == "Carried SHM+7B90E1AA, set by AGENT.B.IN. DC.OUT accepts +C21145D0."
    )


def test_step_moves_one_message_and_says_when_none_can_move(example, feed):
    example.step()
    assert "No message can move" in example.notice()
    example.put_files("AGENT.IN", [feed])
    example.step()
    assert example.canvas.counts("AGENT.IN") == ["2 queued", "1 done"]


def test_new_open_and_recent_workspaces(window, tmp_path):
    for name in ("first.qwb", "second.qwb"):
        window.hands.menu("new_workspace")
        window.hands.choose_file(tmp_path / name)
        window.canvas.add("queue", name.upper())
    window.hands.menu("new_workspace")
    window.hands.choose_file(tmp_path / "first.qwb")
    assert "already exists" in window.notice()
    window.hands.press("Ctrl+O")
    window.hands.choose_file(tmp_path / "first.qwb")
    assert window.canvas.names() == ["FIRST.QWB"]
    window.hands.press("Alt+F")
    window.hands.type("r")
    window.hands.press("Down")
    window.hands.press("Return")
    assert window.canvas.names() == ["SECOND.QWB"]


def test_a_workspace_in_use_is_refused_and_the_open_one_stays(example, qm, path):
    example.open(path)
    assert "is in use" in example.notice()
    assert "DC.OUT" in example.canvas.names()


def test_files_dropped_on_an_empty_canvas_get_a_queue_and_an_account(window, feed, tmp_path):
    (tmp_path / "empty.hl7").touch()
    window.canvas.drop(None, [feed, tmp_path / "empty.hl7"])
    assert window.notice().startswith(
        "3 messages put on FILES, 1 skipped (the file is empty).\nSkipped "
    )
    assert facilities(window.inspector.rows()) == ["SHM", "EPIC", "SHM2"]


def test_put_files_asks_for_files_for_the_selected_queue(example, feed):
    example.canvas.select("AGENT.B.IN")
    example.hands.click("put_files_button")
    example.hands.choose_file(feed)
    assert facilities(example.inspector.rows())[0] == "SHM+7B90E1AA"


def test_what_a_program_does_shows_in_the_window(window):
    qm = window.queue_manager
    qm.define_queue("MADE")
    qm.connect().put("MADE", "by a program")
    window.canvas.select("MADE")
    assert bodies(window.inspector.rows()) == ["by a program"]


def test_closing_lets_go_of_the_workspace(example):
    path = example.widget.session.workspace.path
    example.widget.close()
    with QueueManager.open(path) as qm:
        assert qm.depth("DC.OUT") == 0


def test_the_theme_and_text_size_are_remembered(example):
    example.hands.menu("theme_dark")
    example.hands.press("Ctrl+]")
    example.restart()
    assert example.widget.grab().toImage().pixelColor(700, 5).lightness() < 60
    assert example.widget.session.theme.scale > 1


def test_it_fits_a_small_screen(example):
    assert (example.widget.width(), example.widget.height()) == (1366, 768)
    assert example.widget.minimumSizeHint().height() <= 600


@pytest.mark.parametrize("kind", [QAbstractButton, QComboBox, QLineEdit, QAbstractItemView])
def test_every_control_has_its_names(example, kind):
    controls = [each for each in example.widget.findChildren(kind) if each.isVisible()]
    own = [
        each for each in controls if not isinstance(each.parent(), QLineEdit | QAbstractItemView)
    ]
    assert own
    assert [each for each in own if not (each.objectName() and each.accessibleName())] == []


def test_help_shows_the_manual(window):
    window.hands.press("F1")
    assert "Watermarks" in window.hands.text("manual_text")


def test_tab_goes_from_the_canvas_to_the_settings_and_then_to_the_messages(example):
    flow, reached = example.widget.flow, []
    panels = flow.canvas, flow.settings, flow.inspector.table, flow.inspector.detail
    example.canvas.select("DC.OUT")
    for _ in range(60):
        focused = example.widget.focusWidget()
        reached += [each for each in panels if each.isAncestorOf(focused)]
        example.hands.press("Tab")
    assert tuple(dict.fromkeys(reached))[:3] == panels[:3]

import pytest

from tests.samples import admission
from workbench.ui.canvas.palette import ADDABLES


@pytest.mark.parametrize("kind", [kind for kind, each in ADDABLES.items() if each.is_outside])
def test_a_new_connection_is_paused_and_has_a_form(window, kind):
    window.canvas.add(kind, "Mine")
    assert window.canvas.overlays("Mine") == ["paused"]
    assert window.hands.text(f"{kind}_state").startswith("Paused")


def test_a_drawn_sender_reaches_a_drawn_listener(window):
    hands, qm = window.hands, window.queue_manager
    for kind, name in (("mllp-listener", "In"), ("queue", "FAR")):
        window.canvas.add(kind, name)
    window.canvas.link("In", "FAR")
    window.canvas.select("In")
    window.settings.fill(port=0, paused=False)
    window.settings.apply()
    hands.click("run_button")
    hands.wait_until(lambda: "Listening on 127.0.0.1:" in hands.text("mllp-listener_state"))
    port = hands.text("mllp-listener_state").rpartition(":")[2]

    for kind, name in (("queue", "NEAR"), ("mllp-sender", "Out")):
        window.canvas.add(kind, name)
    window.settings.fill(port=port, paused=False)
    hands.click("mllp-sender_test")
    assert "accepts connections" in hands.text("mllp-sender_test_outcome")
    window.settings.apply()
    window.canvas.link("NEAR", "Out")
    qm.connect().put("NEAR", admission("SHM", "M1"))
    hands.wait_until(lambda: window.canvas.counts("Out") == ["1 sent"])
    assert qm.count("FAR") == 1

    window.restart()
    assert not window.widget.session.is_running
    window.canvas.select("Out")
    window.hands.click("mllp-sender_test")
    assert "Cannot connect" in window.hands.text("mllp-sender_test_outcome")


def test_a_password_is_asked_for_and_kept_only_in_memory(window):
    window.canvas.add("broker-sender", "Out")
    window.settings.fill(user="agent")
    window.settings.apply()
    window.hands.click("broker-sender_password")
    window.hands.type(" two words \n")
    workspace = window.widget.session.workspace
    assert workspace.site.password(workspace.definitions.device("Out")) == " two words "
    assert "two words" not in workspace.definitions.model_dump_json()

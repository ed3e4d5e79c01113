import pytest

from tests.samples import bodies, facilities, refused
from workbench import SetWatermark, VerifyWatermark


@pytest.mark.parametrize(("is_handled", "facility"), [(False, "NEW+T"), (True, "NEW")])
def test_a_set_hook_changes_the_facility_and_may_bypass_the_tag(qm, is_handled, facility):
    def handler(event):
        event.sending_facility, event.is_handled = "NEW", is_handled

    qm.alter("Q", watermark=SetWatermark("T"))
    qm.on_set_watermark("Q", handler)
    assert qm.connect().put("Q", "x").sending_facility == facility


def test_a_hook_fires_only_for_the_queues_own_action(qm):
    qm.alter("Q", watermark=SetWatermark("T"))
    qm.on_verify_watermark("Q", lambda event: 1 / 0)
    qm.connect().put("Q", "x")
    assert qm.connect().get("Q").text == "x"


def test_a_failed_set_stores_the_message_unmarked_and_requeue_sets_it_again(qm):
    failures = [ValueError("no directory"), ValueError("still none")]

    def handler(event):
        if failures:
            raise failures.pop(0)

    qm.alter("Q", watermark=SetWatermark("T"))
    qm.on_set_watermark("Q", handler)
    app = qm.connect()
    put = app.put("Q", "x", sending_facility="SHM", syncpoint=True)
    assert "no directory" in put.error
    assert qm.count("Q", state="error") == 0
    app.commit()
    assert (facilities(qm.messages("Q", state="error")), qm.depth("Q")) == (["SHM"], 0)
    assert qm.requeue("Q") == 0
    assert "still none" in next(qm.messages("Q", state="error")).error
    assert qm.requeue("Q") == 1
    assert app.get("Q").sending_facility == "SHM+T"


def test_a_verify_hook_accepts_defers_or_fails(qm):
    def handler(event):
        event.is_handled = {"friend": True, "listed": False, "stranger": False}[event.message.text]

    qm.alter("Q", watermark=VerifyWatermark(["LISTED"]))
    qm.on_verify_watermark("Q", handler)
    app = qm.connect()
    for text in ("stranger", "surprise", "friend", "listed"):
        app.put("Q", text, sending_facility=text.upper())
    assert [app.get("Q").text for _ in range(2)] == ["friend", "listed"]
    assert ["KeyError" in each.error for each in qm.messages("Q", state="error")] == [False, True]


def test_a_hook_runs_without_the_lock_and_with_its_message_reserved(qm):
    def handler(event):
        with refused(2033):
            qm.connect().get("Q")
        qm.connect().put("AUDIT", event.message.body)

    qm.define_queue("AUDIT")
    qm.alter("Q", watermark=VerifyWatermark(["+T"]))
    qm.on_verify_watermark("Q", handler)
    qm.connect().put("Q", "seen", sending_facility="+T")
    assert qm.connect().get("Q").text == "seen"
    assert bodies(qm.messages("AUDIT")) == ["seen"]


def test_the_engine_checks_again_after_a_hook(qm):
    qm.alter("Q", watermark=SetWatermark("T"))
    qm.on_set_watermark("Q", lambda event: qm.alter("Q", max_depth=0))
    with refused(2053):
        qm.connect().put("Q", "x")

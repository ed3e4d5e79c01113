import pytest

from tests.samples import bodies, facilities, refused
from workbench import SetWatermark
from workbench.engine import repair
from workbench.model.errors import CancelledError
from workbench.model.filters import MessageFilter

ALL = MessageFilter("Q")


@pytest.fixture
def run(qm, monkeypatch):
    monkeypatch.setattr(repair, "_CHUNK", 2)
    qm.define_queue("TARGET", watermark=SetWatermark("T"))
    for text in "abcde":
        qm.connect().put("Q", text, sending_facility=text.upper())
    return qm._engine.repair


@pytest.mark.parametrize(("keep", "left"), [(True, list("abcde")), (False, [])])
def test_a_move_or_a_copy_is_a_put_that_keeps_the_journey(qm, run, keep, left):
    assert run(lambda it: it.transfer(ALL, "TARGET", keep=keep)).done == 5
    assert (bodies(qm.messages("Q")), qm.depth("Q")) == (left, len(left))
    run(lambda it: it.delete(ALL))
    first = qm.connect().get("TARGET")
    assert (first.text, first.sending_facility) == ("a", "A+T")
    assert [event.kind for event in qm.journey(first)] == ["put", "put", "marked", "got"]


def test_the_targets_hook_applies_and_its_failure_is_that_messages_alone(qm, run):
    qm.on_set_watermark("TARGET", lambda event: 1 / (event.message.text != "b"))
    run(lambda it: it.transfer(ALL, "TARGET", keep=False))
    assert (facilities(qm.messages("TARGET", state="error")), qm.depth("TARGET")) == (["B"], 4)


@pytest.mark.parametrize(
    ("obstacle", "reason"),
    [({"max_depth": 4}, 2053), ({"max_message_size": 0}, 2030), ({"put_enabled": False}, 2051)],
)
def test_a_move_that_cannot_be_whole_moves_nothing(qm, run, obstacle, reason):
    qm.alter("TARGET", **obstacle)
    with refused(reason):
        run(lambda it: it.transfer(ALL, "TARGET", keep=False))
    assert (
        bodies(qm.connect().browse("Q")),
        qm.count("TARGET", facility="*"),
        qm.depth("TARGET"),
    ) == (list("abcde"), 0, 0)


def test_a_cancelled_repair_changes_nothing(qm, run):
    answers = iter([False, False, True])
    with pytest.raises(CancelledError):
        run(lambda it: it.delete(ALL, lambda: next(answers)))
    assert bodies(qm.messages("Q")) == list("abcde")


def test_a_locked_message_is_left_and_counted(qm, run):
    app = qm.connect()
    app.get("Q", syncpoint=True)
    repaired = run(lambda it: it.delete(ALL))
    app.backout()
    assert (repaired.done, repaired.locked, app.get("Q").text, qm.depth("Q")) == (4, 1, "a", 0)

import pytest

from tests.samples import bodies
from workbench import DefinitionError, QueueManager


@pytest.mark.parametrize(
    ("name", "settings", "saying"),
    [
        ("MY QUEUE", {}, "cannot contain a space"),
        ("MY-QUEUE", {}, "cannot contain '-'"),
        ("A" * 49, {}, "at most 48"),
        ("", {}, "empty"),
        ("Q", {}, "already in use"),
        ("NEW", {"max_depth": -1}, "max_depth: The least is 0"),
        ("NEW", {"maxdepth": 1}, "Did you mean max_depth"),
    ],
)
def test_a_bad_queue_is_refused_with_its_cause(qm, name, settings, saying):
    with pytest.raises(DefinitionError, match=saying):
        qm.define_queue(name, **settings)


@pytest.mark.parametrize(
    ("source", "target", "saying"),
    [
        ("Q", "Q", "itself"),
        ("Q", "SECOND", "already linked"),
        ("Q", "THIRD", "already sends to SECOND"),
        ("SECOND", "third", "Did you mean THIRD"),
    ],
)
def test_a_bad_link_is_refused_with_its_cause(qm, source, target, saying):
    qm.define_queue("SECOND")
    qm.define_queue("THIRD")
    qm.link("Q", "SECOND")
    with pytest.raises(DefinitionError, match=saying):
        qm.link(source, target)


def test_renaming_keeps_messages_totals_and_links(qm, path):
    qm.define_queue("IN")
    qm.link("IN", "Q")
    app = qm.connect()
    app.put("Q", "got")
    app.get("Q")
    app.put("Q", "before")
    qm.alter("Q", name="OUT", history=5)
    app.put("IN", "after")
    qm.run_until_idle()
    qm.close()
    with QueueManager.open(path) as again:
        assert bodies(again.messages("OUT")) == ["before", "after"]
        assert again.count("OUT", state="processed") == 1


def test_a_queue_in_an_open_unit_of_work_is_not_renamed(qm):
    app = qm.connect()
    app.put("Q", "open", syncpoint=True)
    with pytest.raises(DefinitionError, match="open unit of work"):
        qm.alter("Q", name="OTHER")
    app.commit()
    assert qm.depth("Q") == 1


def test_journeys_and_waiting_requests_follow_a_rename(qm):
    qm.define_queue("REPLY")
    request = qm.connect().put("Q", "x", reply_to="REPLY")
    qm.alter("Q", name="ASK")
    qm.alter("REPLY", name="ANSWER")
    assert (qm.journey(request)[0].device, qm.connect().get("ASK").reply_to) == ("ASK", "ANSWER")

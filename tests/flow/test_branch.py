import pytest

from tests.samples import admission, facilities
from workbench import DefinitionError

PAYMENT = "{1:F01BNKAZZ20AXXX0000000000}{2:I103AUDTZZ20XXXXN}{4:\n:20:P1\n:32A:310405EUR12,00\n-}"


@pytest.fixture
def app(qm):
    qm.define_device("branch", "Sort")
    qm.define_queue("A")
    qm.define_queue("B")
    qm.link("Q", "Sort")
    return qm.connect()


@pytest.mark.parametrize(
    ("when", "body", "matches"),
    [
        ({"on": "facility", "value": "sh*"}, admission(), True),
        ({"on": "facility", "value": "SH"}, admission(), False),
        ({"on": "tag", "value": "+T"}, admission("SHM+T"), True),
        ({"on": "tag", "value": "+t"}, admission("SHM+T"), False),
        ({"on": "tag", "test": "contains", "value": "T"}, admission("SHM+T+U"), True),
        ({"on": "type", "test": "is not", "value": "ORU*"}, admission(), True),
        ({"on": "PID-3.1", "value": "700741"}, admission(), True),
        ({"on": "PID-3.1", "value": "700741"}, PAYMENT, False),
        ({"on": ":32A:", "test": "contains", "value": "EUR"}, PAYMENT, True),
        ({"on": "order/@id", "value": "7"}, '<order id="7"/>', True),
        (
            {"on": "items.name", "value": "salt"},
            '{"items": [{"name": "oil"}, {"name": "salt"}]}',
            True,
        ),
    ],
)
def test_a_condition_picks_the_output_and_the_default_takes_the_rest(qm, app, when, body, matches):
    qm.link("Sort", "A", when=when)
    qm.link("Sort", "B", when="otherwise")
    app.put("Q", body)
    qm.run_until_idle()
    assert (qm.depth("A"), qm.depth("B")) == (matches, not matches)


def test_copies_go_to_every_match_all_or_none_and_share_a_journey(qm, app):
    qm.link("Sort", "A")
    qm.link("Sort", "B")
    qm.alter("B", max_depth=0)
    sent = app.put("Q", "x")
    qm.run_until_idle()
    assert (qm.depth("Q"), qm.depth("A")) == (1, 0)
    qm.alter("B", max_depth=None, max_message_size=0)
    qm.run_until_idle()
    assert (qm.count("Q", state="error"), qm.depth("A")) == (1, 0)
    qm.alter("B", max_message_size=1)
    qm.requeue("Q")
    qm.run_until_idle()
    assert app.get("A").message_id == app.get("B").message_id == sent.message_id
    assert [event.device for event in qm.journey(sent) if event.kind == "put"] == ["Q", "A", "B"]


@pytest.mark.parametrize(("unmatched", "state"), [("error", "error"), ("filter", "filtered")])
def test_an_unmatched_message_is_an_error_or_is_filtered(qm, app, unmatched, state):
    qm.alter("Sort", unmatched=unmatched)
    qm.link("Sort", "A", when={"value": "EPIC"})
    app.put("Q", admission("SHM"))
    app.put("Q", admission("EPIC"))
    qm.run_until_idle()
    assert (facilities(qm.messages("Q", state=state)), facilities(qm.messages("A"))) == (
        ["SHM"],
        ["EPIC"],
    )


def test_messages_wait_before_a_branch_that_leads_nowhere_yet(qm, app):
    app.put("Q", "x")
    qm.run_until_idle()
    assert qm.depth("Q") == 1


def test_a_loop_with_no_queue_in_it_ends_in_the_error_queue(qm, app):
    qm.define_device("branch", "Again")
    qm.link("Sort", "Again")
    qm.link("Again", "Sort")
    app.put("Q", "x")
    qm.run_until_idle()
    assert [each.error_headline for each in qm.messages("Q", state="error")] == ["Too many hops"]


def test_conditions_follow_a_rename_and_cannot_name_a_stranger(qm, app):
    qm.link("Sort", "A", when={"value": "EPIC"})
    qm.alter("A", name="EPIC.ONLY")
    app.put("Q", admission("SHM"))
    qm.run_until_idle()
    assert qm.depth("EPIC.ONLY") == 0
    with pytest.raises(DefinitionError, match="not linked to"):
        qm.alter("Sort", outputs={"B": "otherwise"})

import pytest

from tests.samples import bodies, facilities
from workbench import DefinitionError, QueueManager


def generate(qm, **settings):
    qm.define_device("generator", "Ward", **settings)
    qm.link("Ward", "Q")
    qm.run_until_idle()


def test_a_seeded_burst_is_the_same_however_it_is_interrupted(qm, tmp_path):
    settings = {"facilities": ["SHM", "A|B"], "rate": None, "seed": 7}
    generate(qm, count=30, **settings)
    with QueueManager.open(tmp_path / "other.qwb") as other:
        other.define_queue("Q")
        generate(other, count=12, **settings)
    with QueueManager.open(tmp_path / "other.qwb") as other:
        other.alter("Ward", count=30)
        other.run_until_idle()
        assert bodies(other.messages("Q")) == bodies(qm.messages("Q"))
    assert len({each.control_id for each in qm.messages("Q")}) == 30
    assert set(facilities(qm.messages("Q"))) == {"SHM", "A|B"}


def test_a_rate_follows_the_clock(qm, clock):
    generate(qm, rate=2, count=None)
    for _ in range(4):
        clock.advance(0.25)
        qm.run_until_idle()
    assert qm.depth("Q") == 3


def test_swift_messages_come_from_the_chosen_bank(qm):
    generate(qm, format="mt", facilities=["BNKAZZ20"], rate=None, count=1)
    [message] = qm.messages("Q")
    assert (message.format, message.type, message.sending_facility) == (
        "mt",
        "MT103",
        "BNKAZZ20AXXX",
    )


def test_a_burst_with_no_end_is_refused(qm):
    with pytest.raises(DefinitionError, match="needs a size"):
        generate(qm, rate=None, count=None)

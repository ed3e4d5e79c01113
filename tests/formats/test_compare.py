from tests.samples import admission
from workbench.formats.compare import differences


def compared(qm, *bodies):
    left, right = (qm.connect().put("Q", body) for body in bodies)
    return [(each.path, each.left, each.right) for each in differences(left, right)]


def test_a_plain_hl7_value_is_compared_with_the_others_first_component(qm):
    assert compared(qm, admission("SHM"), admission("SHM^1.2")) == [("MSH-4.2", None, "1.2")]
    assert compared(qm, admission(name="Oake&van"), admission(name="Ashe")) == [
        ("PID-5.1.1", "Oake", "Ashe"),
        ("PID-5.1.2", "van", None),
    ]


def test_a_field_that_only_the_second_has_is_listed_in_its_place(qm):
    found = compared(qm, admission(name="Oake"), admission(charset="ASCII", name="Ashe"))
    assert found == [("MSH-18", None, "ASCII"), ("PID-5", "Oake", "Ashe")]

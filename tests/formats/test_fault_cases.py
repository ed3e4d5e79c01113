"""The small inputs that broke other tools, by the right results that are listed with them."""

import base64
import hashlib
from datetime import datetime

import pytest

from workbench.formats.files import read_paths
from workbench.formats.hl7.ack import acknowledgement
from workbench.formats.registry import FORMATS

HL7 = FORMATS["hl7"]


@pytest.fixture
def texts(corpus):
    def read(case):
        [path] = (corpus / "faults").glob(f"{case}-*")
        return [each.body.decode(each.content.encoding) for each in read_paths([path])]

    return read


@pytest.mark.parametrize(
    ("case", "segments", "values"),
    [
        ("R01", [3], {"MSH-12": ["2.5"], "PID-5.1": ["Quillfeather"]}),
        ("R03", [3], {"OBX-5": ["Left knee fine.\n\nRight knee sore."], "OBX-11": ["F"]}),
        ("R04", [2], {"MSH-10": ["BOM1"]}),
        ("R05", [2], {"MSH-4": ["BRIARWICK"], "MSH-10": ["BOM2"]}),
        ("R06", [2, 2], {"MSH-4": ["SKÄRVIK", "ŁĘKOWO"], "PID-5.1": ["Öbrandt", "Żółwik"]}),
        ("R08", [2, 2], {"MSH-4": ["BRIARWICK", "HOLLOWMERE"]}),
        ("R17", [2, 2], {"MSH-4": ["", "^2.999.14^ISO"]}),
        ("R18", [2], {"MSH-4.1": ["BRIAR|WICK"], "MSH-9.2": ["A08"], "MSH-10": ["D1"]}),
        (
            "R20",
            [2],
            {"MSH-2": ["^~\\&#"], "MSH-3": ["WARDBOOK"], "MSH-4": ["WING#4"], "MSH-10": ["V27"]},
        ),
        ("R22", [4], {"NTE-3": ["after the scan"]}),
    ],
)
def test_a_file_gives_its_right_values(texts, case, segments, values):
    assert [len(HL7.fields(text)) for text in texts(case)] == segments
    assert {path: [HL7.values(text, path)[0] for text in texts(case)] for path in values} == values


def test_a_large_field_is_whole(texts):
    [data] = HL7.values(texts("R22")[0], "OBX-5.5")
    assert (
        hashlib.sha256(base64.b64decode(data))
        .hexdigest()
        .startswith("563c6a54905ef4859e7e2260e7c75ef1")
    )


@pytest.mark.parametrize(
    ("case", "path", "value"),
    [
        ("R15", "MSH-6", "BRIARWICK^2.999.14^ISO"),
        ("R15", "MSA-2", "HD1"),
        ("R18", "MSH-6.1", "BRIAR|WICK"),
    ],
)
def test_an_acknowledgement_keeps_components_and_delimiters(texts, case, path, value):
    assert HL7.values(acknowledgement(texts(case)[0], "A1", datetime(2031, 4, 5)), path) == [value]


def test_only_the_star_is_a_wildcard(qm, texts):
    for text in texts("R24"):
        qm.connect().put("Q", text)
    expected = {
        "ICU_2": "1",
        "ICU_2*": "15",
        "ICU%": "3",
        "ICU[2]": "4",
        "ICU?2": "6",
        "ICU*": "123456",
    }
    assert {
        each: "".join(m.control_id[1] for m in qm.messages("Q", facility=each)) for each in expected
    } == expected

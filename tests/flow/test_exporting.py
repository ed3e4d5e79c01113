import csv
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.formats.test_swift import RECEIVED, SENT
from tests.samples import admission
from workbench.flow.exporting import Export
from workbench.formats.files import read_paths
from workbench.formats.hl7.mask import Mask
from workbench.model.errors import WorkbenchError
from workbench.model.filters import MessageFilter


def export(qm, bodies, shape, target, **options):
    keys = [qm.connect().put("Q", body).key for body in bodies]
    return Export(qm._workspace.reader, MessageFilter(keys=keys), **options).write(shape, target)


def hl7_bodies(encodings):
    def build(facility, end, is_open, encoding):
        text = admission(facility, end=end)
        return (text.rstrip() if is_open else text).encode(encoding)

    return st.lists(
        st.builds(
            build,
            st.text("AÖ <$", max_size=4),
            st.sampled_from(["\r", "\n", "\r\n"]),
            st.booleans(),
            st.sampled_from(encodings),
        ),
        min_size=1,
        max_size=4,
    )


def test_export_and_import_round_trip(qm):
    alike = (
        hl7_bodies(["utf-8", "cp1252"])
        | hl7_bodies(["utf-16-le"])
        | st.lists(st.sampled_from([SENT, RECEIVED]), min_size=1, max_size=3)
    )
    any_others = st.lists(st.binary(min_size=5, max_size=30), min_size=1, max_size=3)

    @settings(max_examples=80)
    @given(
        st.tuples(alike, st.sampled_from(["file", "folder"]))
        | st.tuples(any_others, st.just("folder"))
    )
    def check(case):
        with tempfile.TemporaryDirectory() as folder:
            target = Path(folder) / "out"
            export(qm, *case, target)
            assert [each.body for each in read_paths([target])] == case[0]

    check()


def test_messages_that_could_not_be_told_apart_are_not_put_in_one_file(qm, tmp_path):
    with pytest.raises(WorkbenchError, match="one file a message"):
        export(qm, ["one", "two"], "file", tmp_path / "out")
    assert not list(tmp_path.glob("out*"))


def test_no_control_id_chooses_a_path_and_no_file_is_overwritten(qm, tmp_path):
    for _ in range(2):
        export(qm, [admission(control_id="../../x")], "folder", tmp_path / "out")
    assert sorted(each.name for each in (tmp_path / "out").iterdir()) == [
        "000001-_x.hl7",
        "000002-_x.hl7",
    ]


def test_a_table_is_safe_to_open_in_a_spreadsheet(qm, tmp_path):
    export(
        qm,
        [admission("=1+1", "a;@b", name="Öbrandt")],
        "csv",
        tmp_path / "out.csv",
        fields=["PID-5.1"],
    )
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        [row] = csv.DictReader(file)
    assert (row["sending_facility"], row["control_id"], row["PID-5.1"]) == (
        "'=1+1",
        "a;'@b",
        "Öbrandt",
    )


def test_a_masked_export_leaves_out_what_it_cannot_mask(qm, tmp_path):
    said = export(
        qm, [admission(control_id="SECRET"), SENT], "folder", tmp_path / "out", mask=Mask()
    )
    [file] = (tmp_path / "out").iterdir()
    assert (file.name, b"Pellwether" in file.read_bytes()) == ("000001.hl7", False)
    assert "1 that are not HL7" in said

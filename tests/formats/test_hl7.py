import io

import hl7
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pygments.token import Keyword

from tests.samples import admission
from workbench.formats import blocks
from workbench.formats.files import Found, Skipped, read_paths, read_stream
from workbench.formats.hl7.lexer import Hl7Lexer
from workbench.formats.hl7.split import split
from workbench.formats.hl7.syntax import Hl7Text
from workbench.formats.registry import FORMATS, describe
from workbench.formats.tokens import Sender

ONE, TWO = admission("SHM", "M1").encode(), admission("EPIC", "M2").encode()
MARK = b"\xef\xbb\xbf"


def read(data, encoding=None):
    items = list(read_stream(io.BytesIO(data), "feed", encoding))
    found = [item for item in items if isinstance(item, Found)]
    return found, [str(item) for item in items if isinstance(item, Skipped)]


def segments(found):
    return FORMATS["hl7"].measure(found.body, found.content.encoding)["segments"]


@pytest.mark.parametrize(
    "data",
    [
        ONE + TWO,
        MARK + ONE + MARK + TWO,
        b"\r\n\r\n" + ONE + b"\r \r\n" + TWO + b"\r\r\x1a",
        b"\x0b" + ONE + b"\x1c\r\x0b" + TWO + b"\x1c\r",
        MARK + b"\x0b" + ONE + b"\x1c\r\n\x0b" + TWO + b"\x1c",
        b"FHS|^~\\&|A|FILE\rBHS|^~\\&|A|BATCH\r"
        + ONE
        + b"BTS|1\rBHS|^~\\&\r"
        + TWO
        + b"BTS\rFTS|2",
    ],
    ids=["plain", "marks", "blank lines", "framed", "framed with mark", "envelopes"],
)
def test_packaging_belongs_to_no_message(data):
    found, skipped = read(data)
    assert [each.body for each in found] == [ONE, TWO]
    assert skipped == []


@pytest.mark.parametrize("end", ["\r", "\n", "\r\n", "\r\r\n", "\n\n"])
def test_any_line_end_ends_a_segment(end):
    found, _ = read((admission(end=end) + admission("EPIC", end=end)).encode())
    assert [(each.content.sending_facility, segments(each)) for each in found] == [
        ("SHM", 3),
        ("EPIC", 3),
    ]


def test_a_line_feed_in_a_cr_message_is_data_unless_a_segment_follows():
    text = admission() + "OBX|1|TX|||Left.\n\nMSH: not a header\nBTS: nor this||F\nNTE|1\r"
    [found], _ = read(text.encode())
    parsed = list(Hl7Text(found.body.decode()).segments())
    assert [segment.name for segment in parsed] == ["MSH", "PID", "PV1", "OBX", "NTE"]
    assert parsed[3].field(5) == "Left.\n\nMSH: not a header\nBTS: nor this"


def test_msh_inside_a_line_starts_nothing():
    found, _ = read(ONE + b"NTE|1||quoted MSH|^~\\&|X|Y\r")
    assert len(found) == 1


def test_text_outside_messages_is_reported_with_its_line():
    found, skipped = read(b"\nNight export\nWard 4\n" + ONE + b"BTS|1\r\rThe end\r")
    assert [each.place.line for each in found] == [4]
    assert skipped == [
        "feed, line 2: 2 lines of text above the first message",
        "feed, line 9: 1 line of text outside any message",
    ]


@pytest.mark.parametrize(
    ("header", "facility"),
    [
        ("MSH|^~\\&|APP|SHM^1.2.3^ISO|", "SHM"),
        ("MSH|^~\\&|APP|^1.2.3^ISO|", "1.2.3"),
        ("MSH|^~\\&|APP|A\\T\\B\\F\\\\X43\\|", "A&B|C"),
        ("MSH|^~\\|APP|A&B|", "A&B"),
        ("MSH|^~\\&#|APP|WING#4|", "WING#4"),
        ("MSH!@*?%!APP!A|B?F?@1.2!", "A|B!"),
        ("MSH|^~\\&|APP", ""),
        ("MSH|", ""),
    ],
)
def test_the_sending_facility_follows_the_declared_delimiters(header, facility):
    content = describe(header.encode())
    assert (content.format, content.sending_facility) == ("hl7", facility)


@pytest.mark.parametrize(
    ("codec", "charset", "mark", "expected", "assumed"),
    [
        ("utf-8", "", b"", "utf-8", False),
        ("utf-8", "ASCII", b"", "utf-8", False),
        ("utf-8", "8859/1", MARK, "utf-8", False),
        ("iso8859-2", "8859/2", b"", "iso8859-2", False),
        ("cp1250", "windows-1250", b"", "cp1250", False),
        ("cp1252", "", b"", "cp1252", True),
        ("cp1252", "UNICODE UTF-8", b"", "cp1252", True),
        ("utf-16-le", "8859/1", b"\xff\xfe", "utf-16-le", False),
        ("utf-16-be", "", b"\xfe\xff", "utf-16-be", False),
        ("utf-16-le", "", b"", "utf-16-le", False),
    ],
)
def test_the_encoding_is_the_mark_then_msh_18_then_utf_8(codec, charset, mark, expected, assumed):
    body = admission("ŠKÄRVIK", charset=charset).encode(codec)
    found, _ = read(mark + body + body)
    assert [each.body for each in found] == [body, body]
    content = found[1].content
    assert (content.sending_facility, content.encoding, content.encoding_assumed) == (
        "ŠKÄRVIK",
        expected,
        assumed,
    )


def test_the_user_may_name_the_encoding():
    [found], _ = read(admission("ŁĘKOWO").encode("cp1250"), "cp1250")
    assert found.content.sending_facility == "ŁĘKOWO"


@given(st.integers(1, 300), st.sampled_from([b"", b"\r\n", b"\x1c\r\x0b", b"BTS|1\r"]))
def test_the_size_of_the_reads_changes_nothing(size, between):
    data = between.join([ONE, TWO, ONE])
    in_pieces = split(data[start : start + size] for start in range(0, len(data), size))
    assert list(in_pieces) == list(split([data]))


def test_a_message_over_the_limit_is_skipped_and_its_neighbours_are_read(monkeypatch):
    monkeypatch.setattr(blocks, "MAX_MESSAGE_SIZE", 1_000)
    data = ONE + TWO + b"OBX|" + b"x" * 5_000 + b"\r\n" + ONE
    pieces = list(split(data[start : start + 100] for start in range(0, len(data), 100)))
    assert [(piece.line, piece.too_big) for piece in pieces] == [(1, False), (4, True), (8, False)]
    assert pieces[2].data == ONE


FRAGMENTS = st.sampled_from(
    [
        b"MSH|",
        b"MSH|^~\\&|",
        b"\r",
        b"\n",
        b"\x0b",
        b"\x1c",
        b"BTS|",
        MARK,
        b"\xff\xfe",
        b"\\",
        b"|",
    ]
)


@given(st.lists(FRAGMENTS | st.binary(max_size=6)).map(b"".join))
def test_no_bytes_crash_the_reader_or_vanish_unreported(data):
    found, skipped = read(data)
    assert found or skipped
    for each in found:
        assert each.body in data
        text = each.body.decode(each.content.encoding, errors="replace")
        assert "".join(value for _, _, value in Hl7Lexer().get_tokens_unprocessed(text)) == text


def test_the_lexer_marks_segment_names_and_the_sender():
    tokens = list(Hl7Lexer().get_tokens_unprocessed(admission("SHM^1.2^ISO")))
    assert [value for _, token, value in tokens if token is Keyword] == ["MSH", "PID", "PV1"]
    assert [value for _, token, value in tokens if token is Sender] == ["SHM"]


def test_another_parser_reads_the_same_header():
    text = admission("A\\T\\B^1.2", "ID7")
    content, other = describe(text.encode()), hl7.parse(text)
    assert (content.sending_facility, content.control_id) == (other["MSH.4.1.1"], other["MSH.10"])


def test_every_public_hl7_file_gives_its_expected_values(corpus, expected_rows):
    rows = [row for row in expected_rows("expected.tsv") if row["format"] == "hl7"]
    assert rows
    for row in rows:
        found = list(read_paths([corpus / row["file"]]))
        first = found[0].content
        assert (
            len(found),
            sum(map(segments, found)),
            first.sending_facility,
            first.type,
            first.control_id,
        ) == (
            int(row["messages"]),
            int(row["segments"]),
            row["sending_facility"],
            row["type"],
            row["id"],
        ), row["file"]


@pytest.mark.parametrize(
    "stray", [b"\x1c\r\x0bnot HL7\x1c\r", b"\x1c\x0bnot HL7\x1c\r", b"BTS|1\rPID|1||no header\r"]
)
def test_what_was_meant_as_a_message_is_a_loss_and_a_title_is_not(stray):
    items = read_stream(io.BytesIO(b"Title\n" + ONE + stray + TWO), "feed")
    assert [each.is_loss for each in items if isinstance(each, Skipped)] == [False, True]

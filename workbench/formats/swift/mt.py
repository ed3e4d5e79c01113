"""SWIFT MT as one of the workbench's formats."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from pygments.lexer import Lexer

from workbench.formats.base import Format
from workbench.formats.blocks import Block, Leftover, count_line_ends, cut
from workbench.formats.encoding import choose_encoding
from workbench.formats.fields import Field, leaves
from workbench.formats.swift.mt_lexer import MtLexer
from workbench.formats.swift.mt_syntax import BLOCK, SERVICE_ACKNOWLEDGEMENT, blocks, sender_span
from workbench.model.message import Content
from workbench.model.wording import counted

_START = re.compile(rb"\{1:[FAL]\d\d")
# In a file of prose, a header that is merely quoted in the middle of a line starts nothing.
_FIRST_START = re.compile(_START.pattern + rb"(?<=[\s}$\x01\x03\xbf].{6})")
_BLOCKS = re.compile(rb"(?:\s*+" + BLOCK.encode() + rb")+")
# Between messages: a dollar sign in RJE files, and SOH, ETX and padding in DOS-PCC ones.
_FRAMING = b" \t\r\n$\x01\x03\x1a\0\xef\xbb\xbf"
_HEADER_REACH = 64 * 1024
_PATH = re.compile(r":?(\w{2,3}):?(\[\d+\])?")

_FIELD_NAMES = {
    "{1}": "Basic Header",
    "{2}": "Application Header",
    "{3}": "User Header",
    "{4}": "Text",
    "{5}": "Trailers",
    "108": "Message User Reference",
    "121": "Unique End-to-end Transaction Reference",
    "20": "Sender's Reference",
    "21": "Related Reference",
    "23B": "Bank Operation Code",
    "25": "Account Identification",
    "32A": "Value Date, Currency and Amount",
    "32B": "Currency and Amount",
    "50": "Ordering Customer",
    "52": "Ordering Institution",
    "53": "Sender's Correspondent",
    "54": "Receiver's Correspondent",
    "56": "Intermediary",
    "57": "Account With Institution",
    "58": "Beneficiary Institution",
    "59": "Beneficiary Customer",
    "60": "Opening Balance",
    "61": "Statement Line",
    "62": "Closing Balance",
    "70": "Remittance Information",
    "71A": "Details of Charges",
    "72": "Sender to Receiver Information",
    "86": "Information to Account Owner",
}


class Mt(Format):
    name, title = "mt", "SWIFT MT"
    extension = "fin"
    holds_many = True

    def recognises(self, head: bytes) -> bool:
        head = b"\n" + head
        found = _FIRST_START.search(head)
        return found is not None and b"\0" not in head[: found.start()]

    def split(self, chunks: Iterable[bytes]) -> Iterator[Block | Leftover]:
        pieces = cut(chunks, _START)
        yield from _stray(next(pieces), "above the first message")
        for piece in pieces:
            if piece.too_big:
                yield piece
                continue
            size = _message_size(piece.data)
            if piece.data.startswith(SERVICE_ACKNOWLEDGEMENT.encode(), 3):
                yield Leftover(piece.line, "a service acknowledgement, which is not a message")
            else:
                yield Block(piece.line, piece.data[:size])
            end = piece.line + count_line_ends(piece.data[:size])
            yield from _stray(Block(end, piece.data[size:]), "after the message")

    def describe(self, body: bytes, known_encoding: str | None) -> Content:
        encoding = choose_encoding(body, known_encoding)
        text = body[:_HEADER_REACH].decode(encoding.name, errors="replace")
        found = blocks(text)
        values = {each.path: each.value for each in reversed(list(leaves(found)))}
        kind = re.match(r"[IO](\d{3})", values.get("{2}", ""))
        return Content(
            format=self.name,
            encoding=encoding.name,
            encoding_assumed=encoding.assumed,
            sending_facility=text[slice(*sender_span(found))],
            type=f"MT{kind[1]}" if kind else "",
            control_id=values.get(":20:", "").strip(),
        )

    def fields(self, text: str) -> Sequence[Field]:
        return blocks(text)

    def values(self, text: str, path: str) -> list[str]:
        """A tag with no letter, such as `:50:`, finds any of its options."""
        wanted = _PATH.fullmatch(path.upper())
        if not wanted:
            return [each.value for each in blocks(text) if each.path == path]
        pattern = re.compile(f":{wanted[1]}[A-Z]?:")
        values = [each.value for each in leaves(blocks(text)) if pattern.match(each.path)]
        return values[int(wanted[2][1:-1]) - 1 :][:1] if wanted[2] else values

    def field_namer(self, text: str) -> Callable[[str], str]:
        return _name_of

    def lexer(self) -> Lexer:
        return MtLexer()


def _name_of(path: str) -> str:
    tag = path.split(":")[1] if path.startswith(":") else path
    return _FIELD_NAMES.get(tag) or _FIELD_NAMES.get(tag.rstrip("ABCDFGHKLM"), "")


def _message_size(data: bytes) -> int:
    """To the end of its last block. One that is cut short keeps all that there is."""
    whole = _BLOCKS.match(data)
    if whole and not re.match(rb"\s*\{\w{1,3}:", data[whole.end() : whole.end() + 64]):
        return whole.end()
    return len(data.rstrip(b" \t\r\n$\x01\x03\x1a"))


def _stray(block: Block, where: str) -> Iterator[Leftover]:
    if text := block.data.strip(_FRAMING):
        line = block.line + count_line_ends(block.data[: block.data.index(text[:1])])
        yield Leftover(
            line, f"{counted(len(text), 'byte')} of text {where}", is_loss=b"{4:" in text
        )

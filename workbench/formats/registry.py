"""Every format, and the choice among them. The content decides, never a file's name."""

from workbench.formats.base import Format
from workbench.formats.encoding import evident_encoding, is_wide
from workbench.formats.hl7.format import Hl7
from workbench.formats.plain import Binary, Json, Text, Xml
from workbench.model.message import Content

HEAD_SIZE = 64 * 1024

# The first to recognise the bytes wins. XML and JSON come before HL7, which they may quote.
FORMATS: dict[str, Format] = {each.name: each for each in (Xml(), Json(), Hl7(), Text(), Binary())}


def recognise(data: bytes) -> Format:
    encoding, mark_size = evident_encoding(data)
    head = data[mark_size:HEAD_SIZE]
    if encoding and is_wide(encoding):
        head = head.decode(encoding, errors="replace").encode()
    return next(each for each in FORMATS.values() if each.recognises(head))


def describe(body: bytes, known_encoding: str | None = None) -> Content:
    """What one message's bytes say about it. Never fails, whatever they are."""
    return recognise(body).describe(body, evident_encoding(body)[0] or known_encoding)

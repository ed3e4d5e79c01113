"""The formats of which nothing is known but whether they are text."""

from workbench.formats.base import Format
from workbench.formats.encoding import UTF_8
from workbench.model.message import Content

_CONTROL_BYTES = bytes([*range(0x09), *range(0x0E, 0x1A)])


class Text(Format):
    name, title = "text", "Text"

    def recognises(self, head: bytes) -> bool:
        return len(head.translate(None, delete=_CONTROL_BYTES)) == len(head)


class Binary(Format):
    name, title = "binary", "Binary"
    extension = "bin"

    def recognises(self, head: bytes) -> bool:
        return True

    def describe(self, body: bytes, known_encoding: str | None) -> Content:
        return Content(format=self.name, encoding=UTF_8)

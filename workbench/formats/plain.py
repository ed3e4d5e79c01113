"""The formats of which nothing is known but whether they are text."""

import re

from workbench.formats.base import Format
from workbench.formats.encoding import UTF_8
from workbench.model.message import Content

_CONTROL_BYTES = re.compile(rb"[\x00-\x08\x0e-\x19]")


class Text(Format):
    name, title = "text", "Text"

    def recognises(self, head: bytes) -> bool:
        return not _CONTROL_BYTES.search(head)


class Binary(Format):
    name, title = "binary", "Binary"
    extension = "bin"

    def recognises(self, head: bytes) -> bool:
        return True

    def describe(self, body: bytes, known_encoding: str | None) -> Content:
        return Content(format=self.name, encoding=UTF_8)

"""The formats that are one message a file, with no sender."""

import re

from pygments.lexer import Lexer

from workbench.formats.base import Format
from workbench.formats.encoding import UTF_8
from workbench.model.message import Content

_CONTROL_BYTES = re.compile(rb"[\x00-\x08\x0e-\x19]")


class Xml(Format):
    name, title = "xml", "XML"
    _START = re.compile(rb"\s*<(?:\?xml|!--|!DOCTYPE|[A-Za-z_][\w:.-]*[\s/>])")

    def recognises(self, head: bytes) -> bool:
        return bool(self._START.match(head))

    def lexer(self) -> Lexer:
        from pygments.lexers.html import XmlLexer

        return XmlLexer()


class Json(Format):
    name, title = "json", "JSON"
    _START = re.compile(rb'\s*(?:\{\s*["}]|\[\s*(?:[\]\[{"]|(?:-?[\d.]+|true|false|null)\s*[,\]]))')

    def recognises(self, head: bytes) -> bool:
        return bool(self._START.match(head))

    def lexer(self) -> Lexer:
        from pygments.lexers.data import JsonLexer

        return JsonLexer()


class Text(Format):
    name, title = "text", "Text"

    def recognises(self, head: bytes) -> bool:
        return not _CONTROL_BYTES.search(head)


class Binary(Format):
    name, title = "binary", "Binary"

    def recognises(self, head: bytes) -> bool:
        return True

    def describe(self, body: bytes, known_encoding: str | None) -> Content:
        return Content(format=self.name, encoding=UTF_8)

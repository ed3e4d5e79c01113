"""The blocks and tagged fields of one MT message's text."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial

from workbench.formats.fields import Field

# Block 4 is lines of text up to one that starts "-}". The others hold at most one level of braces.
BLOCK = (
    r"\{(?P<id>[0-9A-Z]{1,3}):"
    r"(?:(?P<text>\s*+:(?s:.*?))[\r\n][ \t]*+-\}|(?P<flat>(?:[^{}]++|\{[^{}]*+\})*+)\})"
)
SERVICE_ACKNOWLEDGEMENT = "F21"

_BLOCK = re.compile(BLOCK + r"|\{(?P<cut>4):(?P<rest>(?s:.*))")
_TAG = re.compile(r"(?:(?<![^\r\n\ufeff])|(?<=\{4:))(?P<indent>[ \t]*+):(?P<tag>\d\d[A-Z]?):")
_CLOSING_LINE = re.compile(r"[\r\n][ \t]*+-\}?\s*+\Z")
_INNER = re.compile(r"\{(\w{1,3}):([^{}]*)\}")
_LINE_END = re.compile(r"\r{0,2}\n|\r")


def blocks(text: str) -> list[Field]:
    """`{1}`, `{2}` and so on. Anything up to the end of a service acknowledgement is left out."""
    if "{4:" not in text and "{1:" not in text and (first_tag := _TAG.search(text)):
        return [_bare_text_block(text, first_tag.start())]
    found: list[Field] = []
    for block in _BLOCK.finditer(text):
        group = next(name for name in ("text", "flat", "rest") if block[name] is not None)
        path, value = f"{{{block['id'] or block['cut']}}}", block[group]
        if path == "{1}" and found and found[0].value.startswith(SERVICE_ACKNOWLEDGEMENT):
            found = []
        # A last line that runs into the closing brace does not make block 4 any less tagged.
        is_tagged = group != "flat" or (path == "{4}" and value.lstrip().startswith(":"))
        start, end = block.span(group)
        if is_tagged and group == "flat":
            end = start + len(value.rstrip().removesuffix("-"))
        has_parts = is_tagged or "{" in value
        parts = partial(_tagged_fields if is_tagged else _inner_fields, text, start, end)
        found.append(
            Field(path, value, *block.span(), parts if has_parts else tuple, not has_parts)
        )
    return found


def _bare_text_block(text: str, start: int) -> Field:
    """Block 4 of a message that was saved as its tagged fields alone."""
    closing = _CLOSING_LINE.search(text, start)
    end = closing.start() if closing else len(text)
    parts = partial(_tagged_fields, text, start, end)
    return Field("{4}", text[start:end], start, end, parts, is_valued=False)


def _tagged_fields(text: str, start: int, end: int) -> list[Field]:
    """A message pasted from a log or a document may be indented, as far as its first tag is."""
    tags = list(_TAG.finditer(text, start, end))
    indent = tags[0]["indent"] if tags else ""
    tags = [tag for tag in tags if len(tag["indent"]) <= len(indent)]
    ends = [*(tag.start() for tag in tags[1:]), end]
    paths = _numbered(f":{tag['tag']}:" for tag in tags)
    return [
        Field(path, _unindented(text[tag.end() : stop], indent), tag.start(), stop)
        for path, tag, stop in zip(paths, tags, ends, strict=False)
    ]


def _unindented(value: str, indent: str) -> str:
    return _LINE_END.sub("\n", value).replace(f"\n{indent}", "\n").rstrip("\n")


def _inner_fields(text: str, start: int, end: int) -> list[Field]:
    found = list(_INNER.finditer(text, start, end))
    paths = _numbered(f":{each[1]}:" for each in found)
    return [Field(path, each[2], *each.span()) for path, each in zip(paths, found, strict=True)]


def _numbered(paths: Iterator[str]) -> Iterator[str]:
    seen: Counter[str] = Counter()
    for path in paths:
        seen[path] += 1
        yield path if seen[path] == 1 else f"{path}[{seen[path]}]"


def sender_span(found: list[Field]) -> tuple[int, int]:
    """Where the sender's 12-character address is: in block 2 if it was received, else block 1."""
    by_path = {each.path: each for each in reversed(found)}
    application = by_path.get("{2}")
    if application and application.value.startswith("O"):
        block, skipped = application, len("O103HHMMYYMMDD")
    elif "{1}" in by_path:
        block, skipped = by_path["{1}"], len("F01")
    else:
        return 0, 0
    start = block.start + len("{1:") + skipped
    return start, max(start, min(start + 12, block.end - 1))

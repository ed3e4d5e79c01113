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
_TAG = re.compile(r"(?:(?<=[\r\n])|(?<=\{4:)):(\d\d[A-Z]?):")
_INNER = re.compile(r"\{(\w{1,3}):([^{}]*)\}")
_LINE_END = re.compile(r"\r\n?")


def blocks(text: str) -> list[Field]:
    """`{1}`, `{2}` and so on. Anything up to the end of a service acknowledgement is left out."""
    found: list[Field] = []
    for block in _BLOCK.finditer(text):
        group = next(name for name in ("text", "flat", "rest") if block[name] is not None)
        path, value = f"{{{block['id'] or block['cut']}}}", block[group]
        if path == "{1}" and found and found[0].value.startswith(SERVICE_ACKNOWLEDGEMENT):
            found = []
        has_parts = group != "flat" or "{" in value
        parts = partial(
            _inner_fields if group == "flat" else _tagged_fields, text, *block.span(group)
        )
        found.append(
            Field(path, value, *block.span(), parts if has_parts else tuple, not has_parts)
        )
    return found


def _tagged_fields(text: str, start: int, end: int) -> list[Field]:
    tags = list(_TAG.finditer(text, start, end))
    ends = [*(tag.start() for tag in tags[1:]), end]
    paths = _numbered(f":{tag[1]}:" for tag in tags)
    return [
        Field(path, _LINE_END.sub("\n", text[tag.end() : stop]).rstrip("\n"), tag.start(), stop)
        for path, tag, stop in zip(paths, tags, ends, strict=False)
    ]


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

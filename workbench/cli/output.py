"""How the commands print. Text from messages never reaches the terminal as control codes."""

import json
import sys
from collections.abc import Mapping
from dataclasses import replace

from workbench.formats.registry import FORMATS
from workbench.model.filters import MessageFilter
from workbench.model.message import Content, Header, State
from workbench.model.wording import counted, printable
from workbench.store.reader import Reader


def say(text: str, *, at_once: bool = False) -> None:
    print(_harmless(text), flush=at_once)


def complain(text: str) -> None:
    print(_harmless(text), file=sys.stderr)


def _harmless(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))


def point_to_other_states(reader: Reader, wanted: MessageFilter) -> None:
    """For a filter that found nothing, since the default state is easily overlooked."""
    for state in State:
        if state is not wanted.state and (found := reader.count(replace(wanted, state=state))):
            complain(f"--state {state} has {counted(found, 'match', 'matches')}.")


def facts(body: bytes, about: Content | Header) -> dict[str, object]:
    """What `read` and `browse` both say of a message."""
    return {
        "format": about.format,
        "sending_facility": about.sending_facility,
        "type": about.type,
        "id": about.control_id,
        **FORMATS[about.format].measure(body, about.encoding),
        "encoding": about.encoding,
        "size": len(body),
    }


class Listing:
    """One message a line: a JSON object, or chosen columns under a heading."""

    def __init__(self, columns: Mapping[str, int], *, as_json: bool) -> None:
        self._columns = columns
        self._as_json = as_json
        self.count = 0

    def add(self, values: Mapping[str, object]) -> None:
        if self._as_json:
            print(json.dumps(values))
        else:
            if not self.count:
                self._row({name: name.replace("_", " ").upper() for name in self._columns})
            self._row(values)
        self.count += 1

    def _row(self, values: Mapping[str, object]) -> None:
        cells = (
            printable(str(values[name] or "-")).ljust(width)
            for name, width in self._columns.items()
        )
        print("  ".join(cells).rstrip())

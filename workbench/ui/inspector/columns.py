"""What each column of the table shows of a header."""

from collections.abc import Callable
from dataclasses import dataclass

from workbench.model.definitions import Definitions
from workbench.model.devices import Queue
from workbench.model.message import Header, State
from workbench.model.reasons import reason_label
from workbench.model.wording import counted, moment
from workbench.ui.theme import Tone


@dataclass(frozen=True)
class Cell:
    text: str
    tone: Tone | None = None


@dataclass(frozen=True)
class Column:
    """`width` is in characters."""

    title: str
    width: int
    cell: Callable[[Header, Definitions], Cell]
    is_code: bool = False


def outlook(header: Header, definitions: Definitions) -> Cell:
    """Whether a waiting message would pass its queue's match list."""
    queue = definitions.by_name.get(header.queue)
    if header.state is not State.QUEUED or not isinstance(queue, Queue):
        return Cell("")
    verdict = definitions.verdict(queue, header.sending_facility)
    if verdict is None:
        return Cell("")
    if verdict.passes:
        return Cell("Would pass", "good")
    has_hook = definitions.hook_devices(queue.name, "verify")
    return Cell("Up to its hook" if has_hook else "Would be rejected", "warning")


def _status(header: Header, definitions: Definitions) -> Cell:
    if header.error:
        return Cell(header.error_headline)
    if header.dead_letter_reason is not None:
        return Cell(f"Dead letter: {reason_label(header.dead_letter_reason)}", "warning")
    if header.backout_count:
        return Cell(f"Backed out {counted(header.backout_count, 'time')}", "warning")
    return outlook(header, definitions)


def columns_for(state: State | None) -> list[Column]:
    return [
        Column("Put at", 12, lambda header, _: Cell(moment(header.put_at))),
        Column(
            "Sending facility", 21, lambda header, _: Cell(header.sending_facility), is_code=True
        ),
        Column("Type", 11, lambda header, _: Cell(header.type or header.format)),
        Column("Control id", 11, lambda header, _: Cell(header.control_id), is_code=True),
        Column("Reason" if state is State.ERROR else "Status", 18, _status),
    ]

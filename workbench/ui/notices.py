"""What a panel may ask the window to say or to ask."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from workbench.flow.pump import Holdup
from workbench.model.filters import MessageFilter
from workbench.model.message import State
from workbench.model.wording import counted, listed
from workbench.ui.theme import Tone
from workbench.workspace import Workspace


@dataclass(frozen=True)
class Notice:
    text: str
    tone: Tone = "good"
    details: Sequence[str] = ()


@dataclass(frozen=True)
class Question:
    """Asked before something that cannot be undone."""

    title: str
    text: str
    verb: str
    on_yes: Callable[[], object]


def why_nothing_moves(holdups: Mapping[str, Holdup]) -> Notice:
    if not holdups:
        return Notice("No message can move. Put some on a queue that has a link out.", "neutral")
    first, *others = (f"{name} waits. {holdup.cause}" for name, holdup in holdups.items())
    return Notice(f"No message can move. {first}", "warning", others)


def loss_warning(workspace: Workspace, queues: Sequence[str]) -> str | None:
    numbers = {
        state: sum(workspace.reader.count(MessageFilter(queue, state)) for queue in queues)
        for state in State
    }
    if not (total := sum(numbers.values())):
        return None
    parts = listed([f"{number:,} {state.label}" for state, number in numbers.items() if number])
    return (
        f"This also deletes {counted(total, 'message')}: {parts}. "
        "Undo brings a queue back, but not its messages."
    )

"""What a failing test shows and keeps."""

import tempfile
from pathlib import Path

from workbench.model.devices import Queue
from workbench.model.filters import MessageFilter
from workbench.model.message import State, short_id
from workbench.model.wording import printable
from workbench.workspace import Workspace

_MOST_MESSAGES, _MOST_EVENTS = 10, 40


def describe_queues(workspace: Workspace) -> str:
    lines = []
    for queue in workspace.definitions.all(Queue):
        counts = workspace.engine.counts(queue.name)
        lines.append(
            f"{queue.name}: depth {counts.depth}, "
            + ", ".join(f"{counts.of(state)} {state.label}" for state in State)
        )
        for state in (State.QUEUED, State.ERROR):
            for message in workspace.reader.messages(
                MessageFilter(queue.name, state), _MOST_MESSAGES
            ):
                facts = (
                    state,
                    short_id(message.message_id),
                    message.sending_facility,
                    message.control_id,
                    message.error,
                )
                lines.append(f"    {printable('  '.join(filter(None, facts)))}")
    return "\n".join(lines) or "There is no queue."


def describe_journeys(workspace: Workspace) -> str:
    """The latest things that happened to the latest messages."""
    [keys] = workspace.reader.search(MessageFilter(is_descending=True), _MOST_EVENTS)
    ids = {header.message_id for header in workspace.reader.headers(keys)}
    events = sorted(
        (event for each in ids for event in workspace.reader.journey(each)),
        key=lambda event: event.sequence,
    )
    return (
        "\n".join(
            printable(f"{short_id(event.message_id)}  {event}") for event in events[-_MOST_EVENTS:]
        )
        or "No message is stored."
    )


def keep_workspace(workspace: Workspace, folder: Path | None = None) -> Path:
    """A copy as it stands, which closing the original does not change."""
    kept = (folder or Path(tempfile.mkdtemp(prefix="queue-workbench-failed-"))) / "failed.qwb"
    workspace.reader.back_up(kept)
    return kept

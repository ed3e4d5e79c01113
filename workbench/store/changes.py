"""What one commit writes."""

from collections import Counter
from dataclasses import dataclass, field

from workbench.model.journey import JourneyEvent
from workbench.model.message import Header, Message, State

Tally = Counter[tuple[str, State]]
"""Numbers of messages, by the name of a device and a state."""


@dataclass(slots=True)
class Changes:
    added: list[Message] = field(default_factory=list)
    copied: list[Header] = field(default_factory=list)  # New headers for bodies that are stored.
    altered: list[Header] = field(default_factory=list)
    removed: list[Header] = field(default_factory=list)
    events: list[JourneyEvent] = field(default_factory=list)
    receipts: list[str] = field(default_factory=list)
    handled: Tally = field(default_factory=Counter)
    # How many of each queue's oldest processed and filtered messages to drop.
    surplus_history: dict[str, int] = field(default_factory=dict)

"""What one commit writes."""

from collections import Counter

from workbench.model.journey import JourneyEvent
from workbench.model.message import Header, Message, State

Tally = Counter[tuple[str, State]]
"""Numbers of messages, by the name of a device and a state."""


class Changes:
    def __init__(self) -> None:
        self.added: list[Message] = []
        self.copied: list[Header] = []  # New headers for bodies that are stored.
        self.altered: list[Header] = []
        self.retired: list[tuple[str, int, int]] = []  # Into history: state, position and key.
        self.removed: list[int] = []
        self.events: list[JourneyEvent] = []
        self.last_events: list[JourneyEvent] = []  # Of the removed, in case a copy is left.
        self.receipts: list[str] = []
        self.handled: dict[tuple[str, State], int] = {}
        # How many of each queue's oldest processed and filtered messages to drop.
        self.surplus_history: dict[str, int] = {}

    def count(self, device: str, state: State) -> None:
        """Adds one to a lifetime total."""
        self.handled[device, state] = self.handled.get((device, state), 0) + 1

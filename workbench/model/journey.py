"""The record of what happened to a message and its copies."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum


class Happening(StrEnum):
    PUT = "put"
    MARKED = "marked"
    VERIFIED = "verified"
    GOT = "got"
    BACKED_OUT = "backed out"
    ROUTED = "routed"
    DELIVERED = "delivered"
    REJECTED = "rejected"
    FILTERED = "filtered"
    EXPIRED = "expired"
    REQUEUED = "requeued"
    EDITED = "edited"


_SENTENCES = {
    Happening.PUT: "Put on {}",
    Happening.MARKED: "Watermark set by {}",
    Happening.VERIFIED: "Watermark verified by {}",
    Happening.GOT: "Got from {}",
    Happening.BACKED_OUT: "Backed out to {}",
    Happening.ROUTED: "Passed through {}",
    Happening.DELIVERED: "Delivered to {}",
    Happening.REJECTED: "Sent to the error queue of {}",
    Happening.FILTERED: "Filtered out of {}",
    Happening.EXPIRED: "Expired on {}",
    Happening.EDITED: "Edited on {}",
    Happening.REQUEUED: "Requeued on {}",
}


@dataclass(frozen=True, slots=True)
class JourneyEvent:
    """One step of a journey. Copies keep their message id, so that id names the journey."""

    message_id: bytes = field(repr=False)
    sequence: int = field(repr=False)
    at: float
    kind: Happening
    device: str
    detail: str = ""
    related_id: bytes | None = field(default=None, repr=False)  # The other half of an edit.

    @property
    def headline(self) -> str:
        return _SENTENCES[self.kind].format(self.device)

    def __str__(self) -> str:
        return f"{self.headline}: {self.detail}" if self.detail else self.headline


def path_of(journey: Iterable[JourneyEvent]) -> set[str]:
    """The devices that a message and its copies have been through."""
    return {event.device for event in journey}

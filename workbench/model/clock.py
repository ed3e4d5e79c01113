"""Time as the engine sees it."""

from collections.abc import Callable

Clock = Callable[[], float]
"""Gives the seconds since 1970, as `time.time` does."""


class ManualClock:
    """A clock that moves only when told to."""

    def __init__(self, now: float = 1_900_000_000.0) -> None:
        self.now = now

    def __call__(self) -> float:
        return self.now

    def advance(self, seconds: float) -> None:
        self.now += seconds

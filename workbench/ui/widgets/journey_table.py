"""A journey, one event to a row."""

from collections.abc import Sequence

from workbench.model.journey import Happening, JourneyEvent
from workbench.model.wording import moment
from workbench.ui.theme import Theme
from workbench.ui.widgets.wrapping_table import WrappingTable

_SIGNS = {
    Happening.PUT: ("tray-arrow-down", "muted"),
    Happening.MARKED: ("tag", "tag"),
    Happening.VERIFIED: ("shield-check", "good"),
    Happening.GOT: ("tray-arrow-up", "muted"),
    Happening.BACKED_OUT: ("undo", "warning"),
    Happening.ROUTED: ("source-branch", "muted"),
    Happening.DELIVERED: ("flag-checkered", "good"),
    Happening.REJECTED: ("alert-circle", "bad"),
    Happening.FILTERED: ("filter-outline", "muted"),
    Happening.EXPIRED: ("timer-sand-complete", "warning"),
    Happening.REQUEUED: ("restore", "accent"),
    Happening.EDITED: ("pencil-outline", "accent"),
}


class JourneyTable(WrappingTable):
    def __init__(self, name: str, theme: Theme) -> None:
        super().__init__(name, "Journey", ["When", "What"], theme)
        self._journey: Sequence[JourneyEvent] = ()

    def show_journey(self, journey: Sequence[JourneyEvent]) -> None:
        self._journey = journey
        self.show_rows((moment(event.at), str(event)) for event in journey)

    def _colour(self, theme: Theme) -> None:
        super()._colour(theme)
        for event, item in zip(self._journey, self._items(), strict=True):
            item.setIcon(1, theme.icon(*_SIGNS[event.kind]))

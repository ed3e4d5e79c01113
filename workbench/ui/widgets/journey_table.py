"""A journey, one event to a row."""

from collections.abc import Sequence

from workbench.model.journey import JourneyEvent
from workbench.model.wording import moment
from workbench.ui.widgets.text_table import TextTable


class JourneyTable(TextTable):
    def __init__(self, name: str) -> None:
        super().__init__(name, "Journey", ["When", "What"])

    def show_journey(self, journey: Sequence[JourneyEvent]) -> None:
        self.show_rows((moment(event.at), str(event)) for event in journey)

"""Drives the message inspector."""

from PySide6.QtCore import Qt

from workbench.model.message import Message
from workbench.testing.hands import Hands


class InspectorDriver:
    def __init__(self, hands: Hands) -> None:
        self._hands = hands
        self._table = hands.window.flow.inspector.table

    def filter(self, *, state: str | None = None, facility: str = "", text: str = "") -> None:
        """Shows a state, if one is named, with exactly these filters."""
        if not self._hands.is_showing("inspector"):
            self._hands.menu("show_messages")
        if state:
            self._hands.tab("inspector_states", state)
        for name, value in (("facility_filter", facility), ("text_filter", text)):
            if self._hands.text(name) != value:
                self._hands.fill(name, value)

    def rows(self) -> list[Message]:
        """The messages that the table lists."""
        self._hands.settle()
        messages = map(self._hands.window.session.workspace.reader.message, self._table.rows.keys)
        return [message for message in messages if message]

    def cells(self, row: int) -> dict[str, str]:
        """A row as it is shown, by column."""
        model = self._table.rows
        return {
            each.title: model.index(row, index).data() for index, each in enumerate(model.columns)
        }

    def select(self, *rows: int) -> None:
        for count, row in enumerate(rows):
            index = self._table.rows.index(row, 0)
            assert index.isValid(), f"The table has no row {row}."
            self._table.scrollTo(index)
            modifier = (
                Qt.KeyboardModifier.ControlModifier if count else Qt.KeyboardModifier.NoModifier
            )
            self._hands.click_at(
                self._table.viewport(), self._table.visualRect(index).center(), modifier
            )

    def message_text(self) -> str:
        self._hands.tab("message_detail", "Message")
        return self._hands.text("message_text")

    def banner(self) -> str:
        """Why the chosen message was rejected, or whether it would pass."""
        self._hands.tab("message_detail", "Message")
        return self._hands.text("message_banner_text")

    def requeue(self) -> None:
        """The selected rows."""
        self._hands.click("requeue_button")

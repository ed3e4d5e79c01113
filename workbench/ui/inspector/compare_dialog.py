"""Two messages, field by field."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from workbench.formats.compare import differences
from workbench.formats.registry import FORMATS
from workbench.model.message import Message
from workbench.model.wording import counted
from workbench.ui.inspector.facts import header_rows
from workbench.ui.session import Session
from workbench.ui.widgets.basics import label, named
from workbench.ui.widgets.dialogs import Dialog
from workbench.ui.widgets.text_table import TextTable

_MOST_SHOWN = 2_000
_ABSENT = "(absent)"


class CompareDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, left: Message, right: Message) -> None:
        super().__init__(parent, session.theme, "comparison", "Compare two messages")
        self._verdict = named(label("Comparing…", "muted", wrap=True), "comparison_verdict", "")
        titles = [
            f"{word}: {each.control_id[:20] or each.format} on {each.queue}"
            for word, each in (("First", left), ("Second", right))
        ]
        self.table = TextTable(
            "comparison_table", "Differences", ["Field", "Name", *titles], headed=True
        )
        self.body.addWidget(self._verdict)
        self.body.addWidget(self.table, 1)
        self.offer("close", "Close", self.accept, default=True)
        self.fit_to(980, 560)
        task = session.start(lambda _: [_compared(left, right)], self._show)
        self.finished.connect(task.abandon)

    def _show(self, result: tuple[str, Sequence[Sequence[str]]]) -> None:
        self._verdict.setText(result[0])
        self.table.show_rows(result[1])


def _compared(left: Message, right: Message) -> tuple[str, list[Sequence[str]]]:
    found, name_of = differences(left, right), FORMATS[left.format].field_namer(left.text)
    rows: list[Sequence[str]] = [
        (
            each.path,
            name_of(each.path),
            *(_ABSENT if value is None else value for value in (each.left, each.right)),
        )
        for each in found[:_MOST_SHOWN]
    ]
    one, other = dict(header_rows(left)), dict(header_rows(right))
    rows += [
        ("Header", name, one.get(name, _ABSENT), other.get(name, _ABSENT))
        for name in one | other
        if one.get(name) != other.get(name)
    ]
    if left.body == right.body:
        return "The bodies are the same, byte for byte.", rows
    if not found:
        return "The values are the same. The bytes differ in layout, line ends or encoding.", rows
    return f"The bodies differ in {counted(len(found), 'field')}." + (
        f" The first {_MOST_SHOWN:,} are shown." if len(found) > _MOST_SHOWN else ""
    ), rows

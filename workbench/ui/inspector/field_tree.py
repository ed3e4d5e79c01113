"""A message's fields as a tree, which grows as it is opened."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from workbench.formats.fields import Field
from workbench.model.wording import printable
from workbench.ui.widgets.basics import action, named, pop_up_menu, tooltip

_AT_A_TIME = 300
_OPENED_AT_FIRST = 40
_LONGEST_VALUE = 300


class _FieldItem(QTreeWidgetItem):
    def __init__(self, field: Field, name: str) -> None:
        step = field.path.rpartition("/")[2]
        super().__init__(
            [printable(step[:_LONGEST_VALUE]), printable(field.value[:_LONGEST_VALUE]), name]
        )
        self.field = field
        self.setToolTip(0, tooltip(field.path))
        self.setToolTip(1, tooltip(field.value))
        self.setToolTip(2, tooltip(name))
        if field.parts is not tuple and (not field.is_valued or field.parts()):
            self.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)


class _MoreItem(QTreeWidgetItem):
    def __init__(self, rest: Sequence[Field]) -> None:
        super().__init__([f"{len(rest):,} more…"])
        self.rest = rest


class FieldTree(QTreeWidget):
    column_wanted = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        named(self, "message_fields", "Fields")
        self.setHeaderLabels(["Field", "Value", "Name"])
        self.setUniformRowHeights(True)
        self.setIndentation(14)
        self.setColumnWidth(0, 150)
        self.setColumnWidth(1, 200)
        self._name_of: Callable[[str], str] = str
        self._entries = [
            action(
                self,
                "field_as_column",
                "Show as a column",
                lambda: self._use(lambda field: self.column_wanted.emit(field.path)),
                "Ctrl+Return",
                local=True,
            ),
            action(
                self,
                "field_copy",
                "Copy the value",
                lambda: self._use(lambda field: QGuiApplication.clipboard().setText(field.value)),
                "Ctrl+C",
                local=True,
            ),
        ]
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(self._show_menu)
        self.itemExpanded.connect(self._open)
        self.itemClicked.connect(self._show_more)
        self.itemActivated.connect(self._show_more)

    def show_fields(self, fields: Sequence[Field], name_of: Callable[[str], str]) -> None:
        self.clear()
        self._name_of = name_of
        self._add(None, fields)
        # Enough is opened to show what there is, and no more than can be seen.
        item, opened = self.topLevelItem(0), 0
        while item and opened < _OPENED_AT_FIRST:
            if (
                isinstance(item, _FieldItem)
                and item.field.end - item.field.start < 100_000
                and (item.parent() is None or item.field.path.startswith("/"))
            ):
                item.setExpanded(True)
            item, opened = self.itemBelow(item), opened + 1

    def _add(self, parent: QTreeWidgetItem | None, fields: Sequence[Field]) -> None:
        items: list[QTreeWidgetItem] = [
            _FieldItem(field, self._name_of(field.path)) for field in fields[:_AT_A_TIME]
        ]
        items += [_MoreItem(fields[_AT_A_TIME:])] if len(fields) > _AT_A_TIME else []
        if parent is None:
            self.addTopLevelItems(items)
        else:
            parent.addChildren(items)

    def _open(self, item: QTreeWidgetItem) -> None:
        if isinstance(item, _FieldItem) and not item.childCount():
            self._add(item, item.field.parts())

    def _show_more(self, item: QTreeWidgetItem) -> None:
        if isinstance(item, _MoreItem) and not item.isHidden():
            item.setHidden(True)
            self._add(item.parent(), item.rest)

    def _use(self, use: Callable[[Field], object]) -> None:
        if isinstance(item := self.currentItem(), _FieldItem):
            use(item.field)

    def _show_menu(self, where: QPoint) -> None:
        pop_up_menu(self, self._entries, self.viewport().mapToGlobal(where))

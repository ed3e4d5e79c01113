"""Dresses Qt's own file dialog, which is shown where the system lends none."""

from PySide6.QtWidgets import QFileDialog, QHeaderView, QLineEdit, QToolButton, QTreeView

from workbench.ui.theme import Theme

# Qt's own pictures are black, and cannot be seen in the dark theme.
_ICONS = {
    "backButton": "arrow-left",
    "forwardButton": "arrow-right",
    "toParentButton": "arrow-up",
    "newFolderButton": "folder-plus-outline",
    "listModeButton": "view-grid-outline",
    "detailModeButton": "format-list-bulleted",
}


def dress(dialog: QFileDialog, theme: Theme) -> None:
    """The system's own dialog has none of these parts, and is left as it is."""
    for each in dialog.findChildren(QToolButton):
        if icon := _ICONS.get(each.objectName()):
            theme.decorate(each, icon)
    if files := dialog.findChild(QTreeView, "treeView"):
        heading = files.header()
        heading.setStretchLastSection(False)
        heading.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        heading.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        if name := dialog.findChild(QLineEdit, "fileNameEdit"):
            # Qt can leave a folder of a quickly typed path selected, and Enter then opens that.
            name.textEdited.connect(files.clearSelection)

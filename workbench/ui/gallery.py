"""The bundled scenarios, each with a picture and a line, to open or to present."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QPainter, QPixmap
from PySide6.QtWidgets import QLabel, QWidget

from workbench.scenarios.examples import example_files, find_scenario
from workbench.scenarios.runner import Performance
from workbench.scenarios.scenario import Scenario
from workbench.ui.canvas.export import paint_drawing
from workbench.ui.canvas.scene import FlowScene
from workbench.ui.session import Session
from workbench.ui.widgets.basics import STRETCH, button, column, framed, label, row, scrolling
from workbench.ui.widgets.dialogs import Dialog

_PICTURE = 330, 116
Use = Callable[[Scenario], object]


class Gallery(Dialog):
    def __init__(self, parent: QWidget, session: Session, open_it: Use, present: Use) -> None:
        super().__init__(parent, session.theme, "gallery", "Examples and lessons")
        self._session = session
        scenarios = sorted(map(find_scenario, example_files()), key=lambda each: -len(each.steps))
        cards = [self._card(scenario, open_it, present) for scenario in scenarios]
        self.body.addWidget(scrolling(framed(column(*cards, STRETCH, margins=(0, 0, 6, 0)))), 1)
        self.offer("close", "Close", self.reject)
        self.fit_to(960, 680)

    def _card(self, scenario: Scenario, open_it: Use, present: Use) -> QWidget:
        def choose(use: Use) -> None:
            self.accept()
            use(scenario)

        picture = QLabel(pixmap=self._picture(scenario))
        picture.setAccessibleName(f"A picture of {scenario.title}")
        buttons = row(
            button(
                self.theme,
                f"gallery_present_{scenario.name}",
                f"Present its {len(scenario.steps)} steps",
                partial(choose, present),
                "presentation-play",
            ),
            button(
                self.theme,
                f"gallery_open_{scenario.name}",
                "Open",
                partial(choose, open_it),
                "folder-open-outline",
            ),
            STRETCH,
        )
        words = column(
            label(scenario.title, "heading", wrap=True),
            label(scenario.description, "muted", wrap=True),
            STRETCH,
            buttons,
            spacing=4,
        )
        line = row(picture, words, margins=10, spacing=14)
        line.setStretchFactor(words, 1)
        return framed(line, "card")

    def _picture(self, scenario: Scenario) -> QPixmap:
        """Drawn by the canvas itself, so that it is never out of date."""
        size, owner = QSize(*map(self.theme.scaled, _PICTURE)), self._session
        picture = QPixmap(size * 2)
        picture.setDevicePixelRatio(2)
        with Performance(scenario) as performance, QPainter(picture) as painter:
            session = Session(
                self, owner.home, owner.theme, owner.preferences, performance.play.workspace
            )
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            paint_drawing(
                FlowScene(self, session),
                self.theme,
                painter,
                QRectF(0, 0, size.width(), size.height()),
            )
            session.close()
        return picture

"""Dragging one device on a canvas of 300, against one of 30."""

import time
from contextlib import ExitStack
from statistics import median

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from tests.benchmarks.windows import Paints, window_on
from workbench.model.definitions import Definitions
from workbench.model.devices import Queue
from workbench.workspace import Workspace

_ACROSS = 15


def flow(size):
    queues = [
        Queue(name=f"Q{each}", position=(each % _ACROSS * 250, each // _ACROSS * 120))
        for each in range(size)
    ]
    links = [
        {"source": f"Q{each - 1}", "target": f"Q{each}"} for each in range(size) if each % _ACROSS
    ]
    return Definitions.of({"devices": queues, "links": links})


def frame_times(view):
    """A frame is a mouse move and the painting that it causes."""
    viewport, times = view.viewport(), []
    start = view.mapFromScene(view.flow.devices["Q22"].scene_box.center())
    QTest.mousePress(viewport, Qt.MouseButton.LeftButton, pos=start)
    with Paints(viewport) as paints:
        for step in range(1, 16):
            began = time.perf_counter()
            QTest.mouseMove(viewport, start + QPoint(12 * step, -6 * step))
            paints.wait()
            times.append(time.perf_counter() - began)
    assert view.mapFromScene(view.flow.devices["Q22"].scene_box.center()) != start
    QTest.keyClick(view, Qt.Key.Key_Escape)
    QTest.mouseRelease(viewport, Qt.MouseButton.LeftButton, pos=start)
    return times


def run(data):
    with ExitStack() as stack:
        workspaces = [
            Workspace.create(data.scratch / f"canvas{size}.qwb", flow(size)) for size in (30, 300)
        ]
        views = [
            stack.enter_context(window_on(each, data.scratch)).flow.canvas.view
            for each in workspaces
        ]
        for label in ("with the whole drawing in sight", "at full size"):
            times = [[], []]
            for _ in range(5):
                for own, view in zip(times, views, strict=True):
                    own += frame_times(view)
            small, large = map(median, times)
            yield (
                f"Dragging among 300 devices, {label}: {large / small:.2f} times the frame time "
                f"among 30 ({large * 1e3:.1f} against {small * 1e3:.1f} ms)"
            )
            for view in views:
                view.zoom_by(1 / view.zoom)
                view.centerOn(view.flow.devices["Q22"])

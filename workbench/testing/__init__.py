"""For testers: the pytest plugin, a clock to control, and a driver for the window."""

from workbench.model.clock import ManualClock

__all__ = ["ManualClock"]

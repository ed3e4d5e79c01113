"""The end of a flow."""

from typing import Literal

from workbench.model.devices.base import Device


class Destination(Device):
    """Takes every message that reaches it, and counts it."""

    noun = "destination"
    most_links_out = 0

    kind: Literal["destination"] = "destination"

"""The definition of each kind of device. A new kind is added to `AnyDevice`."""

from typing import Annotated

from pydantic import Field

from workbench.model.devices.base import Device
from workbench.model.devices.destination import Destination
from workbench.model.devices.queue import Alias, Endpoint, Queue

AnyDevice = Annotated[Queue | Alias | Destination, Field(discriminator="kind")]

__all__ = ["Alias", "AnyDevice", "Destination", "Device", "Endpoint", "Queue"]

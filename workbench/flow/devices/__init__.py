"""The behaviour of each kind of device. A new kind is added to `standard_behaviours`."""

from typing import Any

from workbench.flow.devices.destination import DestinationBehaviour
from workbench.flow.devices.queue import AliasBehaviour, QueueBehaviour
from workbench.flow.devices.service import ServiceBehaviour
from workbench.flow.trip import Behaviour


def standard_behaviours() -> list[Behaviour[Any]]:
    return [QueueBehaviour(), AliasBehaviour(), ServiceBehaviour(), DestinationBehaviour()]

"""Which transport serves which kind of device."""

from collections.abc import Callable
from concurrent.futures import wait
from typing import Any

from workbench.model.devices import outside
from workbench.model.errors import CancelledError
from workbench.transports.background import in_background
from workbench.transports.base import POLL_SECONDS, Receiver, Sender, Site
from workbench.transports.broker.ends import FromBroker, ToBroker
from workbench.transports.folders import FromFolder, ToFolder
from workbench.transports.mllp.listener import FromMllp
from workbench.transports.mllp.sender import ToMllp

RECEIVERS: dict[type[outside.Outside], type[Receiver[Any]]] = {
    outside.FolderSource: FromFolder,
    outside.MllpListener: FromMllp,
    outside.BrokerReceiver: FromBroker,
}
SENDERS: dict[type[outside.Outside], type[Sender[Any]]] = {
    outside.FolderDestination: ToFolder,
    outside.MllpSender: ToMllp,
    outside.BrokerSender: ToBroker,
}


def try_connection(device: outside.Outside, site: Site, is_cancelled: Callable[[], bool]) -> str:
    """Says what it reached, or raises an ObstacleError that says why it could not."""
    transport = (RECEIVERS.get(type(device)) or SENDERS[type(device)])(device, site)
    outcome = in_background(transport.test)
    while not wait([outcome], POLL_SECONDS).done:
        if is_cancelled():
            raise CancelledError
    return outcome.result()

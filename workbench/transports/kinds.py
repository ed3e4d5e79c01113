"""Which transport serves which kind of device."""

from typing import Any

from workbench.model.devices import outside
from workbench.transports.base import Receiver, Sender, Site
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


def try_connection(device: outside.Outside, site: Site) -> str:
    """Says what it reached, or raises an ObstacleError that says why it could not."""
    return (RECEIVERS.get(type(device)) or SENDERS[type(device)])(device, site).test()

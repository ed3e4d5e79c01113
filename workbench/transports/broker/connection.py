"""One connection to a broker. Only the thread that made it may use it."""

import ssl
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import proton
from proton.reactor import LinkOption
from proton.utils import BlockingConnection

from workbench.engine.draft import Draft
from workbench.flow.faults import MessageFaultError, ObstacleError
from workbench.model.devices.outside import BrokerClient
from workbench.transports.base import POLL_SECONDS, Site
from workbench.transports.broker.messages import from_amqp, to_amqp
from workbench.transports.intake import Arrival

_WINDOW = 50
_HEARTBEAT_SECONDS = 60


class _DurableQueue(LinkOption):  # type: ignore[misc]
    """IBM MQ takes an address for a topic without the capability. RabbitMQ needs the durability."""

    def apply(self, link: Any) -> None:
        terminus = link.target if link.is_sender else link.source
        terminus.capabilities.put_object(proton.symbol("queue"))
        terminus.durability = proton.Terminus.DELIVERIES


class _Blocking(BlockingConnection):  # type: ignore[misc]
    def on_session_remote_close(self, event: Any) -> None:
        """This is how RabbitMQ refuses a link. Proton would only wait until its time is up."""
        if not self.closing:
            condition = event.session.remote_condition
            raise proton.SessionException(condition.description if condition else "it was closed")


class Connection:
    def __init__(self, device: BrokerClient, site: Site, stopping: threading.Event) -> None:
        self._device = device
        self._stopping = stopping
        self._link: Any = None
        password = site.password(device)
        with self._explaining("Cannot connect to"):
            self._connection: Any = _Blocking(
                f"{'amqps' if device.tls else 'amqp'}://{device.peer}",
                timeout=device.timeout,
                ssl_domain=_verifying(device, site) if device.tls else None,
                heartbeat=_HEARTBEAT_SECONDS,
                allowed_mechs="PLAIN" if device.user else "ANONYMOUS",
                allow_insecure_mechs=True,
                user=device.user,
                password=password,
            )

    def close(self) -> None:
        """The broker takes back what was not accepted. Closing a link first can hang RabbitMQ."""
        self._connection.timeout = 1
        with suppress(proton.ProtonException):
            self._connection.close()

    def attach(self, *, to_send: bool) -> None:
        connection = self._connection
        create = connection.create_sender if to_send else connection.create_receiver
        with self._explaining(f"Cannot open {self._device.address} at"):
            self._link = create(self._device.address, options=_DurableQueue())

    def send(self, draft: Draft, transfer_id: str, now: float) -> None:
        peer = self._device.peer
        with self._explaining("Lost the connection to"):
            delivery = self._link.link.send(to_amqp(draft, transfer_id, now))
            if not self._wait(lambda: delivery.settled, self._device.timeout):
                raise ObstacleError(f"{peer} did not answer within {self._device.timeout:g} s.")
        state, condition = delivery.remote_state, delivery.remote.condition
        delivery.settle()
        why = f" {condition.description or condition.name}" if condition else ""
        # A broker that is full or failing also rejects, so only a fault that it names is believed.
        if condition and condition.name in ("amqp:decode-error", "amqp:link:message-size-exceeded"):
            raise MessageFaultError(f"Rejected by the broker:{why}")
        if state != proton.Delivery.ACCEPTED:
            raise ObstacleError(f"{peer} did not accept the message.{why}")

    def receive(self, note: str, now: float) -> list[Arrival]:
        """Those that have come, after a short wait. They stay the broker's until `accept`."""
        link, fetcher = self._link.link, self._link.fetcher
        with self._explaining("Lost the connection to"):
            if link.credit < _WINDOW:
                link.flow(_WINDOW - link.credit)
            self._wait(lambda: fetcher.has_message, POLL_SECONDS)
        messages = [fetcher.pop() for _ in range(fetcher.has_message)]
        return [from_amqp(each, self._device.address, note, now) for each in messages]

    def accept(self) -> None:
        while self._link.fetcher.unsettled:
            self._link.accept()

    def idle(self) -> None:
        """Keeps the connection alive for a moment."""
        with self._explaining("Lost the connection to"):
            self._wait(lambda: False, POLL_SECONDS)

    def _wait(self, condition: Callable[[], object], seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while not condition() and time.monotonic() < deadline and not self._stopping.is_set():
            with suppress(proton.Timeout):
                self._connection.wait(condition, timeout=POLL_SECONDS)
        return bool(condition())

    @contextmanager
    def _explaining(self, what_failed: str) -> Iterator[None]:
        try:
            yield
        except (proton.ProtonException, OSError, UnicodeError) as error:
            cause = str(error).rpartition("disconnected: ")[2]
            raise ObstacleError(f"{what_failed} {self._device.peer}: {cause}") from None


def _verifying(device: BrokerClient, site: Site) -> Any:
    system = ssl.get_default_verify_paths()
    trusted = site.path(device.ca_file) if device.ca_file else system.cafile or system.capath
    if not trusted:
        raise ObstacleError("This system has no trusted certificates. Name a file of them.")
    domain = proton.SSLDomain(proton.SSLDomain.MODE_CLIENT)
    try:
        domain.set_trusted_ca_db(str(trusted))
    except proton.SSLException:
        raise ObstacleError(f"The certificates in {trusted} cannot be used.") from None
    domain.set_peer_authentication(proton.SSLDomain.VERIFY_PEER_NAME)
    return domain

"""Hands messages to senders, each on a thread of its own, so that a slow peer holds up one queue.

A running pump waits only a moment for the outcome. The message then stays queued, and the pump
collects the outcome when it next tries that message.
"""

import hashlib
import threading
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any

from workbench.engine.core import Engine
from workbench.engine.draft import Draft
from workbench.flow.faults import ObstacleError
from workbench.flow.trip import Behaviour, Trip, require_running
from workbench.model.devices.outside import Outlet
from workbench.model.journey import Happening
from workbench.transports.base import Sender, Site
from workbench.transports.kinds import SENDERS

_MOMENT_SECONDS = 0.2
_GRACE_SECONDS = 2.0


class _Courier:
    def __init__(self, device: Outlet, site: Site) -> None:
        self.sender: Sender[Any] = SENDERS[type(device)](device, site)
        self._worker = ThreadPoolExecutor(1, device.kind)
        self._latest: Future[str] | None = None

    @property
    def is_busy(self) -> bool:
        return self._latest is not None and not self._latest.done()

    def send(self, draft: Draft, transfer_id: str) -> Future[str]:
        self._latest = self._worker.submit(self._send, draft, transfer_id)
        return self._latest

    def _send(self, draft: Draft, transfer_id: str) -> str:
        try:
            return self.sender.send(draft, transfer_id)
        except ObstacleError as obstacle:
            self.sender.say("waiting", str(obstacle))
            self.sender.close()
            raise

    def close(self) -> None:
        wait(list(filter(None, [self._latest])), _GRACE_SECONDS)
        self.sender.stopping.set()
        self._worker.submit(self.sender.close)
        self._worker.shutdown()
        self.sender.site.statuses.pop(self.sender.device.name, None)


class Deliveries(Behaviour[Outlet]):
    definition = Outlet

    def __init__(self, engine: Engine, site: Site) -> None:
        self._engine = engine
        self._site = site
        self._lock = threading.RLock()
        self._couriers: dict[str, _Courier] = {}
        self._outcomes: dict[tuple[str, str], Future[str]] = {}

    def receive(self, device: Outlet, draft: Draft, trip: Trip) -> None:
        require_running(device)
        parcel = device.name, _transfer_id(draft)
        is_new = parcel not in self._outcomes
        outcome = self._send(device, draft, parcel[1]) if is_new else self._outcomes[parcel]
        patience = None if trip.may_wait else _MOMENT_SECONDS if is_new else 0
        if not wait([outcome], patience).done:
            self._outcomes[parcel] = outcome
            raise ObstacleError(f"{device.name} has not had an answer yet.")
        self._outcomes.pop(parcel, None)
        trip.note(draft, Happening.DELIVERED, device, outcome.result())
        trip.count(device)
        trip.arrivals += 1
        trip.has_left = True

    def attend(self) -> None:
        """Ends the connections of devices that have been changed, paused or removed."""
        wanted = {
            each.name: each.connection_settings for each in self._engine.definitions.all(Outlet)
        }
        with self._lock:
            for name, courier in list(self._couriers.items()):
                if courier.sender.device.connection_settings != wanted.get(name):
                    self._couriers.pop(name).close()

    def rest(self) -> None:
        with self._lock:
            while self._couriers:
                self._couriers.popitem()[1].close()

    def close(self) -> None:
        self.rest()

    def _send(self, device: Outlet, draft: Draft, transfer_id: str) -> Future[str]:
        with self._lock:
            self.attend()
            if device.name not in self._couriers:
                self._couriers[device.name] = _Courier(device, self._site)
            if self._couriers[device.name].is_busy:
                raise ObstacleError(f"{device.name} is still sending another message.")
            return self._couriers[device.name].send(draft, transfer_id)


def _transfer_id(draft: Draft) -> str:
    """The same at each retry, across restarts. Another copy, or a requeued one, has another."""
    queued = draft.original
    assert queued, "only a message that has left a queue reaches a sender"
    place = f"{queued.key}/{queued.position}".encode()
    return hashlib.sha256(queued.message_id + place).hexdigest()[:32]

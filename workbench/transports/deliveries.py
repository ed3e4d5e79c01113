"""Hands messages to senders, each on a thread of its own, so that a slow peer holds up one queue.

A running pump waits only a moment for the outcome. The message then stays queued, and the pump
collects the outcome when it next tries that message.
"""

import hashlib
import threading
from concurrent.futures import Future, wait
from typing import Any

from workbench.engine.core import Engine
from workbench.engine.draft import Draft
from workbench.flow.faults import ObstacleError
from workbench.flow.trip import Behaviour, Trip, require_running
from workbench.model.devices.outside import Outlet
from workbench.model.journey import Happening
from workbench.model.message import Message
from workbench.transports.base import POLL_SECONDS, STOP_SECONDS, Sender, Site
from workbench.transports.kinds import SENDERS

_MOMENT_SECONDS = 0.2
_GRACE_SECONDS = 2.0


class _Courier:
    """Its threads are daemons, so that a peer that never answers cannot keep the process alive."""

    def __init__(self, device: Outlet, site: Site) -> None:
        self.sender: Sender[Any] = SENDERS[type(device)](device, site)
        self.sender.say_it_has_begun()
        self._latest: list[Future[str]] = []

    @property
    def is_busy(self) -> bool:
        return not all(each.done() for each in self._latest)

    def send(self, draft: Draft, transfer_id: str) -> Future[str]:
        outcome: Future[str] = Future()
        self._latest = [outcome]
        threading.Thread(target=self._send, args=(draft, transfer_id, outcome), daemon=True).start()
        return outcome

    def _send(self, draft: Draft, transfer_id: str, outcome: Future[str]) -> None:
        try:
            try:
                outcome.set_result(self.sender.send(draft, transfer_id))
            except ObstacleError as obstacle:
                self.sender.say("waiting", str(obstacle))
                self.sender.close()
                raise
        except Exception as error:
            outcome.set_exception(error)

    def close(self) -> None:
        wait(self._latest, _GRACE_SECONDS)
        self.sender.stopping.set()
        closing = threading.Thread(target=self._close_when_done, daemon=True)
        closing.start()
        closing.join(STOP_SECONDS)
        self.sender.site.statuses.pop(self.sender.device.name, None)

    def _close_when_done(self) -> None:
        wait(self._latest)
        self.sender.close()


class Deliveries(Behaviour[Outlet]):
    definition = Outlet

    def __init__(self, engine: Engine, site: Site) -> None:
        self._engine = engine
        self._site = site
        self._lock = threading.RLock()
        self._couriers: dict[str, _Courier] = {}
        self._outcomes: dict[tuple[str, str], Future[str]] = {}  # By queue and transfer id.
        self._is_closed = False

    def receive(self, device: Outlet, draft: Draft, trip: Trip) -> None:
        require_running(device)
        queued = draft.original
        assert queued, "only a message that has left a queue reaches a sender"
        parcel, pace = (queued.queue, _transfer_id(queued)), trip.pace
        if parcel not in self._outcomes:
            if pace.stopping():
                raise ObstacleError("The flow was stopped.")
            self._outcomes[parcel] = self._send(device, draft, parcel[1])
            wait([self._outcomes[parcel]], _MOMENT_SECONDS)
        outcome = self._outcomes[parcel]
        while pace.may_wait and not outcome.done() and not self._is_closed:
            was_stopping = pace.stopping()
            wait([outcome], _GRACE_SECONDS if was_stopping else POLL_SECONDS)
            if was_stopping:
                break
        if not outcome.done():
            raise ObstacleError(f"{device.name} has not had an answer yet.")
        del self._outcomes[parcel]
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

    def rest(self) -> list[str]:
        with self._lock:
            while self._couriers:
                self._couriers.popitem()[1].close()
        return [queue for queue, _ in list(self._outcomes)]

    def close(self) -> None:
        self.rest()
        self._is_closed = True

    def _send(self, device: Outlet, draft: Draft, transfer_id: str) -> Future[str]:
        with self._lock:
            self.attend()
            if device.name not in self._couriers:
                self._couriers[device.name] = _Courier(device, self._site)
            if self._couriers[device.name].is_busy:
                raise ObstacleError(f"{device.name} is still sending another message.")
            return self._couriers[device.name].send(draft, transfer_id)


def _transfer_id(queued: Message) -> str:
    """The same at each retry, across restarts. Another copy, or a requeued one, has another."""
    place = f"{queued.key}/{queued.position}".encode()
    return hashlib.sha256(queued.message_id + place).hexdigest()[:32]

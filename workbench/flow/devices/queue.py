"""Queues end a trip by storing its message, and start one when they have a link out."""

import logging

from workbench.engine.core import Engine
from workbench.engine.draft import Draft
from workbench.engine.unit import filtered, rejected
from workbench.flow.faults import TOO_MANY_HOPS, MessageFaultError
from workbench.flow.trip import Behaviour, Trip
from workbench.model.devices import Alias, Endpoint, Queue
from workbench.model.errors import WorkbenchError
from workbench.model.incidents import log_incident
from workbench.model.message import MOST_HOPS, Message
from workbench.model.reasons import MQError, Reason

logger = logging.getLogger(__name__)


class QueueBehaviour(Behaviour[Queue]):
    definition = Queue

    def has_work(self, device: Queue, engine: Engine) -> bool:
        has_link = bool(engine.definitions.links_from(device.name))
        return has_link and engine.counts(device.name).queued > 0

    def move(self, device: Queue, trip: Trip) -> bool:
        examined = trip.engine.take_next(trip.unit, device.name)
        if examined is None:
            return False
        if examined.fault is None and (error := _send_on(device, examined.message, trip)):
            trip.engine.retract(trip.unit)
            trip.links_taken.clear()
            trip.engine.settle(trip.unit, examined.message, rejected(error))
        elif trip.drops and not trip.arrivals:
            trip.engine.settle(trip.unit, examined.message, filtered(trip.drops[0]))
        return True

    def receive(self, device: Queue, draft: Draft, trip: Trip) -> None:
        _store(device, draft, trip)


class AliasBehaviour(Behaviour[Alias]):
    definition = Alias

    def receive(self, device: Alias, draft: Draft, trip: Trip) -> None:
        _store(device, draft, trip)


def _send_on(queue: Queue, message: Message, trip: Trip) -> str | None:
    """Returns the error, if the message is at fault."""
    if message.hops >= MOST_HOPS:
        return TOO_MANY_HOPS
    [link] = trip.links_out_of(queue)
    how = "over a remote link from" if trip.definitions.is_remote(link) else "from"
    try:
        trip.send(link, Draft.copy_of(message, f"{how} {queue.name}", message.hops + 1))
    except MessageFaultError as fault:
        return str(fault)
    except WorkbenchError:
        raise
    except Exception as error:
        # Even a fault of the workbench's own must not let one message stop those behind it.
        log_incident(logger, f"A message could not leave {queue.name}", error)
        return f"Unexpected failure: {type(error).__name__}: {error}"
    return None


def _store(endpoint: Endpoint, draft: Draft, trip: Trip) -> None:
    try:
        trip.engine.put(trip.unit, endpoint.name, draft)
        trip.arrivals += 1
    except MQError as error:
        if error.reason is Reason.MSG_TOO_BIG_FOR_Q:
            raise MessageFaultError(f"Too big for {endpoint.name}: {error}") from error
        raise

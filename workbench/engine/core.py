"""The engine's front door. Each method takes the lock and hands over to the part that does it."""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path

from workbench.engine.catalog import Catalog
from workbench.engine.draft import Draft
from workbench.engine.events import DefinitionsChanged
from workbench.engine.getting import ANY, Examined, Getting, Selector
from workbench.engine.guard import Guard
from workbench.engine.hooks import Action, Handler
from workbench.engine.ids import IdSource, counting_ids
from workbench.engine.ledger import Ledger
from workbench.engine.putting import Putting
from workbench.engine.repair import Repair, Repaired
from workbench.engine.unit import Outcome, Uncommitted, UnitOfWork
from workbench.engine.watermarks import Watermarks
from workbench.model.access import Verb
from workbench.model.clock import Clock
from workbench.model.counts import Counts
from workbench.model.definitions import Definitions
from workbench.model.errors import WorkspaceError
from workbench.model.journey import Happening
from workbench.model.message import Header, Message, State
from workbench.model.reasons import MQError, Reason
from workbench.store.writer import Writer

Edit = Callable[[Definitions], Definitions]


class Engine:
    def __init__(self, path: Path, clock: Clock | None = None, ids: IdSource | None = None) -> None:
        self.clock = clock or time.time
        self._store = store = Writer(path)
        try:
            self._drop_non_persistent()
            self._catalog = catalog = Catalog(store)
        except BaseException:
            store.close()
            raise
        self._guard = guard = Guard()
        self._ledger = ledger = Ledger(store, catalog, guard, self.clock)
        watermarks = Watermarks(guard)
        self._putting = Putting(catalog, ledger, watermarks, ids or counting_ids())
        self._getting = Getting(store.loader, catalog, ledger, watermarks)
        self._repair = Repair(store, catalog, ledger, watermarks, guard)
        self.hooks = watermarks.hooks
        self.subscribe = guard.subscribe

    def close(self, *, abruptly: bool = False) -> None:
        """Backs out what is open. `abruptly` writes nothing more, as if the process had died."""
        with self._guard:
            if self._ledger.closed:
                return
            self._ledger.closed = True
            try:
                for unit in list(self._ledger.open_units):
                    unit.lost_to_closing = True
                    why = "the queue manager closed"
                    self._ledger.back_out(unit, counted=not abruptly, why=why)
                if not abruptly:
                    with suppress(WorkspaceError):  # The next opening drops them anyway.
                        self._drop_non_persistent()
            finally:
                self._guard.wake()
                self._store.close()

    def _drop_non_persistent(self) -> None:
        with self._store.transaction():
            self._store.drop_non_persistent()

    def require_open(self) -> None:
        self._ledger.require_usable()

    # Definitions and counts

    @property
    def definitions(self) -> Definitions:
        return self._catalog.definitions

    def redefine(self, edit: Edit, renames: Mapping[str, str] | None = None) -> None:
        """`renames` says which new names are old devices, so that their messages stay."""
        renames = renames or {}
        with self._guard:
            self._ledger.require_usable()
            definitions = edit(self.definitions)
            in_use = {name for unit in self._ledger.open_units for name in unit.queues}
            self._catalog.redefine(definitions, renames, in_use)
            self.hooks.follow(renames, self._catalog.queues)
            self._guard.announce(DefinitionsChanged(definitions, renames))

    def add_hook(self, name: str, action: Action, handler: Handler) -> None:
        if not callable(handler):
            raise TypeError(f"A handler is a function, not {type(handler).__name__}.")
        with self._guard:
            self._ledger.require_usable()
            self.hooks.add(self._catalog.base(name).name, action, handler)

    def depth(self, name: str) -> int:
        with self._guard:
            self._ledger.require_usable()
            return self._catalog.base(name).depth

    def counts(self, device: str) -> Counts:
        """Read without the lock, so that painting never waits for a commit."""
        handled = self._catalog.handled
        totals = handled[device, State.PROCESSED], handled[device, State.FILTERED]
        if queue := self._catalog.queues.get(device):
            return Counts(queue.depth, queue.queued, queue.errors, *totals)
        return Counts(0, 0, 0, *totals)

    def uncommitted(self) -> list[Uncommitted]:
        """What every open unit of work holds, for showing how syncpoint works."""
        with self._guard:
            return [unit.contents() for unit in self._ledger.open_units]

    def check(self, name: str, user: str | None, verb: Verb) -> None:
        """Raises what such a call would, short of capacity."""
        with self._guard:
            self._ledger.require_usable()
            self._catalog.resolve(name, user, verb)

    def has_receipt(self, transfer_id: str) -> bool:
        with self._guard:
            self._ledger.require_usable()
            return self._store.has_receipt(transfer_id)

    def forget_receipts(self, prefix: str) -> None:
        with self._guard:
            self._ledger.require_usable()
            with self._store.transaction():
                self._store.forget_receipts(prefix)

    # Calls within a unit of work

    def put(self, unit: UnitOfWork, name: str, draft: Draft, *, commit: bool = False) -> Message:
        with self._guard:
            message = self._putting.put(unit, name, draft)
            if commit:
                self._ledger.commit([unit])
            return message

    def get(
        self, unit: UnitOfWork, name: str, selector: Selector, wait: float, *, commit: bool = False
    ) -> Message | None:
        deadline = time.monotonic() + wait if wait else 0
        with self._guard:
            while not (message := self._getting.get(unit, name, selector)):
                remaining = deadline - time.monotonic()
                if remaining <= 0:
                    return None
                self._guard.wait(remaining, by_id=selector.is_by_id)
            if commit:
                self._ledger.commit([unit])
            return message

    def take_next(self, unit: UnitOfWork, name: str) -> Examined | None:
        """For the pump: one message, which stays in the unit even if it is rejected."""
        with self._guard:
            if examined := self._getting.examine(unit, name, ANY):
                self._getting.take(unit, examined)
            return examined

    def browse(self, unit: UnitOfWork, name: str, limit: int | None) -> list[Message]:
        with self._guard:
            return list(islice(self._getting.browse(unit, name), limit))

    def settle(self, unit: UnitOfWork, message: Message, outcome: Outcome) -> None:
        """Says what the commit should make of a message that the unit has got."""
        with self._guard:
            self._ledger.require_usable(unit)
            if message.key not in unit.gets:
                raise ValueError("That message was not got under syncpoint in this unit of work.")
            unit.gets[message.key].outcome = outcome

    def retract(self, unit: UnitOfWork) -> None:
        """Takes back what a failed move has sent so far. Its message stays in the unit."""
        with self._guard:
            self._ledger.drop_puts(unit)
            unit.handled.clear()
            kept = (Happening.VERIFIED, Happening.ROUTED)
            unit.events = [event for event in unit.events if event.kind in kept]

    def note(
        self, unit: UnitOfWork, message_id: bytes, kind: Happening, device: str, detail: str = ""
    ) -> None:
        """Adds to a message's journey, if the unit commits."""
        with self._guard:
            unit.events.append(self._ledger.event(message_id, kind, device, detail))

    def commit(self, *units: UnitOfWork) -> None:
        with self._guard:
            for unit in units:
                self._ledger.require_usable(unit)
            self._ledger.commit(units)

    def back_out(self, unit: UnitOfWork, *, counted: bool = True, why: str = "") -> None:
        with self._guard:
            self._ledger.require_usable(unit)
            self._ledger.back_out(unit, counted=counted, why=why)

    def end(self, unit: UnitOfWork, ended: MQError, *, commit: bool, why: str = "") -> None:
        """Ends the unit and its caller together, and with them any get that is waiting."""
        with self._guard:
            if unit.caller.ended:
                return
            unit.caller.ended = ended
            self._guard.wake()
            if commit and unit.lost_to_closing:
                raise MQError(
                    Reason.BACKED_OUT, "The queue manager closed first, and backed the work out."
                )
            if commit:
                self._ledger.commit([unit])
            else:
                self._ledger.back_out(unit, why=why)

    # Repairs

    def repair(self, job: Callable[[Repair], Repaired]) -> Repaired:
        """Runs one of `Repair`'s methods."""
        with self._guard:
            self._ledger.require_usable()
            return job(self._repair)

    def compact(self) -> None:
        with self._guard:
            self._ledger.require_usable()
            self._store.compact()

    def set_encoding(self, message: Header, encoding: str) -> None:
        with self._guard:
            self._ledger.require_usable()
            with self._store.transaction():
                self._store.set_encoding(message.key, encoding)
            self._guard.announce_messages([message.queue])

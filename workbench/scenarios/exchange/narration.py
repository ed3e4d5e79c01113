"""Says what a call did and why, from what the engine returned and how the queues changed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import singledispatchmethod

from workbench.model.message import NO_ID, Header, Message, MessageType
from workbench.model.poison import poison_refuges
from workbench.model.reasons import MQError, Reason, reason_label
from workbench.model.wording import counted, listed, sentence_case
from workbench.scenarios.exchange.calls import (
    Backout,
    Call,
    Commit,
    Get,
    Pause,
    Put,
    Reject,
    SetAside,
    Work,
)
from workbench.scenarios.exchange.settings import Attempt, Exchange, Party
from workbench.scenarios.exchange.snapshot import Snapshot, Standing
from workbench.scenarios.exchange.stage import Stage
from workbench.scenarios.exchange.steps import Telling


@dataclass(frozen=True)
class Narrator:
    """Made for one step, with the queues as they were before it and are after it."""

    stage: Stage
    exchange: Exchange
    before: Snapshot
    after: Snapshot

    def name(self, message: Header) -> str:
        """`the request`, or `reply 2` where there are several."""
        number = self.stage.number_of(message)
        if not number:
            return "the stray reply"
        return (
            f"{message.message_type} {number}"
            if self.exchange.requests > 1
            else f"the {message.message_type}"
        )

    def names(self, messages: Sequence[Header]) -> str:
        return listed([self.name(each) for each in messages])

    def undone(self, party: Party) -> tuple[str, str]:
        """What the loss of a party's unit of work did to its gets, and to its puts."""
        held = {each.key for each in self.before.held_by(party, Standing.LOCKED)}
        back = [
            each.header
            for each in self.after.messages(Standing.AVAILABLE)
            if each.header.key in held
        ]
        gets = [
            f"{self.name(each)} is on {each.queue} again, with a backout count of "
            f"{each.backout_count}"
            for each in back
        ]
        puts = self.before.held_by(party, Standing.UNCOMMITTED)
        return (
            listed(gets),
            f"{sentence_case(self.names(puts))} had not been committed, and {_is(puts)} gone. "
            if puts
            else "",
        )

    def tell(self, party: Party, call: Call, result: Message | MQError | None) -> Telling:
        if isinstance(result, MQError):
            return self._failure(party, call, result)
        return self._success(call, party, result)

    @singledispatchmethod
    def _success(self, call: Call, party: Party, result: Message | None) -> Telling:
        raise NotImplementedError(call)

    @_success.register
    def _put(self, call: Put, party: Party, result: Message) -> Telling:
        through = "" if call.queue == result.queue else f" through {call.queue}"
        if call.syncpoint:
            why = f"It is uncommitted: it counts toward the depth, but only the {party} can see it."
        elif party in self.after.in_unit_of_work:
            why = (
                "It is outside the unit of work, so it is visible at once and no backout can "
                "take it back."
            )
        else:
            why = "Without syncpoint the put commits by itself, so it is visible at once."
        if not result.persistent:
            why += " It is not persistent, so it would not survive a restart."
        if call.message_type is MessageType.REPLY and not call.correlation:
            why += " Nothing in it says which request it answers."
        return Telling(
            headline=f"The {party} puts {self.name(result)} on {result.queue}{through}.",
            why=why,
            title=_with_syncpoint("put", call.syncpoint),
            queue=result.queue,
            is_provisional=call.syncpoint,
            ids=identity(result),
        )

    @_success.register
    def _get(self, call: Get, party: Party, result: Message) -> Telling:
        headline = f"The {party} gets {self.name(result)} from {result.queue}."
        why = (
            f"It is locked: it stays on the queue, hidden, until the {party} commits or backs out."
            if call.syncpoint
            else f"Without syncpoint it is gone at once. Only the {party}'s memory has it."
        )
        is_wrong = party is Party.CLIENT and self.stage.number_of(result) != call.request
        queue = self.stage.definitions.base_queue(result.queue)
        if is_wrong:
            headline = (
                f"The client wants the reply to request {call.request}, and gets "
                f"{self.name(result)}."
            )
            why = "With no correlation id to ask for, a get takes whatever is first."
        elif call.correlation:
            why = f"It asked for that correlation id, so no other message would do. {why}"
        elif party is Party.SERVER and queue and queue.is_poison(result):
            why = (
                f"Its backout count has reached the threshold of {queue.backout_threshold}, so "
                "the server will not try it again."
            )
        return Telling(
            headline=headline,
            why=why + self._set_aside_by_the_get(),
            title=_with_syncpoint("get", call.syncpoint),
            detail=f"count {result.backout_count}" if result.backout_count else "",
            mood="bad" if is_wrong else "neutral",
            queue=result.queue,
            is_inward=True,
            is_provisional=call.syncpoint,
            ids=identity(result),
        )

    @_success.register
    def _commit(self, call: Commit, party: Party, result: None) -> Telling:
        puts = self.before.held_by(party, Standing.UNCOMMITTED)
        gets = self.before.held_by(party, Standing.LOCKED)
        effects = [f"{self.name(each)} is visible on {each.queue}" for each in puts[:1]]
        if len(puts) > 1:
            effects = [f"{self.names(puts)} are visible"]
        put_ids = {each.message_id for each in puts}
        effects += [
            f"{'it' if each.message_id in put_ids else self.name(each)} has left {each.queue}"
            for each in gets
        ]
        if puts and gets:
            why = "Both happen or neither does, whenever a crash may come."
        else:
            why = (
                "Now the server can see what was put."
                if puts
                else "The get can no longer be undone."
            )
        return Telling(
            headline=f"The {party} commits: {listed(effects)}.",
            why=why,
            title="commit",
            detail=f"{puts[0].message_type} visible" if puts else f"{gets[0].message_type} removed",
            mood="good",
            queue=(puts or gets)[0].queue,
        )

    @_success.register
    def _backout(self, call: Backout, party: Party, result: None) -> Telling:
        gets, puts = self.undone(party)
        request = self.before.held_by(party, Standing.LOCKED)[-1]
        return Telling(
            headline=f"The {party} backs out: {gets}.",
            why=puts + self._what_the_count_leads_to(request),
            title="backout",
            detail=f"backout count {request.backout_count} → {request.backout_count + 1}",
            mood="bad",
            queue=request.queue,
        )

    @_success.register
    def _set_aside(self, call: SetAside, party: Party, result: Message) -> Telling:
        why = (
            "The consumer does this, not the queue manager. The copy keeps its ids, and its "
            "count starts again."
        )
        if result.dead_letter_reason is not None:
            reason = reason_label(result.dead_letter_reason)
            why = (
                f"As a dead letter it carries the reason, {reason}, and its original queue, "
                f"{result.original_queue}."
            )
        return Telling(
            headline=f"The server moves {self.name(result)} to {result.queue}.",
            why=why,
            title=_with_syncpoint("put", call.syncpoint),
            mood="warning",
            queue=result.queue,
            is_provisional=call.syncpoint,
            ids=identity(result),
        )

    @_success.register
    def _reject(self, call: Reject, party: Party, result: None) -> Telling:
        return Telling(
            headline=(
                f"The server marks {self.name(call.message)} for the error queue of "
                f"{call.message.queue}."
            ),
            why="No other queue would take it, and a consumer never discards a message.",
            title="to the error queue",
            mood="warning",
            queue=call.message.queue,
            is_provisional=True,
        )

    @_success.register
    def _pause(self, call: Pause, party: Party, result: None) -> Telling:
        is_locked = party in self.after.in_unit_of_work
        return Telling(
            headline=f"The server waits {call.seconds:g} s before it tries again.",
            why="The request is still locked, so nobody else can take it meanwhile."
            if is_locked
            else "It has nothing to back out, so it keeps the request in its memory.",
            title=f"waits {call.seconds:g} s",
        )

    @_success.register
    def _work(self, call: Work, party: Party, result: None) -> Telling:
        takes = f", which takes {call.seconds:g} s" if call.seconds else ""
        if call.result is Attempt.SUCCEED:
            why = "This is its own business, such as a database update. No queue changes."
            title = f"works for {call.seconds:g} s" if call.seconds else "work succeeds"
            return Telling(
                headline=f"The server does its work{takes}.", why=why, title=title, mood="good"
            )
        if call.result is Attempt.RETRY:
            headline = f"The server's work fails, at attempt {call.attempt}."
            return Telling(
                headline=headline,
                why="The fault may pass, so it will try again.",
                title="work fails",
                mood="warning",
            )
        why = "Trying again cannot help, so the request is a dead letter."
        return Telling(
            headline="The server's work fails for good.",
            why=why,
            title="fails for good",
            mood="bad",
        )

    def _failure(self, party: Party, call: Call, error: MQError) -> Telling:
        name = call.refuge.queue if isinstance(call, SetAside) else getattr(call, "queue", "")
        base = self.stage.definitions.base_queue(name)
        headline = f"The {party}'s {call.what} fails with {error.reason.value}."
        why = f"{error.cause} A failed call has no effect of its own."
        is_empty = isinstance(call, Get) and error.reason is Reason.NO_MSG_AVAILABLE
        if isinstance(call, Get) and is_empty:
            headline = f"The {party} finds nothing on {name}."
            if call.wait:
                headline = f"The {party} gives up: no reply has come in {call.wait:g} s."
            why = (
                self._why_nothing(party, base.name if base else name) + self._set_aside_by_the_get()
            )
        return Telling(
            headline=headline,
            why=why.strip(),
            title="get" if isinstance(call, Get) else "put",
            detail=f"{error.reason.value} {error.reason.name}",
            mood="warning" if is_empty else "bad",
            queue=base.name if base else None,
            is_inward=isinstance(call, Get),
        )

    def _why_nothing(self, party: Party, queue: str) -> str:
        there = self.after.queues[queue]
        for sighting in there.messages:
            if sighting.standing is Standing.UNCOMMITTED and sighting.owner != party:
                return (
                    f"The depth is {there.depth}, but the {sighting.owner} has not committed "
                    f"{self.name(sighting.header)}."
                )
        if own := self.after.held_by(party, Standing.UNCOMMITTED):
            return f"It never committed {self.names(own)}, so the server had nothing to answer."
        if others := [each for each in there.messages if each.standing is Standing.AVAILABLE]:
            return (
                f"{queue} has {counted(len(others), 'message')}, but none with its correlation id."
            )
        return (
            "The time-out cancels nothing: a reply may still come." if party is Party.CLIENT else ""
        )

    def _set_aside_by_the_get(self) -> str:
        known = {each.header.key for each in self.before.messages(Standing.ERROR)}
        rejected = [
            each.header
            for each in self.after.messages(Standing.ERROR)
            if each.header.key not in known
        ]
        expired = [each.header for each in self.after.messages(Standing.EXPIRED)]
        said = [
            f" {sentence_case(self.name(each))} went to the error queue. {each.error}"
            for each in rejected
        ]
        return "".join(
            said + [f" {sentence_case(self.name(each))} had expired." for each in expired]
        )

    def _what_the_count_leads_to(self, request: Header) -> str:
        queue = self.stage.definitions.base_queue(request.queue)
        if not (queue and queue.backout_threshold):
            return f"{request.queue}'s threshold is 0, so nothing will ever stop the retries."
        refuges = [each.queue for each in poison_refuges(self.stage.definitions, queue)]
        return (
            f"At a count of {queue.backout_threshold} the server will move it to "
            f"{next(iter(refuges), 'the error queue')}."
        )


def identity(message: Header) -> tuple[tuple[str, bytes], ...]:
    """The id by which a message is tied to the other half of its exchange."""
    if message.correlation_id == NO_ID:
        return (("MsgId", message.message_id),)
    return (("CorrelId", message.correlation_id),)


def _with_syncpoint(verb: str, syncpoint: bool) -> str:
    return f"{verb}, under syncpoint" if syncpoint else f"{verb}, no syncpoint"


def _is(messages: Sequence[Header]) -> str:
    return "is" if len(messages) == 1 else "are"

"""DEFINE, ALTER, DELETE and CLEAR, for local and alias queues; and ALTER QMGR."""

import json
from typing import Any

from workbench.model.devices import Endpoint
from workbench.model.filters import MessageFilter
from workbench.model.message import State
from workbench.model.reasons import Reason
from workbench.model.wording import counted, listed
from workbench.mqsc.desk import Desk
from workbench.mqsc.request import CommandFailedError, NotModelledError, Request
from workbench.mqsc.vocabulary import (
    ATTRIBUTES,
    IBM_DEFAULTS,
    KINDS,
    MANAGER_ATTRIBUTES,
    keyword_of,
    name_hint,
)

_IBMS_OWN = "SYSTEM."
BEYOND_MQSC = ("watermark", "history", "description")


def define(desk: Desk, request: Request) -> str:
    kind, name = KINDS[request.target.keyword], request.name
    _skip_unless_ours(desk, request)
    may_replace = request.flag("REPLACE")
    existing = desk.definitions.by_name.get(name)
    if existing and not isinstance(existing, kind):
        raise CommandFailedError(f"{name} already exists, and is of another type.")
    if existing and not may_replace:
        raise CommandFailedError(f"{name} already exists. Add REPLACE to define it again.")
    settings = _starting_settings(desk, request) | _given_settings(request)
    if "target" in kind.model_fields and not settings.get("target"):
        raise CommandFailedError("An alias needs a TARGET.")
    if existing:
        desk.change(lambda old: old.altering(name, settings))
    else:
        queue = kind.of({"name": name, **settings})
        desk.change(lambda old: old.adding(queue))
    return f"{request.target.keyword}({name}) {'replaced' if existing else 'defined'}."


def alter(desk: Desk, request: Request) -> str:
    name, settings = _existing(desk, request).name, _given_settings(request)
    desk.change(lambda old: old.altering(name, settings))
    return f"{request.target.keyword}({name}) altered."


def delete(desk: Desk, request: Request) -> str:
    may_be_missing = request.value("IGNSTATE") == "YES"
    if may_be_missing and request.name not in desk.definitions.by_name:
        return f"{request.target.keyword}({request.name}) does not exist."
    name = _existing(desk, request).name
    counts = desk.engine.counts(name)
    request.flag("NOPURGE")
    if not request.flag("PURGE") and counts.queued + counts.error:
        held = f"{counts.queued:,} queued and {counts.error:,} in its error queue"
        raise CommandFailedError(
            f"{Reason.Q_NOT_EMPTY.label}: {name} has {held}. Add PURGE to delete them too."
        )
    desk.change(lambda old: old.removing([name]))
    desk.save()
    return f"{request.target.keyword}({name}) deleted."


def clear(desk: Desk, request: Request) -> str:
    name = _existing(desk, request).name
    held = (each for unit in desk.engine.uncommitted() for each in (*unit.puts, *unit.gets))
    if any(each.queue == name for each in held):
        raise CommandFailedError(f"{name} has uncommitted messages, so it cannot be cleared.")
    cleared = desk.engine.repair(lambda repair: repair.delete(MessageFilter(name, State.QUEUED)))
    return f"QLOCAL({name}) cleared of {counted(cleared.done, 'message')}."


def alter_manager(desk: Desk, request: Request) -> str:
    request.flag("FORCE")
    settings = request.settings(MANAGER_ATTRIBUTES)
    if not settings:
        modelled = listed(list(MANAGER_ATTRIBUTES))
        raise NotModelledError(f"Of the queue manager's attributes, only {modelled} are modelled.")
    desk.change(lambda old: old.but(manager=old.manager.but(**settings)))
    return "Queue manager altered."


def _skip_unless_ours(desk: Desk, request: Request) -> None:
    is_ours = request.directive or request.name in desk.definitions.by_name
    if request.name.startswith(_IBMS_OWN) and not is_ours:
        raise NotModelledError(f"{request.name} is one of IBM's own objects.")
    if (kind := request.value("TARGTYPE")) and kind != "QUEUE":
        raise NotModelledError(f"An alias of a {kind.lower()} is not modelled.")


def _existing(desk: Desk, request: Request) -> Endpoint:
    _skip_unless_ours(desk, request)
    return _find(desk, request.name, KINDS[request.target.keyword])


def _find(desk: Desk, name: str, kind: type[Endpoint]) -> Endpoint:
    found = desk.definitions.by_name.get(name)
    if isinstance(found, kind):
        return found
    if isinstance(found, Endpoint):
        raise CommandFailedError(f"{name} is a {keyword_of(found)}.")
    unknown, hint = Reason.UNKNOWN_OBJECT_NAME.label, name_hint(name, desk.definitions.all(kind))
    raise CommandFailedError(f"{unknown}: There is no queue named {name}.{hint}")


def _starting_settings(desk: Desk, request: Request) -> dict[str, Any]:
    """Those of LIKE, or else IBM's defaults: never those of the queue that is replaced."""
    kind, like = KINDS[request.target.keyword], request.value("LIKE")
    settings = [attribute.setting for attribute in ATTRIBUTES[kind].values()]
    if like and (like in desk.definitions.by_name or not like.startswith(_IBMS_OWN)):
        model = _find(desk, like, kind)
        return {setting: getattr(model, setting) for setting in settings}
    fields = {name: kind.model_fields[name] for name in settings}
    defaults = {name: field.default for name, field in fields.items() if not field.is_required()}
    return {**defaults, **IBM_DEFAULTS[kind]}


def _given_settings(request: Request) -> dict[str, Any]:
    kind = KINDS[request.target.keyword]
    for harmless in ("FORCE", "NOREPLACE"):
        request.flag(harmless)
    settings = request.settings(ATTRIBUTES[kind])
    request.refuse_slips(ATTRIBUTES[kind])
    for keyword, word in request.left.items():
        if any(keyword in others for others in ATTRIBUTES.values()):
            raise CommandFailedError(f"A {request.target.keyword} has no {keyword}.", word.line)
    try:
        extra = json.loads(request.directive or "{}")
        return settings | {name: extra[name] for name in BEYOND_MQSC if name in extra}
    except (ValueError, TypeError, RecursionError):
        text = "The workbench's comment above this command is not a JSON object."
        raise CommandFailedError(text) from None

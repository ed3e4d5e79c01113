"""The kinds of step. Each performs itself and writes itself in Python. New ones join `AnyStep`."""

from typing import Annotated

from pydantic import Field

from workbench.scenarios.steps.base import Look
from workbench.scenarios.steps.calls import EndUnit, Get, Put
from workbench.scenarios.steps.changes import Add, Alter, ChangeLink, Mqsc, Remove, Secure
from workbench.scenarios.steps.exchange import RunExchange
from workbench.scenarios.steps.traffic import Pump, Requeue, Restart, Wait

AnyStep = Annotated[
    Look
    | Put
    | Get
    | EndUnit
    | Pump
    | Wait
    | Requeue
    | Restart
    | Add
    | Alter
    | Remove
    | ChangeLink
    | Secure
    | Mqsc
    | RunExchange,
    Field(discriminator="do"),
]

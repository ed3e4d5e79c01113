"""A scenario: definitions, and sample messages to put through them."""

from dataclasses import dataclass

from workbench.engine.connection import Connection
from workbench.formats.registry import as_sent
from workbench.model.definitions import Definitions
from workbench.model.message import MessageType
from workbench.model.validated import Validated
from workbench.workspace import Workspace


class Sample(Validated):
    queue: str
    body: str
    sending_facility: str | None = None
    reply_to: str | None = None
    user: str | None = None

    @property
    def as_sent(self) -> str:
        return as_sent(self.body)


@dataclass(frozen=True)
class Scenario:
    name: str
    title: str
    description: str
    definitions: Definitions
    samples: tuple[Sample, ...]

    def put_samples(self, workspace: Workspace) -> None:
        for sample in self.samples:
            Connection(workspace.engine, sample.user).put(
                sample.queue,
                sample.as_sent,
                persistent=True,
                reply_to=sample.reply_to,
                message_type=MessageType.REQUEST if sample.reply_to else MessageType.DATAGRAM,
                sending_facility=sample.sending_facility,
            )

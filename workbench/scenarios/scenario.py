"""A scenario: definitions, and sample messages to put through them."""

from dataclasses import dataclass

from workbench.engine.connection import Connection
from workbench.formats.registry import as_sent
from workbench.model.definitions import Definitions
from workbench.model.message import MessageType
from workbench.model.reasons import MQError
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

    def put(self, workspace: Workspace) -> None:
        Connection(workspace.engine, self.user).put(
            self.queue,
            self.as_sent,
            persistent=True,
            reply_to=self.reply_to,
            message_type=MessageType.REQUEST if self.reply_to else MessageType.DATAGRAM,
            sending_facility=self.sending_facility,
        )


@dataclass(frozen=True)
class Scenario:
    name: str
    title: str
    description: str
    definitions: Definitions
    samples: tuple[Sample, ...]
    is_bundled: bool = False  # Then its code is the workbench's own, and needs no approval.

    def put_samples(self, workspace: Workspace) -> list[str]:
        """Returns why each one that was refused was."""
        refusals = []
        for number, sample in enumerate(self.samples, start=1):
            try:
                sample.put(workspace)
            except MQError as error:
                refusals.append(f"Sample message {number} was not put. {error}")
        return refusals

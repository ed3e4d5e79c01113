"""A scenario: definitions, and sample messages to put through them."""

from dataclasses import dataclass

from workbench.engine.connection import Connection
from workbench.formats.registry import recognise
from workbench.model.definitions import Definitions
from workbench.model.validated import Validated
from workbench.workspace import Workspace


class Sample(Validated):
    queue: str
    body: str
    sending_facility: str | None = None

    @property
    def as_sent(self) -> str:
        """A file shows HL7 a segment to a line, and on the wire each segment ends in CR."""
        if recognise(self.body.encode()).name == "hl7":
            return self.body.replace("\r\n", "\r").replace("\n", "\r")
        return self.body


@dataclass(frozen=True)
class Scenario:
    name: str
    title: str
    description: str
    definitions: Definitions
    samples: tuple[Sample, ...]

    def put_samples(self, workspace: Workspace) -> None:
        with Connection(workspace.engine, name="the example") as connection:
            for sample in self.samples:
                connection.put(
                    sample.queue,
                    sample.as_sent,
                    persistent=True,
                    sending_facility=sample.sending_facility,
                )

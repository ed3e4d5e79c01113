"""What every box on the canvas has, and what it can say about itself."""

from collections.abc import Mapping
from typing import Annotated, ClassVar, Self

from pydantic import Field

from workbench.model.names import Label
from workbench.model.validated import Validated

Coordinate = Annotated[int, Field(ge=-1_000_000, le=1_000_000)]


class Device(Validated):
    noun: ClassVar[str]
    takes_links: ClassVar[bool] = True
    most_links_out: ClassVar[int | None] = 1

    kind: str
    name: Label
    description: str = ""
    system: Label | None = None
    position: tuple[Coordinate, Coordinate] | None = None
    paused: bool = False

    @property
    def summary(self) -> str:
        """A few words on what it does, shown under its name."""
        return self.noun

    def following(self, renames: Mapping[str, str]) -> Self:
        """This device, with every name that it has or mentions brought up to date."""
        return self.but(name=renames[self.name]) if self.name in renames else self

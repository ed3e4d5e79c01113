"""Which code this user has agreed to run. It is kept outside any workspace, by the code's hash."""

from contextlib import suppress

from workbench import paths
from workbench.model.code_templates import TEMPLATES
from workbench.model.definitions import Definitions
from workbench.model.devices import Code
from workbench.model.devices.code import fingerprint
from workbench.model.errors import WorkbenchError


class Approvals:
    def __init__(self) -> None:
        self._file = paths.user_folder() / "approved-code.txt"
        self._known = set(map(fingerprint, TEMPLATES.values()))
        with suppress(OSError):
            self._known.update(self._file.read_text(encoding="ascii", errors="replace").split())

    def allows(self, code: str) -> bool:
        return fingerprint(code) in self._known

    def awaiting(self, definitions: Definitions) -> list[Code]:
        return [each for each in definitions.all(Code) if not self.allows(each.code)]

    def approve(self, code: str, *, remember: bool = True) -> None:
        """Unless it is to be remembered, the approval ends when the workspace is closed."""
        if remember and not self.allows(code):
            try:
                self._file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
                with self._file.open("a", encoding="ascii") as file:
                    file.write(f"{fingerprint(code)}\n")
            except OSError as error:
                raise WorkbenchError(
                    f"The approval cannot be saved in {self._file}: {error.strerror}."
                ) from None
        self._known.add(fingerprint(code))

    def inherit(self, other: "Approvals") -> None:
        self._known |= other._known

    def approve_all(self, definitions: Definitions, *, remember: bool = True) -> None:
        for device in self.awaiting(definitions):
            self.approve(device.code, remember=remember)

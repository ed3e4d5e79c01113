"""The settings of the devices that reach folders and the network."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtWidgets import QLineEdit, QWidget

from workbench.model.devices import outside
from workbench.transports.kinds import try_connection
from workbench.ui.session import Session
from workbench.ui.settings.general import paused_field, placing_fields
from workbench.ui.theme import Tone
from workbench.ui.widgets.basics import button, line_edit
from workbench.ui.widgets.dialogs import Dialog
from workbench.ui.widgets.fields import Fields
from workbench.ui.widgets.form import Form
from workbench.ui.widgets.remarks import Remark

Part = QWidget | tuple[QWidget, ...]
_RELATIVE = "A relative path starts at the workspace's folder."


def folder_source_forms(session: Session) -> list[Form]:
    fields = Fields(session.theme, "folder-source")
    return _forms(
        session,
        fields,
        fields.text("folder", "Folder", f"Files move on into its done or rejects. {_RELATIVE}"),
        (fields.text("pattern", "Files named"), fields.number("settle", "Seconds unchanged")),
    )


def folder_destination_forms(session: Session) -> list[Form]:
    fields = Fields(session.theme, "folder-destination")
    return _forms(session, fields, fields.text("folder", "Folder", _RELATIVE))


def mllp_listener_forms(session: Session) -> list[Form]:
    fields = Fields(session.theme, "mllp-listener")
    host = fields.text("host", "Address", "0.0.0.0 lets other machines in.")
    limits = Form(
        "Limits",
        fields.number("max_frame", "Largest frame, in bytes"),
        fields.number("max_connections", "Most connections"),
        fields.number("idle_timeout", "Close an idle one after, in seconds"),
    )
    tls = Form(
        "TLS",
        fields.text("certificate", "Certificate (PEM file)", _RELATIVE, blank="No TLS"),
        fields.text("key", "Its key", blank="In the same file"),
    )
    port = fields.number("port", "Port", "0 takes any free one.")
    return _forms(session, fields, (host, port), more=(limits, tls))


def mllp_sender_forms(session: Session) -> list[Form]:
    fields = Fields(session.theme, "mllp-sender")
    hint = "A watermark then crosses this hop, inside the message."
    return _forms(
        session,
        fields,
        _peer(fields),
        fields.check("write_facility", "Write the facility into MSH-4.1", hint),
        _timeout(fields),
        more=(Form("TLS", *_tls(fields)),),
    )


def broker_forms(kind: str, session: Session) -> list[Form]:
    fields = Fields(session.theme, kind)
    address = fields.text("address", "Queue's address")
    connection = _ConnectionForm(session, fields, _peer(fields), address, _timeout(fields))
    ask = session.guarded(lambda: connection.ask_for_password())
    password = button(session.theme, f"{kind}_password", "Enter the password…", ask, "key-outline")
    security = Form(
        "Security",
        (
            fields.text("user", "User", blank="Anonymous"),
            fields.text("password_variable", "Password variable", blank="Ask for it"),
        ),
        password,
        *_tls(fields),
    )
    return [connection, security, _general(session, fields)]


def _peer(fields: Fields) -> Part:
    return fields.text("host", "Host"), fields.number("port", "Port")


def _timeout(fields: Fields) -> Part:
    return fields.number("timeout", "Wait for an answer, in seconds")


def _tls(fields: Fields) -> list[Part]:
    return [
        fields.check("tls", "Use TLS", "The other end's certificate is always verified."),
        fields.text("ca_file", "Trusted certificates (PEM file)", blank="The system's"),
    ]


def _forms(
    session: Session, fields: Fields, *parts: Part, more: tuple[Form, ...] = ()
) -> list[Form]:
    return [_ConnectionForm(session, fields, *parts), *more, _general(session, fields)]


def _general(session: Session, fields: Fields) -> Form:
    return Form("General", fields.text("name", "Name"), *placing_fields(session, fields))


class _ConnectionForm(Form):
    """Its test is of the settings as they stand, applied or not."""

    def __init__(self, session: Session, fields: Fields, *parts: Part) -> None:
        theme = session.theme
        state = Remark(theme, fields.name_of("state"))
        outcome = Remark(theme, fields.name_of("test_outcome"))
        test = button(
            theme,
            fields.name_of("test"),
            "Test connection",
            session.guarded(lambda: self._test()),
            "connection",
        )
        paused = paused_field(fields)
        paused.setMinimumHeight(test.sizeHint().height())
        super().__init__("Connection", state, (paused, test), outcome, *parts)
        self._session, self._state, self._outcome = session, state, outcome
        self._values: Mapping[str, Any] = {}
        session.ticked.connect(self._show_state)

    def preview(self, values: Mapping[str, Any]) -> None:
        if values != self._values:
            self._outcome.say(None)
        self._values = values
        self._show_state()

    def ask_for_password(self, then: Callable[[], object] = lambda: None) -> None:
        device, workspace = self._as_typed(), self._session.workspace
        if not (isinstance(device, outside.BrokerClient) and device.user):
            self._session.refuse("Give the user's name first.")
            return
        title = f"Password of {device.user} at {device.peer}"
        dialog = Dialog(self, self._session.theme, "password", title)
        typed = line_edit("password_text", title, "Kept only until the workspace is closed")
        typed.setEchoMode(QLineEdit.EchoMode.Password)
        dialog.body.addWidget(typed)
        dialog.offer("cancel", "Cancel", dialog.reject)
        dialog.offer("ok", "OK", dialog.accept, default=True)
        dialog.accepted.connect(lambda: workspace.site.give_password(device, typed.text()))
        dialog.accepted.connect(lambda: then())
        dialog.open()

    def _as_typed(self) -> outside.Outside:
        device = self._session.definitions.device(self._session.selection.device or "")
        assert isinstance(device, outside.Outside)
        return device.but(**self._values)

    def _test(self) -> None:
        device, site, values = self._as_typed(), self._session.workspace.site, self._values
        if isinstance(device, outside.BrokerClient) and site.must_ask_for_password(device):
            self.ask_for_password(then=self._test)
            return

        def report(text: str, *, is_good: bool = False) -> None:
            if values == self._values:
                self._outcome.say(text, "good" if is_good else "bad")

        self._outcome.say("Trying…", "neutral")
        self._session.start(
            lambda _: [try_connection(device, site)],
            lambda text: report(text, is_good=True),
            on_refusal=report,
        )

    def _show_state(self) -> None:
        session = self._session
        device = session.definitions.by_name.get(session.selection.device or "")
        if not device or device.kind != self._values.get("kind"):
            return
        status = session.workspace.site.statuses.get(device.name)
        text = str(status) if status else _why_at_rest(session, device.name)
        if text != self._state.text:
            tone: Tone = "neutral" if not status else "warning" if status.is_waiting else "good"
            self._state.say(text, tone)


def _why_at_rest(session: Session, name: str) -> str:
    device = session.definitions.device(name)
    if session.workspace.is_rehearsal:
        return "A recording reaches nothing outside."
    if device.paused:
        return "Paused. Untick Paused to use it."
    if isinstance(device, outside.Inlet) and not session.definitions.links_from(name):
        return "It starts once it is linked to a queue."
    return "Ready for the next message." if session.is_running else "It starts with Run."

"""The settings of a service."""

from collections.abc import Mapping
from typing import Any

from workbench.model.devices import Queue
from workbench.ui.session import Session
from workbench.ui.settings.condition import ConditionEditor
from workbench.ui.settings.general import general_form, names_of
from workbench.ui.widgets.fields import Fields
from workbench.ui.widgets.form import Form

_REPLIES = [("An echo of the request", "echo"), ("An HL7 ACK", "ack"), ("A template", "template")]
_CORRELATIONS = [
    ("The request's message id", "message-id"),
    ("The request's correlation id", "correlation-id"),
]


def service_forms(session: Session) -> list[Form]:
    fields = Fields(session.theme, "service")
    input_queue = fields.choice("input_queue", "Input queue", names_of(session, Queue))
    user = fields.text("user", "Connects as", blank="The administrator")
    general = general_form(session, fields, input_queue, user)
    failure = fields.custom(
        "fails_when",
        "Fails when",
        ConditionEditor("service_fails_when", "Never"),
        "A failure is a real backout. At the input queue's threshold the request is set aside.",
    )
    return [general, _ReplyForm(fields), Form("Failure", failure)]


class _ReplyForm(Form):
    def __init__(self, fields: Fields) -> None:
        hint = (
            "${facility}, ${type}, ${control_id}, ${body}, or a field such as ${PID-3.1} or ${:20:}"
        )
        super().__init__(
            "Reply",
            fields.choice("reply", "Replies with", _REPLIES),
            fields.lines("template", "Template", hint, code=True, height=84),
            fields.choice("correlation", "Its correlation id is", _CORRELATIONS),
        )

    def preview(self, values: Mapping[str, Any]) -> None:
        self.fields["template"].setVisible(values["reply"] == "template")

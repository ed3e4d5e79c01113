"""Send for real: one request on the live workspace, its reply, and their journey."""

from PySide6.QtWidgets import QWidget

from workbench.formats.registry import FORMATS
from workbench.model.devices import Endpoint, Service
from workbench.model.errors import DefinitionError
from workbench.model.message import short_id
from workbench.scenarios.exchange.live import RealExchange, send_for_real
from workbench.scenarios.exchange.settings import Exchange
from workbench.ui.session import Session
from workbench.ui.tasks import Task
from workbench.ui.widgets.dialogs import Dialog
from workbench.ui.widgets.fields import Fields
from workbench.ui.widgets.form import Form
from workbench.ui.widgets.journey_table import JourneyTable
from workbench.ui.widgets.remarks import Remark
from workbench.ui.widgets.token_view import TokenView


class RealDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, exchange: Exchange) -> None:
        super().__init__(parent, session.theme, "real", "Send for real")
        self._session = session
        self._exchange = exchange
        self._task: Task | None = None
        theme = session.theme
        queues = [(each.name, each.name) for each in session.definitions.all(Endpoint)]
        fields = Fields(theme, "real")
        self._form = Form(
            "",
            (
                fields.choice("request_queue", "Put on", queues),
                fields.choice("reply_queue", "Reply to", queues),
            ),
            (
                fields.text("user", "As", blank="The administrator"),
                fields.number("wait", "Wait, in s"),
            ),
            fields.lines("body", "The request's body", code=True, height=70),
            margins=0,
        )
        self._form.write(
            dict(exchange)
            | {"user": exchange.client.user or session.user, "request_queue": self._likely_queue()}
        )
        self._verdict = Remark(theme, "real_verdict", banner=True)
        self._reply = TokenView(theme, "real_reply", "The reply")
        self._journey = JourneyTable("real_journey")
        self._verdict.say(
            "This puts a real message on the open workspace, and runs the pump.", "neutral"
        )
        for part in (self._form, self._verdict):
            self.body.addWidget(part)
        self.body.addWidget(self._reply, 1)
        self.body.addWidget(self._journey, 3)
        self._stop = self.offer("stop", "Stop waiting", self._stop_waiting)
        self._stop.hide()
        self.offer("close", "Close", self.reject)
        self._send = self.offer("send", "Send", self._begin, default=True)
        self._form.submitted.connect(self._begin)
        self.finished.connect(self._stop_waiting)
        self.fit_to(820, 640)

    def _likely_queue(self) -> str:
        """The exchange's own if the workspace has it, else the way in to a service."""
        definitions = self._session.definitions
        served = {service.input_queue for service in definitions.all(Service)}
        ways_in = [
            each.name
            for each in definitions.all(Endpoint)
            if (base := definitions.base_queue(each.name)) and base.name in served
        ]
        own = self._exchange.request_queue
        return own if own in definitions.by_name else next(iter(ways_in), own)

    def _begin(self) -> None:
        if self._task:
            return
        values = self._form.read()
        try:
            client = self._exchange.client.but(user=values.pop("user"))
            exchange = self._exchange.but(client=client, **values)
        except DefinitionError as error:
            self._form.show_problems(error.problems)
            return
        self._form.show_problems([])
        session, workspace = self._session, self._session.workspace
        session.set_running(True)
        self._verdict.say("Waiting for the reply…", "accent")
        self._reply.show_tokens(tuple)
        self._journey.show_journey([])
        self._task = session.start(
            lambda is_cancelled: [send_for_real(workspace, exchange, is_cancelled)],
            self._show,
            on_refusal=self._verdict.say,
        )
        self._task.finished.connect(self._ready_again)
        self._stop.show()
        self._send.setEnabled(False)

    def _show(self, done: RealExchange) -> None:
        self._journey.show_journey(done.journey)
        if reply := done.reply:
            self._verdict.say(
                f"The reply has come. Its correlation id is {short_id(reply.correlation_id)}.",
                "good",
            )
            self._reply.show_tokens(
                lambda: FORMATS[reply.format].lexer().get_tokens_unprocessed(reply.text)
            )
        else:
            self._verdict.say(done.why_none, "warning")

    def _ready_again(self) -> None:
        self._task = None
        self._stop.hide()
        self._send.setEnabled(True)

    def _stop_waiting(self) -> None:
        if self._task and self.isVisible():
            self._task.cancel()
        elif self._task:
            self._task.abandon()

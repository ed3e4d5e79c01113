"""The chosen message: why it failed if it did, its text, its header and its journey."""

from collections.abc import Sequence

from PySide6.QtWidgets import QTabWidget

from workbench.formats.encoding import CHOICES, encoding_label
from workbench.formats.registry import FORMATS
from workbench.model.devices import Queue
from workbench.model.journey import JourneyEvent
from workbench.model.message import Message, State
from workbench.ui.inspector import facts
from workbench.ui.session import Session
from workbench.ui.widgets.basics import ElidedLabel, column, framed, named, row
from workbench.ui.widgets.fields import ComboBox
from workbench.ui.widgets.journey_table import JourneyTable
from workbench.ui.widgets.remarks import Remark
from workbench.ui.widgets.text_table import TextTable
from workbench.ui.widgets.token_view import TokenView


class MessageDetail(QTabWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        named(self, "message_detail", "The chosen message")
        self._session = session
        self.message: Message | None = None
        self._key: int | None = None
        self._journey: Sequence[JourneyEvent] = ()
        theme = session.theme
        self._banner = Remark(theme, "message_banner", banner=True)
        self._guess = Remark(theme, "encoding_note", banner=True)
        self._text = TokenView(theme, "message_text", "Message text")
        self._summary = named(ElidedLabel("caption"), "message_summary", "About the message")
        self._encoding = ComboBox("message_encoding", "Text encoding")
        self._encoding.setMinimumContentsLength(10)
        self._encoding.activated.connect(self._change_encoding)
        footer = row(self._summary, self._encoding)
        footer.setStretchFactor(self._summary, 1)
        page = column(
            self._banner, self._guess, self._text, footer, margins=(12, 8, 12, 6), spacing=4
        )
        self._header = TextTable("message_header", "Header", ["Name", "Value"])
        self._events = JourneyTable("message_journey")
        self.addTab(framed(page), "Message")
        self.addTab(self._header, "Header")
        self.addTab(self._events, "Journey")
        session.redefined.connect(self._show_banner)
        session.messages_changed.connect(self._reload)
        self._present(None)

    def show_key(self, key: int | None) -> None:
        if key != self._key:
            self._key = key
            self._present(None if key is None else self._session.workspace.reader.message(key))

    def _reload(self) -> None:
        """Its header and its journey may have changed. Its body cannot have."""
        if self.message:
            headers = self._session.workspace.reader.headers([self.message.key])
            self._present(Message(**vars(headers[0]), body=self.message.body) if headers else None)

    def _present(self, message: Message | None) -> None:
        earlier, self.message = self.message, message
        self._session.message = message or self._session.message
        if not (
            message
            and earlier
            and (message.key, message.encoding) == (earlier.key, earlier.encoding)
        ):
            self._show_text()
        if message != earlier or message is None:
            self._header.show_rows(facts.header_rows(message) if message else [])
            self._summary.show_text(
                facts.summary(message) if message else "Choose a message to see it here."
            )
            self._show_encoding()
            self._show_banner()
        journey = self._session.workspace.reader.journey(message.message_id) if message else []
        if journey != self._journey:
            self._journey = journey
            self._events.show_journey(journey)
            self._session.traced.emit(journey)

    def _show_text(self) -> None:
        if message := self.message:
            lexer = FORMATS[message.format].lexer()
            self._text.show_tokens(lambda: lexer.get_tokens_unprocessed(message.text))
        else:
            self._text.show_tokens(tuple)

    def _show_banner(self) -> None:
        message, definitions = self.message, self._session.definitions
        self._banner.say(None)
        queue = definitions.by_name.get(message.queue) if message else None
        if message and message.error:
            headline, _, rest = message.error.partition(": ")
            aside = f"{headline}. Its path is marked on the canvas." if rest else ""
            self._banner.say(rest[:1].upper() + rest[1:] or headline, "bad", aside)
        elif message and message.state is State.QUEUED and isinstance(queue, Queue):
            verdict = definitions.verdict(queue, message.sending_facility)
            if verdict and verdict.passes:
                self._banner.say(f"Would pass: {verdict.text}.", "good")
            elif verdict and self._session.workspace.engine.hooks.handlers(queue.name, "verify"):
                self._banner.say(
                    f"Would be rejected, unless a hook accepts it. {verdict.text}", "warning"
                )
            elif verdict:
                self._banner.say(f"Would be rejected. {verdict.text}", "warning")

    def _show_encoding(self) -> None:
        message = self.message
        is_assumed = bool(message and message.encoding_assumed)
        note = (
            "The text is not UTF-8 and names no encoding, so Windows-1252 is assumed. Pick "
            "another below."
        )
        self._guess.say(note if is_assumed else None, "warning")
        # Plain ASCII reads the same in all of them.
        self._encoding.setVisible(
            bool(message and message.format != "binary" and not message.body.isascii())
        )
        if message:
            names = dict.fromkeys([*CHOICES, message.encoding])
            self._encoding.offer([(encoding_label(name), name) for name in names], message.encoding)

    def _change_encoding(self) -> None:
        if self.message:
            self._session.workspace.engine.set_encoding(self.message, self._encoding.value)
            self._session.catch_up()

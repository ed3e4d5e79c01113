"""The step in words, and the step in code."""

from collections.abc import Iterator, Sequence

from pygments.lexers.python import PythonLexer
from pygments.token import Comment
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextCursor, QTextOption
from PySide6.QtWidgets import QFrame, QTextEdit

from workbench.formats.tokens import Lexeme
from workbench.scenarios.exchange.steps import Run, Step
from workbench.ui.tester.outcomes import outcome_pill
from workbench.ui.tester.playback import Playback
from workbench.ui.theme import Theme
from workbench.ui.widgets.basics import column, label, named, row, styled
from workbench.ui.widgets.painting import Pill
from workbench.ui.widgets.remarks import PillLabel, Remark
from workbench.ui.widgets.token_view import TokenView

_EARLIER_CALLS = 3
_HOW_TO_BEGIN = "Press Step, or the right arrow. Each step is a real call on a scratch copy."


class Story(QFrame):
    def __init__(self, theme: Theme, playback: Playback) -> None:
        super().__init__()
        styled(self, role="card")
        self._playback = playback
        self.question = ""
        self._count = PillLabel(theme, "tester_position")
        self._headline = named(label(role="title", wrap=True), "tester_headline", "What happened")
        self._why = named(label(role="muted", wrap=True), "tester_why", "Why")
        self._ending = Remark(theme, "tester_outcome")
        words = column(self._headline, self._why, self._ending, spacing=3)
        self.line = row(self._count, words, margins=(14, 9, 12, 9), spacing=10)
        self.line.setStretchFactor(words, 1)
        self.setLayout(self.line)
        playback.changed.connect(self._follow)

    def _follow(self) -> None:
        playback = self._playback
        step, run = playback.step, playback.run
        self._count.show_pill(Pill(f"Step {playback.position} of {playback.length}", "accent"))
        self._headline.setText(step.telling.headline if step else self.question)
        self._why.setText(step.telling.why if step else _HOW_TO_BEGIN)
        self._ending.say(None)
        if run and playback.position == playback.length:
            self._ending.say(_ending(run), outcome_pill(run.outcome).tone)


def _ending(run: Run) -> str:
    fates = run.fates.items()
    said = [
        f"{'Outcome' if len(fates) == 1 else f'Request {number}'}: {fate.outcome}. {fate.why}"
        for number, fate in fates
    ]
    return " ".join(
        said + (["The run is cut short here: it would go on."] if run.was_cut_short else [])
    )


class CallView(QFrame):
    """The step's Python, after the party's last few calls; and what IBM MQ would call it."""

    def __init__(self, theme: Theme, playback: Playback) -> None:
        super().__init__()
        styled(self, role="well")
        self._theme = theme
        self._playback = playback
        self._code = TokenView(theme, "tester_code", "The call")
        self._code.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self._code.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._verb = named(label(role="heading"), "tester_verb", "Verb and reason code")
        self._verb.setContentsMargins(10, 0, 10, 6)
        self.setLayout(column(self._code, self._verb, margins=1, spacing=0))
        playback.changed.connect(self._follow)
        theme.changed.connect(self._follow)

    def _follow(self) -> None:
        step, run = self._playback.step, self._playback.run
        if not (step and run):
            self._code.show_tokens(lambda: [(0, Comment, "# No call has been made yet.")])
            self._code.setExtraSelections([])
            self._verb.clear()
            return
        own = [
            each
            for each in run.steps[: self._playback.position - 1]
            if step.party and each.party == step.party
        ]
        self._code.show_tokens(lambda: _listing(own[-_EARLIER_CALLS:], step))
        self._code.moveCursor(QTextCursor.MoveOperation.End)
        current = QTextEdit.ExtraSelection()
        current.cursor = self._code.textCursor()
        current.cursor.movePosition(
            QTextCursor.MoveOperation.StartOfBlock, QTextCursor.MoveMode.KeepAnchor
        )
        current.format.setBackground(self._theme.colour("accent_soft"))
        self._code.setExtraSelections([current])
        self._verb.setText(
            "No MQ call" if step.reason is None else f"{step.verb} · {step.reason.label}"
        )
        styled(
            self._verb, tone="neutral" if step.reason is None else "bad" if step.reason else "good"
        )


def _listing(earlier: Sequence[Step], step: Step) -> Iterator[Lexeme]:
    for each in earlier:
        yield 0, Comment, f"{each.code}\n"
    yield from PythonLexer().get_tokens_unprocessed(step.code)

"""Shows coloured text of any size, by laying out only as much as the user has scrolled to."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator

from PySide6.QtCore import Qt
from PySide6.QtGui import QTextBlockFormat, QTextCursor, QTextOption
from PySide6.QtWidgets import QTextEdit

from workbench.formats.tokens import Lexeme
from workbench.ui.theme import Theme
from workbench.ui.widgets.basics import named, styled
from workbench.ui.widgets.colouring import Folded, TokenFormats

_BATCH_TOKENS, _BATCH_CHARACTERS = 1_500, 12_000
# Qt takes time that grows with the square of a line's length.
_LONGEST_LINE = 2_000
_LOGGED_TOKENS = 3_000
_HANGING_INDENT = 28
_FOLD_FROM, _FOLD_KEEPS = 400, 48
_PIECES = re.compile(
    rf"(?P<end>\r\n?|\n)|(?P<base64>[A-Za-z0-9+/=]{{{_FOLD_FROM},}})|[^\r\n]{{1,{_FOLD_FROM}}}"
)
_CONTROL_PICTURES = {code: 0x2400 + code for code in range(32) if chr(code) != "\t"}


class TokenView(QTextEdit):
    def __init__(self, theme: Theme, name: str, spoken: str) -> None:
        super().__init__(readOnly=True, undoRedoEnabled=False, tabChangesFocus=True)
        styled(named(self, name, spoken), role="code", bare=True)
        self.setWordWrapMode(QTextOption.WrapMode.WrapAnywhere)
        self.setTextInteractionFlags(
            Qt.TextInteractionFlag.TextSelectableByMouse
            | Qt.TextInteractionFlag.TextSelectableByKeyboard
        )
        self._formats = TokenFormats(theme)
        self._source: Callable[[], Iterable[Lexeme]] = tuple
        self._remaining: Iterator[Lexeme] = iter(())
        self._positions: list[int] = []
        self._offsets: list[int] = []
        self.verticalScrollBar().valueChanged.connect(self._extend_if_near_the_end)
        theme.changed.connect(self._start_again)

    def show_tokens(self, source: Callable[[], Iterable[Lexeme]]) -> None:
        self._source = source
        self._start_again()

    def append_tokens(self, lexemes: Iterable[Lexeme]) -> None:
        """For a log. It keeps its latest part, and shows its end."""
        kept = [*self._source(), *lexemes][-_LOGGED_TOKENS:]
        self.show_tokens(lambda: kept)
        while self._extend():
            pass
        self.moveCursor(QTextCursor.MoveOperation.End)

    def offset_at(self, cursor: QTextCursor) -> int | None:
        """Where in the source text the token under a cursor starts."""
        index = bisect_right(self._positions, cursor.position()) - 1
        return self._offsets[index] if index >= 0 else None

    def _start_again(self) -> None:
        self._remaining = iter(())
        self._positions, self._offsets = [], []
        self.clear()
        # A line that wraps hangs in, so that each segment's start stands out.
        lines = QTextBlockFormat()
        lines.setLeftMargin(_HANGING_INDENT)
        lines.setTextIndent(-_HANGING_INDENT)
        lines.setBottomMargin(4)
        self.textCursor().setBlockFormat(lines)
        self._remaining = _fit_to_show(self._source())
        self._extend()
        self.moveCursor(QTextCursor.MoveOperation.Start)

    def _extend_if_near_the_end(self, value: int) -> None:
        bar = self.verticalScrollBar()
        if value >= bar.maximum() - bar.pageStep():
            self._extend()

    def _extend(self) -> bool:
        """False means that there was nothing more to show."""
        cursor = QTextCursor(self.document())
        cursor.movePosition(QTextCursor.MoveOperation.End)
        start = cursor.position()
        cursor.beginEditBlock()
        for count, (offset, token, text) in enumerate(self._remaining):
            self._positions.append(cursor.position())
            self._offsets.append(offset)
            cursor.insertText(text, self._formats[token])
            if count >= _BATCH_TOKENS or cursor.position() - start >= _BATCH_CHARACTERS:
                break
        cursor.endEditBlock()
        return cursor.position() > start


def _fit_to_show(lexemes: Iterable[Lexeme]) -> Iterator[Lexeme]:
    """Folds base64, breaks very long lines, and makes control characters visible."""
    line_length = 0
    for offset, token, value in lexemes:
        for piece in _PIECES.finditer(value):
            size = piece.end() - piece.start()
            if piece.lastgroup == "end" or line_length > _LONGEST_LINE:
                line_length = 0
                yield offset, token, "\n"
            if piece.lastgroup == "base64":
                line_length += _FOLD_FROM
                yield offset, token, value[piece.start() : piece.start() + _FOLD_KEEPS]
                yield offset, Folded, f" … {size - _FOLD_KEEPS:,} more characters "
            elif piece.lastgroup is None:
                line_length += size
                yield offset, token, piece[0].translate(_CONTROL_PICTURES)

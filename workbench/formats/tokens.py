"""The token types that the workbench's own lexers add to Pygments'."""

from pygments.token import Token, _TokenType

TokenType = _TokenType
Lexeme = tuple[int, TokenType, str]

Sender = Token.Name.Sender
"""The text that a message's sending facility was taken from."""

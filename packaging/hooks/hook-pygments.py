"""Overrides the hook that collects every lexer. The workbench imports the few that it uses."""

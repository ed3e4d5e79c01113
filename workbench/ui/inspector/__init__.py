"""The message inspector: a lazy table of a queue, and the chosen message in detail."""

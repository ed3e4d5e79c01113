"""From bytes to messages, fields and tokens."""

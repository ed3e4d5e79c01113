"""Frozen values and pure rules. Nothing here touches a file, a thread or the screen."""

"""The two ways in which a move can fail."""


class MessageFaultError(Exception):
    """The message is to blame, and trying again cannot help. It goes to the error queue."""


class ObstacleError(Exception):
    """The surroundings are to blame. The message stays queued, and the pump tries again."""

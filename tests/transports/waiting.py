import time


def eventually(condition, seconds=60):
    """The first true value of something that another thread or process brings about."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "It never came about."
        time.sleep(0.01)
    return value

"""A busy workbench. It says which units of work have been committed, until it is killed."""

import sys
from itertools import count

from workbench import QueueManager

UNIT_SIZE = 3


def work(path, life):
    with QueueManager.open(path) as qm, qm.running():
        app, undecided = qm.connect(), qm.connect()
        for part in range(UNIT_SIZE):
            undecided.put("IN", f"never-{life}/{part}", syncpoint=True)
        for number in count():
            unit = f"{life}.{number}"
            for part in range(UNIT_SIZE):
                app.put("IN", f"{unit}/{part}", syncpoint=True)
            app.commit()
            print(unit, flush=True)


if __name__ == "__main__":
    work(*sys.argv[1:])

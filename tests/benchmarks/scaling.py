"""Whether a deep queue, or many open units of work, slow the engine down."""

import random
import subprocess
import sys
from contextlib import closing

from tests.benchmarks.contenders import Workbench
from tests.benchmarks.data import compared, rates

_OPEN_UNITS = 1_000
# In another process, since closing a file here would drop SQLite's locks on it.
_READ = "import hashlib, sys; hashlib.file_digest(open(sys.argv[1], 'rb'), 'sha1')"


def getter_by_correlation_id(workbench, depth):
    """Gets and commits messages from all over the queue, each once."""
    app = workbench.qm.connect()
    wanted = iter(random.Random(1).sample(range(depth), depth // 10))
    return lambda: app.get("Q", correlation_id=str(next(wanted)))


def open_units(workbench):
    """Each holds a get from the front of the queue and a put to its tail."""
    for _ in range(_OPEN_UNITS):
        app = workbench.qm.connect()
        app.put("Q", app.get("Q", syncpoint=True).body, syncpoint=True)


def read_through(folder):
    """A system may have dropped the larger file from its cache, and not the smaller."""
    for path in folder.glob("*.qwb"):
        subprocess.run([sys.executable, "-c", _READ, path], check=True)


def run(data):
    folder, depths = data.new_folder(), (data.size, data.size // 10)

    def queue_of(name, depth):
        return closing(Workbench(folder / f"{name}.qwb", depth, correlated=True, history=0))

    with queue_of("deep", depths[0]) as deep, queue_of("usual", depths[1]) as usual:
        against = "{:,} deep against {:,}".format(*depths)
        getters = map(getter_by_correlation_id, (deep, usual), depths)
        read_through(folder)
        gets = rates(*getters, calls=min(500, depths[1] // 200))
        yield compared(f"Gets by correlation id, {against}", *gets)
        read_through(folder)
        yield compared(f"Cycles, {against}", *rates(deep.cycle, usual.cycle))
    with queue_of("busy", depths[1]) as busy, queue_of("quiet", depths[1]) as quiet:
        open_units(busy)
        what = f"Cycles with {_OPEN_UNITS:,} units of work open against none"
        yield compared(what, *rates(busy.cycle, quiet.cycle))

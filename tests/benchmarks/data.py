"""The messages that the benchmarks use, and their way of timing."""

import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from workbench import QueueManager

RARE_EVERY = 10_000


def message(number):
    """An observation report of 1 KiB."""
    facility = "RARE" if number % RARE_EVERY == 0 else f"WARD{number % 20}"
    text = (
        f"MSH|^~\\&|WARDBOOK|{facility}|LABDESK|DC|20310405101500||ORU^R01|N{number}|T|2.5\r"
        f"PID|1||{9_000_000 + number}^^^{facility}^MR||Quillfeather^Odalys||19840229|F\r"
        f"OBR|1||L{number}|24323-8^Metabolic panel^LN|||20310405100000\r"
    )
    for index in range(1, 11):
        text += (
            f"OBX|{index}|NM|2951-{index}^Analyte "
            f"{index}^LN||{130 + index}|mmol/L|135-145|N|||F|||20310405\r"
        )
    return f"{text}NTE|1||".ljust(1023, "x") + "\r"


@dataclass
class Data:
    folder: Path
    scratch: Path
    size: int

    def feed(self, count):
        path = self.folder / f"{count}.hl7"
        if not path.exists():
            with path.open("w", newline="") as file:
                file.writelines(map(message, range(1, count + 1)))
        return path

    def import_into(self, path, count):
        """Runs the `put` command in a new process, and gives its peak memory in MB."""
        with QueueManager.open(path) as qm:
            qm.define_queue("BIG")
        code = "from workbench.__main__ import main; assert main() == 0"
        return peak_megabytes(code, "put", path, "BIG", self.feed(count))

    def new_folder(self):
        return Path(tempfile.mkdtemp(dir=self.scratch))

    @property
    def large_workspace(self):
        path = self.folder / f"{self.size}.qwb"
        if not path.exists():
            self.import_into(path, self.size)
        return path


def medians(*contenders, rounds=5):
    """Seconds for each. They take turns, so that they share whatever else the machine does."""
    times = [[] for _ in contenders]
    for _ in range(rounds):
        for own, contender in zip(times, contenders, strict=True):
            start = time.perf_counter()
            contender()
            own.append(time.perf_counter() - start)
    return [median(own) for own in times]


def rates(*contenders, calls=500, rounds=15):
    """Calls a second for each. A turn is long enough to include SQLite's checkpoints."""

    def repeated(contender):
        return lambda: [contender() for _ in range(calls)]

    return [calls / seconds for seconds in medians(*map(repeated, contenders), rounds=rounds)]


def compared(what, rate, base):
    return f"{what}: {rate / base:.2f} ({rate:,.0f} to {base:,.0f} a second)"


def peak_megabytes(code, *arguments):
    """Of a new Python process. It would inherit this one's peak, so a small one stands between."""
    between = (
        "import resource, subprocess, sys; subprocess.check_call(sys.argv[1:]);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-c", between, sys.executable, "-c", code, *map(str, arguments)]
    peak = int(subprocess.check_output(command).split()[-1])
    return peak * (1 if sys.platform == "darwin" else 1024) / 1e6


def print_all(benchmark, data):
    for line in benchmark(data):
        print(line, flush=True)

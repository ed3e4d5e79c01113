"""Kills a busy workbench at random moments, then checks what its workspace holds."""

import random
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing

from tests.soak import worker
from workbench import QueueManager


def soak(path, kills, seed):
    """Returns how many units of work were acknowledged."""
    with QueueManager.open(path) as qm:
        qm.define_queue("IN", history=0)
        qm.define_queue("OUT")
        qm.link("IN", "OUT")
    chance, acknowledged = random.Random(seed), []
    for life in range(kills):
        command = [sys.executable, worker.__file__, path, str(life)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            first = process.stdout.readline()
            assert first, "The workbench did not recover."
            time.sleep(chance.uniform(0, 0.15))
            process.kill()
            *whole_lines, _ = (first + process.stdout.read()).split("\n")
        acknowledged += whole_lines
    check(path, acknowledged)
    return len(acknowledged)


def check(path, acknowledged):
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    with QueueManager.open(path) as qm:
        stored = Counter(each.text for queue in ("IN", "OUT") for each in qm.messages(queue))
    units = Counter(text.partition("/")[0] for text in stored)
    assert set(stored.values()) == {1}, "A message is doubled."
    assert set(acknowledged) <= set(units), "A commit is lost."
    assert set(units.values()) == {worker.UNIT_SIZE}, "Only part of a unit of work is there."
    assert not any(unit.startswith("never") for unit in units), "Uncommitted work is there."

"""The pump, which shares a commit among many moves, against single cycles."""

import time
from contextlib import closing
from statistics import median

from tests.benchmarks.contenders import Workbench
from tests.benchmarks.data import rates
from workbench import SetWatermark, VerifyWatermark


def moves_a_second(qm, expected):
    start = time.perf_counter()
    assert qm.run_until_idle() == expected
    return expected / (time.perf_counter() - start)


def pump_rates(path, size):
    """On to the verifying queue, and then out of it, which is when it verifies."""
    with closing(Workbench(path, size, watermark=SetWatermark("C21145D0"))) as source:
        qm = source.qm
        qm.define_queue("OUT", watermark=VerifyWatermark(["+C21145D0"]))
        qm.define_device("destination", "End")
        qm.link("Q", "OUT")
        onward = moves_a_second(qm, size)
        qm.link("OUT", "End")
        verified = moves_a_second(qm, size)
        assert qm.count("OUT", state="processed") == size
    path.unlink()
    return onward, verified


def run(data):
    size, folder, rounds = data.size // 10, data.new_folder(), []
    with closing(Workbench(folder / "single.qwb", size, history=0)) as single:
        for _ in range(3):
            rounds.append((*pump_rates(folder / "pump.qwb", size), *rates(single.cycle, rounds=5)))
    onward, verified, cycles = map(median, zip(*rounds, strict=True))
    for what, rate in (("to a verifying queue", onward), ("out of it, verified", verified)):
        yield (
            f"Pumping {size:,} {what}: {rate / cycles:.1f} times the cycle rate "
            f"({rate:,.0f} to {cycles:,.0f} a second)"
        )

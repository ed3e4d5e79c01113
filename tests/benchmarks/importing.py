"""Importing HL7, stored and indexed, against python-hl7 merely parsing it."""

from itertools import count

import hl7

from tests.benchmarks.data import medians, message

_PARSED_SHARE = 10


def run(data):
    size, numbers, peaks = data.size // 10, count(), []
    data.feed(size)
    # python-hl7 takes a message at a time, so a tenth of them gives its rate.
    texts = list(map(message, range(size // _PARSED_SHARE)))

    def parse():
        for text in texts:
            hl7.parse(text)

    def store():
        path = data.scratch / f"import{next(numbers)}.qwb"
        peaks.append(data.import_into(path, size))
        path.unlink()

    ours, theirs = medians(store, parse, rounds=3)
    theirs *= _PARSED_SHARE
    yield (
        f"Import of {size:,}: {theirs / ours:.1f} times python-hl7's parsing ({size / ours:,.0f} "
        f"against {size / theirs:,.0f} a second)"
    )
    large = data.folder / f"{data.size}.qwb"
    large.unlink(missing_ok=True)
    peak = data.import_into(large, data.size)
    yield (
        f"Peak memory: {max(peaks):.0f} MB, and {peak / max(peaks):.2f} times that for "
        f"{data.size:,}"
    )

"""The inspector's queries on a large queue, against plain SQLite scans of the same file."""

import sqlite3
from contextlib import closing
from functools import partial

from tests.benchmarks.data import medians
from workbench.model.filters import MessageFilter
from workbench.model.message import State
from workbench.store.reader import Reader

_HEADER_SCAN = """
    SELECT {} FROM header NOT INDEXED
    WHERE state = 'queued' AND facility_id IN (SELECT id FROM facility WHERE name LIKE ?) {}
"""


def run(data):
    path = data.large_workspace
    with closing(Reader(path)) as reader, closing(sqlite3.connect(path)) as bare:

        def first_page(pattern):
            wanted = MessageFilter("BIG", State.QUEUED, pattern)
            [keys] = reader.search(wanted, 200)
            return [each.key for each in reader.headers(keys[:64])], reader.count(wanted)

        def header_scan(pattern):
            like = [pattern.replace("*", "%")]
            keys = [
                key
                for (key,) in bare.execute(_HEADER_SCAN.format("key", "ORDER BY position"), like)
            ]
            return keys[:64], len(keys)

        for pattern in ("rare", "WARD7", "ward1*"):
            assert first_page(pattern) == header_scan(pattern)
            ours, theirs = medians(partial(first_page, pattern), partial(header_scan, pattern))
            yield (
                f"Facility {pattern} ({first_page(pattern)[1]:,} of {data.size:,}), first page "
                "and count: "
                f"{theirs / ours:.0f} times as fast as a scan ({ours * 1e3:.1f} against "
                f"{theirs * 1e3:.0f} ms)"
            )

        needle = str(9_000_000 + data.size // 2)

        def search(facility=None):
            return reader.count(MessageFilter("BIG", State.QUEUED, facility, needle))

        def body_scan():
            return bare.execute(
                "SELECT count(*) FROM body WHERE CAST(data AS TEXT) LIKE ?", [f"%{needle}%"]
            ).fetchone()[0]

        assert search() == body_scan() == 1
        ours, theirs, narrowed = medians(search, body_scan, partial(search, "RARE"))
        yield (
            f"Body search: {ours / theirs:.2f} times a bare scan's time ({ours:.2f} against "
            f"{theirs:.2f} s)"
        )
        yield f"Body search within a rare facility: {ours / narrowed:,.0f} times as fast as without"

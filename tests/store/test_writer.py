import sqlite3
from contextlib import closing

from tests.samples import bodies, refused


def row_counts(path):
    with closing(sqlite3.connect(path)) as database:
        tables = ("header", "body", "journey")
        return [database.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in tables]


def test_history_keeps_the_last_messages_and_counts_them_all(qm):
    qm.alter("Q", history=3)
    app = qm.connect()
    for number in range(5):
        app.put("Q", str(number))
        app.get("Q")
    assert (bodies(qm.messages("Q", state="processed")), qm.count("Q", state="processed")) == (
        ["2", "3", "4"],
        5,
    )
    qm.alter("Q", history=1)
    assert bodies(qm.messages("Q", state="processed")) == ["4"]


def test_a_body_and_a_journey_go_with_the_last_copy(qm, path):
    qm.alter("Q", history=0)
    qm.define_queue("IN", history=0)
    qm.link("IN", "Q")
    app = qm.connect()
    message = app.put("IN", "shared")
    qm.run_until_idle()
    assert [str(event) for event in qm.journey(message)] == [
        "Put on IN",
        "Got from IN",
        "Put on Q: from IN",
    ]
    assert app.get("Q").text == "shared"
    assert row_counts(path) == [0, 0, 0]


def test_a_commit_that_the_disk_refuses_is_backed_out_in_memory_too(qm):
    app = qm.connect()
    app.put("Q", "safe")
    database = qm._engine._store._database
    database.execute_sql("PRAGMA max_page_count = 1").fetchall()
    app.get("Q", syncpoint=True)
    app.put("Q", bytes(500_000), syncpoint=True, sending_facility="NEW")
    with refused(2003, "the disk is full"):
        app.commit()
    assert (qm.depth("Q"), bodies(app.browse("Q"))) == (1, ["safe"])
    database.execute_sql("PRAGMA max_page_count = 100000").fetchall()
    app.put("Q", "later", sending_facility="NEW")
    assert bodies(qm.messages("Q", facility="NEW")) == ["later"]

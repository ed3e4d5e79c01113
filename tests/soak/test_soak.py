import pytest

from tests.soak.killing import check, soak


def test_no_commit_is_lost_or_doubled_by_a_kill(path):
    assert soak(path, kills=8, seed=1) >= 8
    with pytest.raises(AssertionError, match="A commit is lost"):
        check(path, ["one that was never made"])

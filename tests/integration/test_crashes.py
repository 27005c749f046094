"""The short version of python -m benchmarks.crashes."""

from benchmarks.crashes.publishing import ACCEPTED
from benchmarks.crashes.trial import run_trial


def test_no_kill_breaks_a_promise(tmp_path):
    """A thread at Mastodon, and a post at Facebook, which takes no key against doubles."""
    tally = run_trial(tmp_path, kills=8, seed=0, say=print)
    assert tally[ACCEPTED] == tally["publishing: kills with work under way"] == 2

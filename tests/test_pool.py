from concurrent.futures import CancelledError
from contextlib import closing
from types import SimpleNamespace

import pytest

from photoplay.connectors.file_kinds import UnreadableFile
from photoplay.service.analysing import pool, worker


def test_windows_gets_no_more_workers_than_it_can_wait_for(monkeypatch):
    monkeypatch.setattr(pool, "sys", SimpleNamespace(platform="win32"))
    assert pool.worker_count(128, 2**40) == 61


def test_abandoned_work_ends_at_once_and_blames_no_file():
    with closing(pool.Workers(eval, {}, 1)) as workers, pytest.raises(CancelledError):
        next(workers.run([pool.Job("sum(range(10**15))", {})], meanwhile=workers.abandon))


def test_a_fault_in_the_analysis_costs_its_picture_alone(monkeypatch):
    monkeypatch.setattr(worker, "_analyser", lambda *_, **__: lambda data: 1 / 0)
    with pytest.raises(UnreadableFile, match="ZeroDivisionError"):
        worker.analyse(worker.Received(content=b"picture"), worker.digest_of(b"picture"), None)

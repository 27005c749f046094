import shutil
import signal
from contextlib import closing
from dataclasses import dataclass

import pytest

from photoplay.connectors.listing import list_sources
from photoplay.service.analysing import pool
from photoplay.service.analysing.batch import analyse_files
from photoplay.service.analysing.worker import analyse, digest_of


def analysed(files, home, models, stop_after=None):
    """How many pictures went to a worker."""
    steps = []

    def progress(*step):
        steps.append(step)
        if len(steps) == stop_after:
            raise KeyboardInterrupt

    assert len(analyse_files(files, home, models, progress).photos) == len(files)
    return len(steps)


def test_an_interrupted_run_resumes_and_a_content_is_analysed_once(staged, model_files, tmp_path):
    files = list_sources([staged]).pictures
    with pytest.raises(KeyboardInterrupt):
        analysed(files, tmp_path, model_files, stop_after=5)
    assert analysed(files, tmp_path, model_files) == len(files) - 5

    moved = shutil.copytree(staged, tmp_path / "moved")
    assert analysed(list_sources([moved]).pictures, tmp_path, model_files) == 0
    (moved / "cat.jpg").write_bytes((moved / "cat.jpg").read_bytes() + b"\0")
    assert analysed(list_sources([moved]).pictures, tmp_path, model_files) == 1
    assert (tmp_path / "features.db").stat().st_mode & 0o077 == 0


def test_other_models_do_not_reuse_features(staged, model_files, tmp_path, monkeypatch):
    files = list_sources([staged / "cat.jpg"]).pictures
    assert analysed(files, tmp_path, model_files) == 1
    monkeypatch.setattr("photoplay.analysis.models.files.FEATURES_VERSION", -1)
    assert analysed(files, tmp_path, model_files) == 1


@dataclass
class Deadly:
    """Kills the worker that unpacks it, as a crashing decoder would."""

    def __reduce__(self):
        return signal.raise_signal, (signal.SIGKILL,)


def test_a_crash_costs_one_file(staged, model_files):
    jobs = [pool.Job(file, digest_of(file.read())) for file in list_sources([staged]).pictures[:2]]
    with closing(pool.Workers(analyse, model_files, 2)) as workers:
        ran = workers.run([jobs[0], pool.Job(Deadly(), "deadly"), jobs[1]])
        outcomes = {job.digest: outcome for job, outcome in ran}
    assert "crashed" in str(outcomes.pop("deadly"))
    assert [type(outcomes[job.digest]) for job in jobs] == [bytes, bytes]


@pytest.mark.parametrize(("cores", "gigabytes", "workers"), [(2, 24, 2), (64, 2, 4), (8, 0.3, 1)])
def test_no_more_workers_than_the_memory_holds(cores, gigabytes, workers):
    assert pool.worker_count(cores, int(gigabytes * 2**30)) == workers

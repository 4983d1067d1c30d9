"""The same letters wherever they are written."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from distributed import LocalCluster

from audit.letters import batch, write_letters
from audit.letters.spreading import as_finished
from tests.letters.test_batch import files


@pytest.fixture(scope="module")
def serial(saved, holdout, tmp_path_factory, pango):
    done = write_letters(saved, holdout[:36], tmp_path_factory.mktemp("serial"), jobs=1)
    assert done.written == 36
    return files(done.folder)


def test_processes_write_the_same_letters(saved, holdout, serial, tmp_path, monkeypatch):
    monkeypatch.setattr(batch, "WORTH_A_PROCESS", 1)
    assert files(write_letters(saved, holdout[:36], tmp_path, jobs=2).folder) == serial


def test_a_cluster_writes_the_same_letters_even_if_a_worker_is_killed(saved, holdout, serial, tmp_path):
    with LocalCluster(
        n_workers=2, threads_per_worker=2, dashboard_address="127.0.0.1:0", host="127.0.0.1"
    ) as local:
        options = {"scheduler": local.scheduler_address, "jobs": 12}
        assert files(write_letters(saved, holdout[:36], tmp_path / "calm", **options).folder) == serial
        killed = []

        def kill_the_busiest(done, total):
            if done == 1:
                busiest = max(local.scheduler.workers.values(), key=lambda worker: len(worker.processing))
                killed.append(len(busiest.processing))
                os.kill(local.workers[busiest.name].pid, signal.SIGKILL)

        done = write_letters(saved, holdout[:36], tmp_path / "killed", progress=kill_the_busiest, **options)
    assert killed[0] > 0, "the worker had no work to lose"
    assert files(done.folder) == serial


def test_only_a_few_tasks_exist_at_a_time():
    made = []

    def tasks():
        for number in range(50):
            made.append(number)
            yield lambda number=number: number

    with ThreadPoolExecutor(2) as pool:
        answers = []
        for answer in as_finished(pool, tasks(), in_flight=3):
            assert len(made) - len(answers) <= 3
            answers.append(answer)
    assert sorted(answers) == list(range(50))

"""Mining with real processes, which get killed."""

import subprocess
import sys
import time
from contextlib import ExitStack

import pandas as pd
import psutil
import pytest
from inputs import made_up, write_table

import adverb_mining
from adverb_mining import InputError
from adverb_mining.mining import mentions


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_killed_run_leaves_no_worker_and_the_next_resumes(tmp_path):
    table = write_table(tmp_path / "t.csv", made_up(30_000))
    out = tmp_path / "out/m.parquet"
    run = psutil.Popen([sys.executable, "-m", "adverb_mining", "mine", table, "--out", out, "--workers", "2"])
    wait_for(lambda: len(list(out.parent.glob(".*.shards/*"))) >= 2)
    workers = run.children(recursive=True)
    run.kill()
    run.wait()
    assert workers
    assert not out.exists()
    wait_for(lambda: all(map(is_gone, workers)), seconds=30)
    result = adverb_mining.mine(table, out, workers=1)
    assert result.rows == 30_000
    assert result.corpora["t"]["resumed_captions"] > 0
    assert [path.name for path in out.parent.iterdir()] == ["m.parquet"]


# The parent's id stays as it was, as on Windows.
WORKERS_WITH_A_FIXED_PARENT_ID = """
import os, time
from adverb_mining.io.executors import Workers

def hang():
    parent = os.getppid()
    os.getppid = lambda: parent
    os.write(1, b"busy\\n")
    time.sleep(600)

with Workers(2) as workers:
    workers.start(hang)
    time.sleep(600)
"""


def test_busy_workers_end_with_their_parent_though_its_id_never_changes():
    with psutil.Popen([sys.executable, "-c", WORKERS_WITH_A_FIXED_PARENT_ID], stdout=subprocess.PIPE) as run:
        assert [run.stdout.readline() for _ in range(2)] == [b"busy\n"] * 2
        workers = run.children(recursive=True)
        run.kill()
    assert len(workers) >= 2
    wait_for(lambda: all(map(is_gone, workers)), seconds=30)


def test_a_dask_cluster_gives_the_same_file_though_a_worker_dies(tmp_path, monkeypatch):
    from distributed import Client

    monkeypatch.setattr(mentions, "SHARD_BYTES", 2000)
    table = write_table(tmp_path / "t.csv", made_up(3000))
    contact = tmp_path / "scheduler.json"
    with ExitStack() as stack:

        def start(*arguments):
            common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            process = subprocess.Popen([sys.executable, "-m", "dask", *arguments, *common, "--scheduler-file", contact])
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", "0")
        workers = [start("worker", "--nthreads", "1", "--no-nanny", "--local-directory", tmp_path) for _ in range(2)]
        client = stack.enter_context(Client(scheduler_file=str(contact), timeout=120, set_as_default=False))
        client.wait_for_workers(2, timeout=120)

        def kill_one(task, done, total):
            if task.startswith("Parsing"):
                workers[0].kill()

        remote = adverb_mining.mine(
            table, tmp_path / "remote.parquet", scheduler=client.scheduler.address, progress=kill_one
        )
        assert workers[0].wait() < 0
        assert all(client.run(lambda: "adverb_mining.mining.shards" in sys.modules).values())
    local = adverb_mining.mine(table, tmp_path / "local.parquet", workers=1)
    assert len(pd.read_parquet(remote.path)) == 3000
    assert remote.path.read_bytes() == local.path.read_bytes()


def test_the_bundled_parser_needs_neither_spacy_nor_torch_to_be_imported():
    script = "import sys, adverb_mining; adverb_mining.explain('He runs fast'); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "adverb_mining.mining.pipeline" in modules
    assert {"spacy", "thinc", "torch"}.isdisjoint(modules)


def test_a_bad_scheduler_address_is_named(tmp_path):
    with pytest.raises(InputError, match="no Dask scheduler answers"):
        adverb_mining.mine("sample", tmp_path / "m.parquet", scheduler="nonsense://127.0.0.1:1")

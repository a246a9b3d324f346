"""Every offline command that writes, run for real: killed midway, on a full disk, twice at once, and aimed badly.

Training, extraction and the downloads resume after a kill, and are tested with their own packages.
"""

import itertools
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner
from inputs import contents, made_up, write_table

from adverb_mining.cli import main

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs a limit on file size")

WRITERS = {
    "build": ("build captions.csv", "result"),
    "mine": ("mine captions.csv", "result.parquet"),
    "split": ("split dataset/annotations/msr-vtt.parquet", "result"),
    "export": ("export dataset", "result"),
    "compare": ("compare dataset/annotations/msr-vtt.parquet fewer.parquet", "result.csv"),
    "clean": ("clean dataset/splits/vatex-seen", "result"),
    "clusters copy": ("clusters copy", "result"),
    "audit sample": ("audit sample dataset --count 50", "result"),
    "audit consensus": ("audit consensus votes.csv", "result.csv"),
}
# A write past the limit fails as on a full disk or, with the signal's default action, kills the process there.
LIMITED = """
import resource, signal, sys
from adverb_mining.__main__ import run
sys.dont_write_bytecode = True
signal.signal(signal.SIGXFSZ, signal.{action})
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
run()
"""


@pytest.fixture(params=WRITERS)
def writer(request, tmp_path, monkeypatch, sample_dataset):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(sample_dataset, "dataset")
    pd.read_parquet("dataset/annotations/msr-vtt.parquet").head(50).to_parquet("fewer.parquet")
    write_table(tmp_path / "captions.csv", made_up(200))
    votes = []
    for item, voter in itertools.product(range(300), range(3)):
        votes.append((item, voter, item % 2 == 0 or item % 7 == voter))
    write_table(tmp_path / "votes.csv", votes, ("item", "voter", "vote"))
    command, out = WRITERS[request.param]
    return command.split(), out


def start(arguments, action=None):
    program = ["-c", LIMITED.format(action=action)] if action else ["-m", "adverb_mining"]
    return subprocess.Popen(
        [sys.executable, *program, *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )


def visible(folder):
    return {name: content for name, content in contents(folder).items() if "/." not in f"/{name}"}


def test_a_kill_or_a_full_disk_leaves_no_part_of_a_result_and_two_runs_leave_one(writer, tmp_path):
    command, out = writer
    arguments = [*command, "--out", out]
    before = visible(tmp_path)

    killed = start(arguments, "SIG_DFL")
    killed.communicate()
    assert killed.returncode == -signal.SIGXFSZ

    starved = start(arguments, "SIG_IGN")
    _, errors = starved.communicate()
    assert len(errors.splitlines()) == 1
    assert starved.returncode == 1
    left = visible(tmp_path)

    for run in [start(arguments), start(arguments)]:
        _, errors = run.communicate()
        assert errors == ""
        assert run.returncode == 0
    after = visible(tmp_path)

    assert before.items() <= left.items() <= after.items()
    assert left == before or command[0] == "clusters"  # whose tables are each whole by themselves
    assert len(after) > len(before)
    assert not [name for name in contents(tmp_path) if name.endswith((".part", ".lock"))]


def test_out_aimed_at_other_files_harms_none(writer, tmp_path):
    command, out = writer
    for name in ("README.md", "report.html", "verbs.toml", "notes.csv", "notes.parquet", "annotations/mine.parquet"):
        path = tmp_path / "unrelated" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("the user's")
    inputs = [word for word in command if (tmp_path / word).exists()]
    before = visible(tmp_path)
    suffix = Path(out).suffix or ".csv"
    for target in (*inputs, "unrelated", f"unrelated/notes{suffix}"):
        result = CliRunner().invoke(main, [*command, "--out", target], catch_exceptions=False)
        assert result.exit_code == 0 or len(result.stderr.splitlines()) == 1
        assert before.items() <= visible(tmp_path).items(), target

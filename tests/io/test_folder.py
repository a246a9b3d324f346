import errno
import itertools
import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from inputs import contents, made_up, write_table

import adverb_mining
from adverb_mining import InputError, OutputError, resources
from adverb_mining.io.output_folder import read_manifest, updating

OLD = {"a/one": "old", "b/gone": "old"}
NEW = {"a/one": "new", "c/added": "new"}


def write(folder, files):
    with updating(folder, "test") as update:
        for name, text in files.items():
            update.stage(name).write_text(text)
        update.publish({})


@pytest.fixture
def folder(tmp_path):
    write(tmp_path / "out", OLD)
    (tmp_path / "out/b/notes.txt").write_text("the user's")
    return tmp_path / "out"


def test_an_update_replaces_our_files_and_no_others(folder):
    write(folder, NEW)
    assert contents(folder).keys() == {"a/one", "c/added", "b/notes.txt", "manifest.json"}
    assert (folder / "a/one").read_text() == "new"


RENAMES = range(7)


@pytest.mark.parametrize("failing", RENAMES)
def test_a_failure_at_any_rename_changes_nothing(folder, monkeypatch, failing):
    before = contents(folder)
    calls = itertools.count()
    replace = Path.replace

    def unreliable(source, target):
        if next(calls) == failing:
            raise OSError(errno.ENOSPC, "No space left on device")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", unreliable)
    with pytest.raises(OSError, match="No space"):
        write(folder, NEW)
    assert contents(folder) == before


@pytest.mark.parametrize("fatal", RENAMES)
def test_a_kill_at_any_rename_never_passes_for_a_whole_result(folder, monkeypatch, tmp_path, fatal):
    before = contents(folder)
    calls = itertools.count()
    replace = Path.replace

    def snapshot(source, target):
        if next(calls) == fatal:
            shutil.copytree(folder, tmp_path / "killed")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", snapshot)
    write(folder, NEW)
    left = contents(tmp_path / "killed")
    assert left == before or "manifest.json" not in left
    assert read_manifest(tmp_path / "killed")
    assert contents(tmp_path / "killed") == before


@pytest.mark.parametrize(
    ("name", "message"),
    [("a/one", "has changed"), ("c/added", "not written by"), ("manifest.json", "not the manifest")],
)
def test_a_file_that_is_not_as_we_wrote_it_is_never_replaced(folder, name, message):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_text("the user's")
    before = contents(folder)
    with pytest.raises(OutputError, match=message):
        write(folder, NEW)
    assert contents(folder) == before


def test_an_edited_file_is_not_deleted(folder):
    (folder / "b/gone").write_text("edited")
    write(folder, NEW)
    assert (folder / "b/gone").read_text() == "edited"


@pytest.mark.parametrize(
    ("change", "message"), [({"format_version": 99}, "later version"), ({"files": {"../x": ""}}, "outside")]
)
def test_a_manifest_that_cannot_be_followed_is_refused(folder, change, message):
    (folder / "manifest.json").write_text(json.dumps(read_manifest(folder) | change))
    with pytest.raises(InputError, match=message):
        write(folder, NEW)


def test_updates_at_once_take_turns(folder):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda text: write(folder, dict.fromkeys("xyz", text)), "abcdefgh"))
    assert len({(folder / name).read_text() for name in "xyz"}) == 1


def test_rebuilding_one_corpus_keeps_the_others(tmp_path, sample_dataset):
    folder = shutil.copytree(sample_dataset, tmp_path / "out")
    adverb_mining.build(resources.SAMPLE / "msr-vtt", folder, recipe="paper")
    before = contents(sample_dataset)
    after = contents(folder)
    others = [name for name in before if "/" in name and "msr-vtt" not in name and "pooled" not in name]
    assert all(after[name] == before[name] for name in others)
    assert not (folder / "splits/vatex-to-msr-vtt").exists()  # it would mix two recipes
    adverb_mining.build(resources.SAMPLE / "msr-vtt", folder)
    assert {name for name, content in contents(folder).items() if content != before[name]} <= {
        "manifest.json",
        "report.html",
    }


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on file size")
def test_a_full_disk_is_one_line_and_loses_nothing(tmp_path, sample_dataset):
    import resource

    folder = shutil.copytree(sample_dataset, tmp_path / "out")
    command = [
        sys.executable,
        "-m",
        "adverb_mining",
        "build",
        write_table(tmp_path / "t.csv", made_up(300)),
        "--out",
        folder,
    ]
    run = subprocess.run(
        command,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000)),
    )
    assert run.returncode == 1
    assert len(run.stderr.splitlines()) == 1
    assert contents(folder) == contents(sample_dataset)

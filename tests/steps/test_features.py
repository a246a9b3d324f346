import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from filming import drifting, film

import adverb_mining
from adverb_mining.errors import AdverbMiningError, InputError, OutputError
from adverb_mining.video import scheduling
from adverb_mining.video.store import is_store, open_store


def extract(clips, out, **options):
    return adverb_mining.features(clips, out, **{"streams": "motion", "views": "all"} | options)


def same(expected, store):
    if store.clip_ids != expected.clip_ids:
        return False
    return all(np.array_equal(store.vectors(view), expected.vectors(view)) for view in expected.views)


def finished_clips(out):
    return list(out.glob(".adverb-mining/pieces/*"))


def run_python(code, *arguments):
    return subprocess.run([sys.executable, "-c", code, *map(str, arguments)], capture_output=True, text=True)


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips")
    for number in range(6):
        film(folder / f"clip{number}.mp4", drifting(0.05 * number, 0, size=(48, 48)), 1 + number % 2, rate=12)
    return folder


@pytest.fixture(scope="module")
def expected(originals, tmp_path_factory):
    return extract(originals, tmp_path_factory.mktemp("expected")).store


@pytest.fixture
def clips(originals, tmp_path):
    return shutil.copytree(originals, tmp_path / "clips", copy_function=shutil.copy)


def test_the_command_reports_a_broken_clip_and_takes_it_once_mended(cli, clips, expected, tmp_path):
    whole = (clips / "clip2.mp4").read_bytes()
    (clips / "clip2.mp4").write_bytes(whole[:500])
    command = "features", clips, "--out", tmp_path / "store", "--streams", "motion", "--views", "fast, weak,strong"
    printed = cli(*command)
    assert f"Skipped {clips / 'clip2.mp4'}: cannot be decoded" in printed and "5 extracted, 1 skipped" in printed
    (clips / "clip2.mp4").write_bytes(whole)
    assert "1 extracted, 5 already done" in cli(*command)
    assert same(expected, open_store(tmp_path / "store"))


def test_only_changed_clips_are_done_again_and_deleted_ones_stay(clips, expected, tmp_path):
    extract(clips, tmp_path / "store")
    written = (tmp_path / "store" / "plain.npy").stat().st_ino
    (clips / "clip1.mp4").touch()
    assert extract(clips, tmp_path / "store").resumed == 6
    assert (tmp_path / "store" / "plain.npy").stat().st_ino == written
    (clips / "clip5.mp4").replace(clips / "clip0.mp4")
    result = extract(clips, tmp_path / "store")
    assert (result.added, result.resumed, result.store.clip_ids) == (1, 4, expected.clip_ids)
    assert np.array_equal(result.store.clip("clip0"), expected.clip("clip5"))
    assert "clip5" not in extract(clips, tmp_path / "store", replace=True).store


def test_other_settings_never_mix_with_or_discard_a_store(clips, expected, tmp_path):
    extract(clips, tmp_path / "store")
    with pytest.raises(OutputError, match=r"seed: 0, not 1\).*`replace=True`"):
        extract(clips, tmp_path / "store", seed=1)
    assert same(expected, open_store(tmp_path / "store"))
    reseeded = extract(clips, tmp_path / "store", seed=1, replace=True).store
    assert np.array_equal(reseeded.vectors(), expected.vectors())
    assert not np.array_equal(reseeded.vectors("strong"), expected.vectors("strong"))
    assert extract(clips, tmp_path / "store", views=[], replace=True).store.views == ["plain"]
    assert not (tmp_path / "store" / "strong.npy").exists()


KILLED = """
import os, signal, sys, adverb_mining
def progress(task, done, total):
    if (task, done) == (sys.argv[3], 4):
        assert "torch" not in sys.modules
        os.kill(os.getpid(), signal.SIGKILL)
adverb_mining.features(sys.argv[1], sys.argv[2], streams="motion", views="all", progress=progress)
"""


@pytest.mark.parametrize(("task", "resumed"), [("Extracting", 3), ("Storing", 5)])
def test_a_killed_run_resumes_to_the_same_store(clips, expected, tmp_path, task, resumed):
    out = tmp_path / "store"
    assert run_python(KILLED, clips, out, task).returncode == -signal.SIGKILL
    assert not is_store(out)
    saved = finished_clips(out)[0]
    saved.write_bytes(saved.read_bytes()[:-30])
    result = extract(clips, out)
    assert result.resumed == resumed and same(expected, result.store)
    assert not finished_clips(out)


def test_a_full_disk_loses_nothing(clips, expected, tmp_path):
    out = tmp_path / "store"
    (clips / "clip5.mp4").rename(tmp_path / "later.mp4")
    extract(clips, out)
    (tmp_path / "later.mp4").rename(clips / "clip5.mp4")
    code = """
import resource, adverb_mining.__main__
resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))
adverb_mining.__main__.run()"""
    failed = run_python(code, "features", clips, "--out", out, "--streams", "motion", "--views", "all")
    assert (failed.returncode, failed.stderr) == (1, "Error: File too large.\n")
    assert len(open_store(out)) == 5
    assert same(expected, extract(clips, out).store)


def test_two_runs_at_once_do_the_work_once(clips, expected, tmp_path):
    with ThreadPoolExecutor() as threads:
        results = list(threads.map(extract, [clips] * 2, [tmp_path / "store"] * 2))
    assert sorted(result.added for result in results) == [0, 6]
    assert all(same(expected, result.store) for result in results)


def test_other_files_in_the_folder_are_safe(clips, expected, tmp_path):
    assert same(expected, extract(clips, clips).store) and len(list(clips.glob("*.mp4"))) == 6
    for name in ("index.json", "manifest.json"):
        (tmp_path / name).write_text("mine")
        with pytest.raises(OutputError, match=name):
            extract(clips, tmp_path)
        assert (tmp_path / name).read_text() == "mine" and not finished_clips(tmp_path)


def test_workers_give_the_same_store(clips, expected, tmp_path, monkeypatch):
    monkeypatch.setattr(scheduling, "_BYTES_A_TASK", 1)
    monkeypatch.setattr("adverb_mining.video.extraction.extract", None)  # so no clip can be done in this process
    assert same(expected, extract(clips, tmp_path / "store", workers=2).store)


def test_a_dask_cluster_gives_the_same_store_without_seeing_the_files(clips, expected, tmp_path, monkeypatch):
    from distributed import LocalCluster

    from adverb_mining.video import decoding

    given = []
    read_frames = decoding.read_frames

    def noting_the_type(video):
        given.append(type(video))
        return read_frames(video)

    monkeypatch.setattr(decoding, "read_frames", noting_the_type)
    monkeypatch.setattr(scheduling, "_BYTES_A_TASK", 1)
    options = {"processes": False, "protocol": "tcp", "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, threads_per_worker=2, **options) as cluster:
        assert same(expected, extract(clips, tmp_path / "store", scheduler=cluster.scheduler_address).store)
    assert given == [bytes] * 6


def test_the_command_names_flags_where_the_function_names_keywords(cli, clips, tmp_path):
    command = ["features", clips, "--out", tmp_path / "store", "--streams"]
    assert "--streams has no 'sound'" in cli(*command, "sound", code=1)
    cli(*command, "motion")
    assert "Give another --out, or --replace to" in cli(*command, "motion", "--seed", 1, code=1)


def test_bad_input_is_refused(clips, tmp_path, monkeypatch):
    out = tmp_path / "store"
    for options, message in [({"streams": "sound"}, "`streams` has no 'sound'"), ({"streams": ""}, "is empty")]:
        with pytest.raises(InputError, match=message):
            extract(clips, out, **options)
    (tmp_path / "none").mkdir()
    with pytest.raises(InputError, match="has no video file"):
        extract(tmp_path / "none", out)
    (tmp_path / "none" / "a.mp4").write_text("text")
    with pytest.raises(InputError, match=r"a\.mp4: cannot be decoded"):
        extract(tmp_path / "none", out)
    assert not is_store(out)
    monkeypatch.setitem(sys.modules, "av", None)
    with pytest.raises(AdverbMiningError, match=r"adverb-mining\[video\]"):
        extract(clips, out)

import itertools
import json
import subprocess
import sys

import pytest
from command_tree import all_commands
from inputs import write_table

import adverb_mining

LIST_MODULES_AT_EXIT = """
import atexit, sys
atexit.register(lambda: print(*sys.modules))
from adverb_mining.__main__ import run
run()
"""


def loaded_by(*arguments):
    """The modules that a command imports."""
    command = [sys.executable, "-c", LIST_MODULES_AT_EXIT, *map(str, arguments)]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    return set(run.stdout.splitlines()[-1].split())


def test_help_loads_nothing_heavy():
    heavy = {"numpy", "pandas", "pyarrow", "pydantic", "spacy", "rich", "requests", "torch"}
    assert not loaded_by("--help") & heavy


def test_a_build_needs_neither_torch_nor_a_video_library(tmp_path):
    extras = {"torch", "av", "cv2", "yt_dlp", "transformers", "distributed"}
    assert not loaded_by("build", "sample", "--out", tmp_path) & extras


def test_every_command_and_function_is_documented(cli):
    for words in all_commands():
        before_options = cli(*words.split(), "--help").split("Options:")[0]
        summary = before_options.split("\n\n")[1]
        assert len(summary) > 20
    for name in adverb_mining.__all__:
        docstring = getattr(adverb_mining, name).__doc__
        assert docstring, name
        assert not docstring.startswith(f"{name}("), name  # what a dataclass makes up when it has none


def test_build_ends_with_table_1_and_records_how_it_was_made(tmp_path, cli):
    shown = cli("build", "sample", "--out", tmp_path, "--seed", 3)
    for text in ("1 unusable, reversed span", "neatly (1)", "Skipped vatex-seen-1pct"):
        assert text in shown

    manifest = json.loads((tmp_path / "manifest.json").read_text())
    assert manifest["format_version"] == 1
    assert manifest["seed"] == 3
    assert manifest["recipe"]["name"] == "clean"
    assert manifest["parser"]["name"] == "bundled"

    table_1 = shown.splitlines()[-3:]
    for line, (name, provenance) in zip(table_1, manifest["corpora"].items(), strict=True):
        counts = [str(provenance["summary"][key]) for key in ("clips", "rows", "adverbs", "actions", "pairs")]
        assert line.split() == [name, *counts]
        assert all(len(source["sha256"]) == 64 for source in provenance["inputs"])
        for before, stage in itertools.pairwise(provenance["stages"]):
            if stage["stage"] != "mine":  # which reads captions, but counts mentions
                assert stage["kept"] + sum(stage["dropped"].values()) == before["kept"]


def test_a_corpus_too_small_for_any_split_says_so(tmp_path, cli):
    captions = write_table(tmp_path / "t.csv", [("a", "He runs slowly."), ("b", "He runs quickly.")])
    shown = cli("build", captions, "--out", tmp_path / "out", "--min-rows", 1)
    assert "Skipped t-seen: its 2 rows from 2 videos leave none for" in shown


@pytest.mark.parametrize(
    "arguments",
    [
        ["build", "no\nsuch", "--out", "out"],
        ["build", "sample", "--out", "file/inside"],
        ["build", "sample", "--out", "out", "--recipe", "other"],
        ["build", "sample", "--out", "out", "--clusters", "missing"],
        ["build", "empty", "--out", "out"],
        ["mine", "sample", "--out", "mentions.csv"],
        ["split", "empty"],
        ["split", "file", "--out", "out"],
        ["export", "empty", "--out", "out"],
        ["explain", " "],
        ["download", "captions", "other"],
    ],
    ids=" ".join,
)
def test_bad_input_gets_one_line_and_writes_nothing(tmp_path, monkeypatch, cli, arguments):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").touch()
    (tmp_path / "empty").mkdir()
    (line,) = cli(*arguments, code=1).splitlines()
    assert line.startswith("Error: ")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["empty", "file"]

import json
import runpy
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pandas as pd
import pytest
import yaml
from filming import drifting, film
from inputs import contents, write_table
from needs import need

import adverb_mining
from adverb_mining import InputError, OutputError
from adverb_mining.dataset.questions.wording import BUNDLED
from adverb_mining.io.file_stems import clip_file_name

HEADER = ("clip_id", "action", "adverb")
CLIPS = ["plain", "PLAIN", "a/b c", ".hidden", "1e5"]
FIELDS = "id corpus clip_id youtube_id start_time end_time clip_file action question options answer kind sentence foil"


def lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def export(source, out, **options):
    return adverb_mining.export(source, out, format="questions", **options).folder


@pytest.fixture
def split(tmp_path):
    """A folder as later papers have them, with one row of an unpaired adverb."""
    folder = tmp_path / "paper"
    folder.mkdir()
    write_table(folder / "train.csv", [("t1", "cut", "slowly"), ("t2", "cut", "quickly")], HEADER)
    rows = [(clip, "cut", adverb) for clip, adverb in zip(CLIPS, ["slowly", "quickly"] * 3, strict=False)]
    write_table(folder / "test.csv", [*rows, ("other", "cut", "angrily")], HEADER)
    write_table(folder / "antonyms.csv", [("slowly", "quickly"), ("angrily", "angrily")], ("adverb", "antonym"))
    return folder


def test_a_dataset_gives_each_splits_test_and_validation_rows(sample_dataset, tmp_path, cli):
    cli("export", sample_dataset, "--format", "questions", "--out", tmp_path)
    assert {path.parent.name for path in tmp_path.glob("*/test.jsonl")} == {
        path.name for path in (sample_dataset / "splits").iterdir()
    }
    for part in ("test", "validation"):
        rows = pd.read_parquet(sample_dataset / f"splits/vatex-seen-10pct/{part}.parquet")
        questions = pd.DataFrame(lines(tmp_path / f"vatex-seen-10pct/{part}.jsonl"))
        assert list(questions) == FIELDS.split()
        columns = ["clip_id", "youtube_id", "start_time", "end_time"]
        assert sorted(questions[columns].values.tolist()) == sorted(rows[columns].values.tolist() * 2)
    assert (tmp_path / "wording.toml").read_bytes() == BUNDLED.read_bytes()
    assert "vatex: model-written sample captions" in (tmp_path / "README.md").read_text()


def test_unpaired_rows_are_left_out_and_counted(split, tmp_path, caplog):
    out = export(split, tmp_path / "out")
    assert len(lines(out / "paper/test.jsonl")) == 10
    assert not list(out.rglob("validation.*"))
    assert "no antonym: 1, of angrily" in caplog.text
    assert "| adverbs_test_paper | 10 | 1 |" in (out / "README.md").read_text()


def test_an_export_with_no_question_is_refused(split, tmp_path):
    write_table(split / "test.csv", [("other", "cut", "angrily")], HEADER)
    with pytest.raises(InputError, match=r"no questions.*antonyms\.csv"):
        export(split, tmp_path / "out")
    assert not contents(tmp_path / "out")


def test_download_clips_takes_the_questions_and_writes_the_files_that_they_name(split, tmp_path):
    need(shutil.which("ffmpeg"), "needs ffmpeg")
    (tmp_path / "videos").mkdir()
    film(tmp_path / "videos/video.mp4", drifting(0, 0), seconds=1)
    rows = [(clip, "cut", "slowly", "video", 0, 0.5) for clip in CLIPS]
    write_table(split / "test.csv", rows, (*HEADER, "youtube_id", "start_time", "end_time"))
    questions = export(split, tmp_path / "out") / "paper/test.jsonl"
    fetched = adverb_mining.download_clips(questions, tmp_path / "clips", from_=tmp_path / "videos")
    named = {(line["clip_id"], line["clip_file"]) for line in lines(questions)}
    assert {(entry.id, entry.file) for entry in fetched.entries} == named
    assert len(named) == len(CLIPS)


def test_wording_that_was_edited_in_the_export_is_never_lost(split, tmp_path):
    out = export(split, tmp_path / "out")
    ids = [line["id"] for line in lines(out / "paper/test.jsonl")]
    export(split, out, wording=out / "wording.toml")
    edited = '[actions]\ncut = "a chef slices an onion"'
    (out / "wording.toml").write_text(edited)
    export(split, out, wording=out / "wording.toml")
    questions = lines(out / "paper/test.jsonl")
    assert [line["id"] for line in questions] == ids
    assert "a chef slices an onion" in questions[0]["question"]
    with pytest.raises(OutputError, match=r"wording\.toml"):
        export(split, out)
    adverb_mining.export(split, out, format="csv")
    assert (out / "wording.toml").read_text() == edited
    with pytest.raises(InputError, match="only for"):
        adverb_mining.export(split, out, format="csv", wording=out / "wording.toml")


def load_task(path):
    """Read a task's YAML as lmms-eval does, in which `!function file.name` is a name in a file beside it."""

    class Loader(yaml.SafeLoader):
        pass

    def function(loader, node):
        file, name = node.value.split(".")
        return runpy.run_path(path.with_name(f"{file}.py"))[name]

    Loader.add_constructor("!function", function)
    return yaml.load(path.read_text(encoding="utf-8"), Loader)


@pytest.fixture
def task(split, tmp_path, monkeypatch):
    """The task of an export that has been moved, with every clip but one."""
    moved = export(split, tmp_path / "out").rename(tmp_path / "moved [1]")
    (tmp_path / "clips").mkdir()
    for clip in CLIPS[:-1]:
        (tmp_path / "clips" / clip_file_name(clip, marked=clip == "plain")).write_text(clip)
    monkeypatch.setenv("ADVERB_MINING_CLIPS", str(tmp_path / "clips"))
    monkeypatch.setattr("datasets.config.HF_HUB_OFFLINE", True)
    return load_task(moved / "paper/lmms-eval/test.yaml")


def documents(task, tmp_path):
    import datasets

    loaded = datasets.load_dataset(task["dataset_path"], cache_dir=str(tmp_path / "cache"), **task["dataset_kwargs"])
    return task["process_docs"](loaded[task["test_split"]])


def test_the_task_asks_about_the_clips_that_are_there(task, tmp_path, caplog):
    docs = documents(task, tmp_path)
    assert "2 of 10 questions are not asked" in caplog.text
    for doc in docs:
        (path,) = task["doc_to_visual"](doc)
        assert (tmp_path / path).read_text() == doc["clip_id"]
    doc = next(doc for doc in docs if doc["options"][0] == "slowly")
    assert task["doc_to_text"](doc, task["lmms_eval_specific_kwargs"]["default"]).splitlines() == [
        "In the video, someone cuts something. In what manner?",
        "A. slowly",
        "B. quickly",
        "Reply with the letter of the right option.",
    ]


def test_the_task_finds_a_clip_whose_id_looks_like_a_date(task, split, tmp_path):
    write_table(split / "test.csv", [("2024-05-01T12:00:00", "cut", "slowly")], HEADER)
    export(split, tmp_path / "moved [1]")
    (tmp_path / "clips" / clip_file_name("2024-05-01T12:00:00")).touch()
    assert len(documents(task, tmp_path)) == 2


def test_the_task_says_where_it_looked_for_clips(task, tmp_path, monkeypatch):
    monkeypatch.setenv("ADVERB_MINING_CLIPS", str(tmp_path))
    with pytest.raises(FileNotFoundError, match="holds none of the clips"):
        documents(task, tmp_path)
    monkeypatch.delenv("ADVERB_MINING_CLIPS")
    with pytest.raises(FileNotFoundError, match="Set ADVERB_MINING_CLIPS"):
        documents(task, tmp_path)


def test_the_task_scores_as_evaluate_does_and_keeps_each_runs_answers(task, split, tmp_path):
    docs = documents(task, tmp_path)
    models = [
        (lambda doc: "A", 0.5),
        (lambda doc: doc["sentence"], 1),
        (lambda doc: doc["foil"], 0),
        (lambda doc: "(a)" if doc["answer"] == "A" else "I cannot tell.", 0.5),
    ]
    for model, expected in models:
        results = [task["process_results"](doc, [model(doc)])["accuracy"] for doc in docs]
        aggregate = task["metric_list"][0]["aggregation"]
        assert aggregate(results, args=SimpleNamespace(output_path=tmp_path / "results")) == expected
        answers = tmp_path / "results/paper/test/answers.jsonl"
        assert lines(answers) == [{"id": doc["id"], "answer": model(doc)} for doc in docs]
        evaluated = adverb_mining.evaluate(split, predictions=answers, skip_missing=True)
        assert evaluated.antonym_accuracy == expected
    assert len(list(answers.parent.iterdir())) == len(models)


def test_the_task_needs_only_the_standard_library(split, tmp_path):
    out = export(split, tmp_path / "out")
    code = "import task; task._sibling('replies'); task._sibling('file_stems')"
    subprocess.run([sys.executable, "-S", "-E", "-B", "-c", code], cwd=out / "paper/lmms-eval", check=True)


def test_a_splits_name_stays_text(sample_dataset, tmp_path):
    name = "no: {a}, 'b' #é*"
    shutil.copytree(sample_dataset / "splits/vatex-seen", tmp_path / name)
    out = export(tmp_path / name, tmp_path / "out")
    assert load_task(out / name / "lmms-eval/test.yaml")["task"] == "adverbs_test_no___a____b___é_"

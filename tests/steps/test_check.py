import json
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import adverb_mining
from adverb_mining import InputError, defaults
from adverb_mining.dataset.splits.split_folder import read_split

SOUND = {
    "train": ["a,A,cut,slowly", "b,B,cut,quickly", "c,C,run,slowly", "d,D,run,quickly"],
    "validation": ["e,E,cut,slowly", "f,F,cut,quickly"],
    "test": ["g,G,cut,slowly", "h,H,run,quickly"],
}


def write(folder, **changes):
    folder.mkdir(parents=True)
    for part, rows in (SOUND | changes).items():
        (folder / f"{part}.csv").write_text("\n".join(["clip_id,youtube_id,action,adverb", *rows]))
    return folder


def broken(folder, **options):
    (split,) = adverb_mining.check(folder, **options).splits
    return {verdict.promise: verdict.rows for verdict in split.broken}


def test_every_split_of_a_build_keeps_the_promises_that_build_checked(sample_dataset, cli):
    manifest = json.loads((sample_dataset / "manifest.json").read_text())
    result = json.loads(cli("check", sample_dataset, "--json"))
    assert result["passed"]
    assert {one["name"]: [verdict["promise"] for verdict in one["verdicts"]] for one in result["splits"]} == {
        name: split["promises_kept"] for name, split in manifest["splits"].items()
    }


def test_a_leak_is_counted_and_shown_and_exits_with_1(tmp_path, cli):
    assert "promises are kept" in cli("check", write(tmp_path / "sound"))
    folder = write(tmp_path / "leaky", test=["a,A,run,slowly", "b2,B,cut,slowly", "h,H,run,quickly"])
    shown = cli("check", folder, code=1)
    assert "2 of 3 test rows: 1 are a clip of train, 1 with the same adverb there" in shown
    assert "b2 (video B): cut slowly" in shown
    assert json.loads(cli("check", folder, "--json", code=1))["passed"] is False
    assert "Splits that break a promise: 1 of 2." in cli("check", tmp_path, code=1)


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"test": ["a,,cut,slowly", "h,H,run,quickly"]}, {"no video of test is in train": 1}),
        ({"validation": ["e,G,cut,slowly", "f,F,cut,quickly"]}, {"no video of test is in validation": 1}),
        ({"validation": ["e,A,cut,slowly", "f,F,cut,quickly"]}, {"no video of validation is in train": 1}),
        ({"validation": ["e,E,cut,slowly"]}, {"validation has every adverb": 1}),
        ({"unlabeled": ["i,H,cut,"]}, {"no video of test is in unlabelled": 1}),
        ({"Unlabelled": ["i,I,cut,slowly"]}, {"unlabelled holds neither adverb nor caption": 1}),
        ({"test": ["g,G,hop,slowly"]}, {"every test pair is in the fully labelled training rows": 1}),
        ({"test": []}, {"test has rows": 0}),
    ],
)
def test_each_fault_breaks_its_own_promise(tmp_path, changes, expected):
    assert broken(write(tmp_path / "seen", **changes)) == expected


def test_unseen_compositions(tmp_path):
    train = ["a,A,cut,slowly", "b,B,cut,quickly", "c,C,run,slowly"]
    found = broken(write(tmp_path / "split", train=train), task="unseen-compositions")
    assert found["no test pair is in train"] == 1
    assert found["an action's adverb and its antonym stay on one side"] == 2


@pytest.mark.parametrize(
    ("name", "task"),
    [
        ("unseen_domains/mine", "unseen-domains"),
        ("Unseen Compositions/mine", "unseen-compositions"),
        ("a/how-to-cook", "seen-compositions"),
    ],
)
def test_the_task_follows_the_folders_name_or_else_the_pairs(tmp_path, name, task):
    assert read_split(write(tmp_path / name)).task == task
    assert read_split(write(tmp_path / "b/unseen", test=["g,G,hop,slowly"])).task == "unseen-compositions"


def test_the_command_offers_every_task(cli):
    shown = cli("check", "--help")
    assert "|".join(defaults.TASKS) in shown


def test_the_authors_folder_names_give_each_part_its_corpus(tmp_path):
    split = read_split(write(tmp_path / "vatex2msrvtt"))
    assert split.corpora == ["vatex", "msr-vtt"]
    assert set(split.parts["test"]["corpus"].to_pylist()) == {"msr-vtt"}


def test_what_cannot_be_checked_is_said(sample_dataset, tmp_path, cli):
    alone = shutil.copytree(sample_dataset / "splits/vatex-seen-20pct", tmp_path / "a/b/alone")
    assert "Not checked: every test pair is in" in cli("check", alone)
    odd = write(tmp_path / "odd", test=["g,G,cut,oddly"])
    assert "Not checked: the video-blind scores" in cli("check", odd, code=1)


def test_damage_to_a_build_is_found(sample_dataset, tmp_path):
    dataset = shutil.copytree(sample_dataset, tmp_path / "out")
    folder = dataset / "splits/vatex-seen"
    train = pq.read_table(folder / "train.parquet")
    test = pq.read_table(folder / "test.parquet")
    pq.write_table(pa.concat_tables([train, test[:2]]), folder / "train.parquet")
    assert broken(folder)["test is the corpus's own test division"] == 2
    (folder / "test.parquet").unlink()
    with pytest.raises(InputError, match="vatex-seen: no train and test files"):
        adverb_mining.check(dataset)


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"format_version": 99}, "a later version"),
        ({"format_version": 1, "eligible": "many"}, "eligible is not as"),
        ({"format_version": 1, "task": "other"}, "task is not as"),
        ([], "not a record"),
    ],
)
def test_a_bad_record_is_refused(tmp_path, record, message):
    (write(tmp_path / "split") / "split.json").write_text(json.dumps(record))
    with pytest.raises(InputError, match=message):
        adverb_mining.check(tmp_path / "split")


def test_a_wrong_path_gets_one_line(tmp_path, cli):
    assert "not a folder" in cli("check", tmp_path / "typo", code=1)
    assert "no train and test files" in cli("check", tmp_path, code=1)

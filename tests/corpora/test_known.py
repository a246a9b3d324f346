"""The contract of a corpus module. A new one needs only an example in examples/<its name>/."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest
from inputs import read

from adverb_mining import InputError, resources
from adverb_mining.corpora.known import CORPORA, STANDARD
from adverb_mining.io.user_file import File
from adverb_mining.schema import TEST, TRAIN, VALIDATION


def example(name):
    return (resources.SAMPLE if name in STANDARD else Path(__file__).parent / "examples") / name


@pytest.mark.parametrize("name", CORPORA)
def test_contract(name, tmp_path):
    corpus = CORPORA[name]
    assert corpus.title and corpus.licence and corpus.citation
    assert all(mirror.url.startswith("https://") for remote in corpus.remotes for mirror in remote.mirrors)
    for path in example(name).iterdir():
        assert [other.name for other in CORPORA.values() if other.recognises(File(path))] == [name]
    reading, rows = read(example(name))
    assert reading.corpus == name
    assert rows
    for row in rows:
        assert row["clip_id"] and row["youtube_id"]
        assert 0 <= row["start_time"] < row["end_time"]
        assert row["division"] in (TRAIN, VALIDATION, TEST)
        assert row["caption"] == row["caption"].strip() != ""
    with zipfile.ZipFile(tmp_path / "download.zip", "w") as archive:
        for path in example(name).iterdir():
            archive.writestr(f"inner/{path.name}", b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
            archive.writestr(f"__MACOSX/inner/._{path.name}", b"\0\5")
    assert read(tmp_path / "download.zip")[1] == rows


def write_json(path, document):
    path.write_text(json.dumps(document))
    return path


def test_vatex_ids_may_hold_underscores_and_start_with_a_hyphen(tmp_path):
    entries = [{"videoID": "-a_1_2cdefg_000010_000020", "enCap": ["One."]}, {"videoID": "odd", "enCap": ["Two."]}]
    reading, (row,) = read(write_json(tmp_path / "vatex_public_test_english_v1.1.json", entries))
    assert (row["youtube_id"], row["start_time"], row["end_time"], row["division"]) == ("-a_1_2cdefg", 10, 20, TEST)
    assert reading.unusable_records[0].record == "entry 2"


def test_activitynet_keeps_published_ids_and_counts_bad_spans(tmp_path):
    video = {"timestamps": [[7.49, 18.09], [9, 3], [4, 4], ["x", 2]], "sentences": [" A.", " B.", " C.", " D."]}
    reading, (row,) = read(write_json(tmp_path / "val_2.json", {"v_abc": video}))
    assert (row["clip_id"], row["caption"], row["division"]) == ("v_abc_7_18", "A.", TEST)
    assert reading.unusable == {"reversed span": 1, "empty span": 1, "span is not two numbers": 1}


def test_qvhighlights_windows_count_from_the_start_of_the_video():
    assert [(row["start_time"], row["end_time"]) for row in read(example("qvhighlights"))[1]][:2] == [
        (64, 80),
        (160, 170),
    ]


def test_an_unverified_charades_script_is_not_a_caption():
    assert [row["caption"] for row in read(example("charades"))[1] if row["clip_id"] == "MADE2"] == [
        "A person stands in a hall."
    ]


def test_a_zip_beside_its_unpacked_copy_counts_once(tmp_path):
    folder = shutil.copytree(example("msr-vtt"), tmp_path / "both")
    shutil.make_archive(folder / "again", "zip", example("msr-vtt"))
    assert read(folder)[1] == read(example("msr-vtt"))[1]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("train.json", b'{"v_a": {"sentences": [', "train.json: not valid JSON"),
        ("train.json", b"[" * 100_000, "nested"),
        ("train.json", b'{"v_a": "caf\xe9"}', "not UTF-8"),
        ("captions.zip", b"<html>", "cannot be unpacked"),
        ("captions.csv.gz", b"\x1f\x8b\x08\x00cut", "cannot be unpacked"),
        ("notes.pdf", b"%PDF", "not a known kind of table"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_file_is_named(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        read(tmp_path / name)


def test_files_past_the_limits_are_refused(tmp_path, monkeypatch):
    shutil.make_archive(tmp_path / "big", "zip", example("vatex"))
    monkeypatch.setattr("adverb_mining.io.user_file.MAX_WHOLE_BYTES", 1000)
    with pytest.raises(InputError, match="over 1,000 bytes"):
        read(example("vatex"))
    monkeypatch.setattr("adverb_mining.io.user_file.MAX_ZIP_BYTES", 1000)
    with pytest.raises(InputError, match="Unzip it first"):
        read(tmp_path / "big.zip")

import csv
import json
import shutil

import pyarrow.parquet as pq
import pytest

import adverb_mining
from adverb_mining import InputError, OutputError, resources
from adverb_mining.vocabulary.recipe import load_recipe

CAPTIONS = [
    ("c1", "A man walks slowly."),
    ("c2", "A man walks quickly."),
    ("both", "A woman runs slowly."),
    ("both", "A woman runs quickly."),
    ("loud", "A man sings loudly."),
    ("other", "A man is in a room."),
]
# A clip, action, adverb and caption of theirs, their clusters, and why our build lacks the row.
THEIRS = [
    ("c1", "walk", "slowly", "A man walks slowly.", "walk", "slowly", None),
    ("c1", "stroll", "slowly", "A man strolls slowly.", "walk", "slowly", None),
    ("x1", "hang", "down", "A man hangs upside down.", "mount", "downwards", "rejected"),
    ("x2", "shake", "violently", "A man shakes it violently.", "shake", "gently", "other clusters"),
    ("x3", "walk", "oddly", "A man walks oddly.", "walk", "oddly", "adverb not in the vocabulary"),
    ("x4", "frob", "slowly", "A man frobs it slowly.", "frob", "slowly", "verb not in the vocabulary"),
    ("x5", "sit", "quickly", "A man sits and a dog runs quickly.", "sit", "quickly", "adverb goes with another verb"),
    ("x6", "walk", "slowly", "A man walks.", "walk", "slowly", "no candidate"),
    ("x7", "walk", "slowly", "", "walk", "slowly", "no usable caption"),
    ("both", "run", "slowly", "A woman runs slowly.", "run", "slowly", "contradiction"),
    ("loud", "sing", "loudly", "A man sings loudly.", "sing", "loudly", "rare adverb"),
    ("x8", "walk", "slowly", "=A man walks slowly.", "walk", "slowly", "clip not in the corpus"),
    ("other", "walk", "slowly", "A man walks slowly.", "walk", "slowly", "caption not in the corpus"),
]
HEADER = ("clip_id", "action", "adverb", "caption", "clustered_action", "clustered_adverb")


def write(path, header, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compare")
    adverb_mining.build(write(folder / "mine.csv", ("clip_id", "caption"), CAPTIONS), folder / "ours", min_rows=1)
    write(folder / "theirs.csv", HEADER, [row[:-1] for row in THEIRS])
    return folder


def reasons(compared, side):
    return {row["clip_id"]: row["reason"] for row in compared.differences.to_pylist() if row["only_in"] == side}


def test_every_row_that_we_lack_gets_its_reason(folder):
    compared = adverb_mining.compare(folder / "ours", folder / "theirs.csv", captions=folder / "mine.csv")
    assert reasons(compared, "B") == {row[0]: row[-1] for row in THEIRS if row[-1]}
    assert reasons(compared, "A") == {"c2": "has no row of the clip"}
    rows = {row["clip_id"]: row for row in compared.differences.to_pylist()}
    assert rows["x1"]["rule"] in load_recipe().rules
    assert [rows[clip]["detail"] for clip in ("x2", "both")] == ["shake firmly", "A woman runs quickly."]
    (corpus,) = compared.corpora
    assert (corpus.rows_a, corpus.rows_b, corpus.shared, corpus.only_a, corpus.only_b) == (2, 13, 1, 1, 11)
    assert corpus.by_adverb["slowly"] == {"shared": 1, "only_a": 0, "only_b": 6}
    assert not compared.notes


def test_without_the_right_captions_it_says_what_it_cannot_know(folder):
    for captions in ((), folder / "theirs.csv"):
        compared = adverb_mining.compare(folder / "theirs.csv", folder / "ours", captions=captions)
        found = reasons(compared, "A")
        assert {found[clip] for clip in ("both", "x8", "other")} == {"caption absent, or contradicted"}
        assert found["loud"] == "rare adverb"
        assert "give `captions`" in compared.notes[0]


def test_the_samples_captions_are_found_and_a_file_pairs_by_its_clips(sample_dataset, tmp_path):
    ours = pq.read_table(sample_dataset / "annotations/msr-vtt.parquet").slice(0, 1).to_pylist()[0]
    rows = [[ours[name] for name in HEADER], THEIRS[0][:-1]]
    compared = adverb_mining.compare(write(tmp_path / "notes.csv", HEADER, rows), sample_dataset)
    assert [(corpus.corpus_b, corpus.shared) for corpus in compared.corpora] == [("msr-vtt", 1)]
    assert reasons(compared, "A") == {"c1": "clip not in the corpus"}
    assert len(compared.notes) == 2


def test_a_plain_table_is_judged_only_if_a_recipe_is_given(folder, tmp_path):
    few = write(tmp_path / "few.csv", HEADER, [("x2", "walk", "down", "", "walk", "downwards")])
    found = reasons(adverb_mining.compare(folder / "theirs.csv", few), "A")
    assert (found["x1"], found["x2"]) == ("has no row of the clip", "has no row of the adverb")
    assert reasons(adverb_mining.compare(folder / "theirs.csv", few, recipe="clean"), "A")["x1"] == "rejected"


def test_each_build_is_judged_by_its_own_tables(folder, tmp_path):
    clusters = shutil.copytree(resources.CLUSTERS, tmp_path / "clusters")
    (clusters / "verbs.toml").write_text('amble = ["walk"]')
    edited = adverb_mining.build(folder / "mine.csv", tmp_path / "out", min_rows=1, clusters=clusters).folder
    compared = adverb_mining.compare(folder / "ours", edited, clusters=clusters)
    assert compared.differences["detail"].to_pylist() == [
        "amble slowly",
        "amble quickly",
        "walk slowly",
        "walk quickly",
    ]
    assert not compared.notes
    assert "built with other tables" in adverb_mining.compare(folder / "ours", edited).notes[0]


def test_the_command_prints_tables_or_json(folder, cli):
    shown = cli("compare", folder / "ours", folder / "theirs.csv")
    assert "rejected by " in shown
    assert "mount downwards: A man hangs upside down." in shown
    assert "count once: 1." in shown
    assert "give --captions" in shown
    printed = json.loads(cli("compare", folder / "ours", folder / "theirs.csv", "--json"))
    assert "give --captions" in printed["notes"][0]
    (corpus,) = printed["corpora"]
    assert sum(tally["rows"] for tally in corpus["reasons"]) == corpus["only_a"] + corpus["only_b"] == 12
    assert "No annotation differs." in cli("compare", folder / "ours", folder / "ours")


def test_the_differences_go_to_a_file_that_a_later_run_may_replace(folder, tmp_path):
    for name in ("rows.csv", "rows.parquet") * 2:
        compared = adverb_mining.compare(folder / "ours", folder / "theirs.csv", tmp_path / name)
    assert pq.read_table(tmp_path / "rows.parquet").equals(compared.differences)
    with (tmp_path / "rows.csv").open(newline="") as file:
        captions = [row["caption"] for row in csv.DictReader(file)]
    assert len(captions) == 12
    assert "'=A man walks slowly." in captions


@pytest.mark.parametrize(
    ("name", "message"),
    [("theirs.csv", "also the input"), ("mine.csv", "not an earlier result"), ("rows.xlsx", "ends in")],
)
def test_out_never_replaces_another_file(folder, name, message):
    before = {path: path.read_bytes() for path in folder.glob("*.*")}
    with pytest.raises(OutputError, match=message):
        adverb_mining.compare(folder / "ours", folder / "theirs.csv", folder / name)
    assert {path: path.read_bytes() for path in folder.glob("*.*")} == before


def test_an_empty_set_and_unrelated_sets(folder, sample_dataset, tmp_path):
    (corpus,) = adverb_mining.compare(write(tmp_path / "empty.csv", HEADER, []), folder / "theirs.csv").corpora
    assert (corpus.shared, corpus.only_b) == (0, 12)
    with pytest.raises(InputError, match="share no corpus and no clip"):
        adverb_mining.compare(sample_dataset, folder / "theirs.csv")

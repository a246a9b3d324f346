import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from inputs import made_up, write_table

import adverb_mining
from adverb_mining import InputError, mine
from adverb_mining.io import executors
from adverb_mining.mining import pipeline, shards
from adverb_mining.schema import MENTIONS

SENTENCES = [
    "A man walks slowly.",
    None,
    "Nothing.",
    "",
    "She stirs gently. Then she runs quickly.",
    "A man walks slowly.",
]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "kind", [list, tuple, iter, np.array, pd.Series, pd.Index, pa.array, lambda texts: pa.chunked_array([texts])]
)
def test_each_mention_leads_back_to_its_sentence(kind, tmp_path):
    mined = mine(kind(SENTENCES))
    mentions = mined.to_pandas(source_row=True)
    assert mentions["adverb"].tolist() == ["slowly", "gently", "quickly", "slowly"]
    assert mentions["source_row"].tolist() == [0, 4, 4, 5]
    assert mentions["clip_id"].tolist() == ["0", "4", "4", "5"]
    assert (mined.rows, mined.path) == (4, None)
    assert not list(tmp_path.iterdir())


def test_each_mention_leads_back_to_its_row_with_or_without_a_file():
    frame = pd.DataFrame({"text": SENTENCES}, index=range(60, 0, -10))
    assert mine(frame).to_pandas()["clip_id"].tolist() == ["60", "20", "20", "10"]
    frame["clip_id"] = "same"
    mentions = mine(frame, "out.parquet").to_pandas(source_row=True)
    assert mentions["caption"].tolist() == frame["text"].iloc[mentions["source_row"]].tolist()
    assert mentions.equals(mine(frame).to_pandas(source_row=True))
    assert mine(frame).to_pandas().equals(pd.read_parquet("out.parquet"))


def test_a_result_never_gives_the_rows_of_a_later_run(tmp_path, monkeypatch):
    first = mine(SENTENCES, "out.parquet")
    second = mine(SENTENCES[:1], "out.parquet")
    monkeypatch.chdir(tmp_path.parent)
    assert len(second.to_pandas()) == 1
    with pytest.raises(InputError, match="has been changed or moved"):
        first.to_pandas()


def test_a_series_holds_sentences_whatever_its_name_unless_it_holds_only_paths(tmp_path):
    assert mine(pd.Series(SENTENCES, name="video")).rows == 4
    assert mine(pd.Series(["walking", "sample"])).rows == 0
    assert mine(pd.Series([write_table(tmp_path / "a.csv", made_up(3))])).rows == 3


def test_the_lines_of_an_open_file_are_not_taken_for_sentences(tmp_path):
    with write_table(tmp_path / "a.csv", made_up(3)).open() as file, pytest.raises(InputError, match="Give a path"):
        mine(file)


def test_no_mentions_give_an_empty_frame_with_the_columns():
    for out in (None, "out.parquet"):
        mined = mine(["The sky is blue."], out)
        assert mined.to_pandas().shape == (0, len(MENTIONS))
        assert "Mined" in mined._repr_html_()


@pytest.mark.parametrize(
    "sentence",
    [
        "walk slowly",
        "He/she walks slowly and/or runs",
        "He walks slowly at 3 km/h.",
        "A man walks slowly.Then stops.It",
        "A man walks slowly and then opens report.csv",
        "... he walks slowly",
        "~ he walks slowly\0",
        "A man walks slowly. " + "It is a very long way. " * 300,
    ],
    ids=lambda sentence: sentence[:30].replace("\0", ""),
)
def test_a_sentence_is_mined_alone_or_in_a_list(sentence):
    assert mine(sentence).rows == mine([sentence]).rows == 1


@pytest.mark.parametrize(
    "name",
    [
        "captions.cvs",
        "data/captions",
        "my captions.csv",
        "My Data/captions",
        "./a b c d",
        "C:\\a b\\c d",
        "my captoins",
    ],
)
def test_a_mistyped_path_is_never_mined(name, tmp_path):
    (tmp_path / "my captions").mkdir()
    for sources in (name, [name], [SENTENCES[0], name], pd.Series([name])):
        with pytest.raises(InputError, match="no such file or folder"):
            mine(sources)


def test_one_word_is_a_mistyped_name_and_the_command_line_takes_no_sentences(cli):
    with pytest.raises(InputError, match="vatx: no such file or folder"):
        mine("vatx")
    assert "no such file" in cli("mine", SENTENCES[0], "--out", "out.parquet", code=1)
    assert "no such file" in cli("clusters", "suggest", SENTENCES[0], code=1)


def test_a_name_among_sentences_still_means_its_file_or_corpus(tmp_path):
    name = write_table(tmp_path / "he walks slowly.csv", made_up(3)).name
    assert mine(name).rows == 3
    mentions = mine([name, SENTENCES[0]]).to_pandas(source_row=True)
    assert mentions["corpus"].tolist() == ["he-walks-slowly"] * 3 + ["sentences"]
    assert mentions["source_row"].fillna(-1).tolist() == [-1, -1, -1, 1]
    assert "vatex" in mine([SENTENCES[0], "sample"]).corpora


def test_stray_captions_in_a_long_list_name_no_folder(tmp_path):
    (tmp_path / "test").mkdir()
    captions = [caption for _, caption in made_up(200)]
    mined = mine([*captions, "test", ".", "sample", "up/down", "www.example.com"])
    assert (mined.rows, list(mined.corpora)) == (200, ["sentences"])
    with pytest.raises(InputError, match="no such file"):
        mine([*captions, "captions.cvs"])


def test_later_calls_load_nothing_again_and_start_no_workers(monkeypatch):
    recipes = ("clean", "wide", "paper")
    for recipe in recipes:
        mine(SENTENCES, recipe=recipe)
    for module, name in [(shards, "load_recipe"), (shards, "Miner"), (pipeline, "Pipeline")]:
        monkeypatch.delattr(module, name)
    monkeypatch.delattr(executors.Workers, "start")
    for recipe in recipes:
        assert mine(SENTENCES[0], recipe=recipe, workers=4).rows == 1


def test_an_edited_vocabulary_is_noticed_at_once(tmp_path):
    adverb_mining.copy_clusters("clusters")
    adverbs = tmp_path / "clusters/adverbs.toml"
    assert mine("A man walks zlowly.", clusters="clusters").rows == 0
    adverbs.write_text(adverbs.read_text().replace('"slowly"', '"slowly", "zlowly"', 1))
    assert mine("A man walks zlowly.", clusters="clusters").rows == 1


NO_ROWS = pd.DataFrame({"clip_id": ["a"], "caption": ["A man walks slowly."]})[:0]


@pytest.mark.parametrize("nothing", [[], "", [None, " "], NO_ROWS, NO_ROWS["caption"], pa.table(NO_ROWS)])
def test_nothing_to_mine_is_an_empty_result_unless_a_file_was_asked_for(nothing):
    mentions = mine(nothing).to_pandas()
    assert (len(mentions), list(mentions.columns)) == (0, MENTIONS.names)
    with pytest.raises(InputError, match="no usable caption"):
        mine(nothing, "mentions.parquet")


def test_a_table_whose_rows_are_all_faulty_is_still_refused():
    with pytest.raises(InputError, match="reversed span"):
        mine(pd.DataFrame({"clip_id": ["a"], "start_time": 5, "end_time": 1, "caption": "A man walks slowly."}))


def test_one_word_with_a_full_stop_is_a_sentence():
    assert mine(["Run!", "Hello."]).rows == 0

import hashlib
import io
import json
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from inputs import write_table
from loopback import send, serve
from needs import need

import adverb_mining
from adverb_mining import InputError
from adverb_mining.io.downloads import Mirror, Remote

CAPTIONS = [
    *(f"A {who} dances gracefully." for who in ("girl", "boy", "woman")),
    "A man walks awkwardly.",
    "A man then cuts the bread sloowly.",
    "A horse is cantering quickly.",
    "A baby is screaming loudly.",
    "A boy screams.",
    "A man is running speedily.",
]


@pytest.fixture
def wordnet():
    folder = Path("/usr/share/wordnet")
    need(folder.is_dir(), "needs Debian's wordnet-base")
    return folder


@pytest.fixture
def table(tmp_path):
    return write_table(tmp_path / "t.csv", enumerate(CAPTIONS))


def test_a_table_in_memory_and_bare_sentences_give_what_the_file_gives(table, wordnet):
    expected = adverb_mining.suggest_clusters(table, wordnet=wordnet)
    assert len(expected)
    for source in (pd.read_csv(table), CAPTIONS):
        assert adverb_mining.suggest_clusters(source, wordnet=wordnet).equals(expected)


def test_missing_words_come_with_a_count_an_example_and_a_proposal(table, wordnet, cli):
    by_word = {
        row["word"]: row for row in json.loads(cli("clusters", "suggest", table, "--wordnet", wordnet, "--json"))
    }
    assert by_word.keys() == {"gracefully", "awkwardly", "sloowly", "canter", "scream"}
    assert (by_word["gracefully"]["count"], by_word["gracefully"]["antonym"]) == (3, "awkwardly")
    assert (by_word["sloowly"]["cluster"], by_word["sloowly"]["reason"]) == ("slowly", "a misspelling of slowly")
    assert [by_word["scream"][key] for key in ("count", "cluster", "example")] == [
        2,
        "talk",
        "A baby is screaming loudly.",
    ]


MOTIONS = [
    *(f"Person {number} walks a circle clockwise." for number in range(12)),
    *["A person turns left. He raises his left hand."] * 9,
    *["A person steps to the right", "A man does not turn left", "A man plays piano", "A man runs across a room"] * 3,
]


def test_the_largest_gaps_come_first_with_the_mentions_that_they_really_add(tmp_path, wordnet):
    table = write_table(tmp_path / "t.csv", enumerate(MOTIONS))
    suggested = adverb_mining.suggest_clusters(table, wordnet=wordnet).query("kind == 'adverb'").set_index("word")
    assert suggested.index.tolist() == ["clockwise", "left", "right"]
    assert suggested["count"].tolist() == [12, 21, 3]

    (tmp_path / "adverbs.toml").write_text('clockwise = ["clockwise"]\nleft = ["left"]\n')
    (tmp_path / "antonyms.toml").write_text('clockwise = "left"\n')
    mined = adverb_mining.mine(table, tmp_path / "m.parquet", clusters=tmp_path)
    really = pd.read_parquet(mined.path).adverb.value_counts()
    assert suggested.paired[["clockwise", "left"]].tolist() == really.tolist() == [12, 9]


def test_counts_from_a_sample_are_scaled_to_the_corpus(tmp_path, wordnet):
    captions = [f"Girl {number} dances gracefully." for number in range(60)]
    captions += [f"Man {number} turns left and turns right." for number in range(200)]
    table = write_table(tmp_path / "t.csv", enumerate(captions))
    suggested = adverb_mining.suggest_clusters(table, wordnet=wordnet, max_captions=20)
    assert suggested.attrs == {"read": 260, "parsed": 20}
    assert suggested.set_index("word").paired.to_dict() == {"left": 200, "right": 200, "gracefully": 60}


@pytest.mark.parametrize("caption", ["A man runs quickly.", "-"])
def test_captions_with_nothing_missing_give_an_empty_table(tmp_path, wordnet, caption):
    assert adverb_mining.suggest_clusters(write_table(tmp_path / "t.csv", [("a", caption)]), wordnet=wordnet).empty


def test_wordnet_is_fetched_on_first_use(table, wordnet, monkeypatch, cli):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for path in wordnet.glob("*.*"):
            archive.write(path, f"wordnet/{path.name}")
    with serve(lambda request: send(request, packed.getvalue())) as address:
        remote = Remote("wordnet.zip", "sha256", hashlib.sha256(packed.getvalue()).hexdigest(), (Mirror(address),))
        monkeypatch.setattr("adverb_mining.mining.suggestions.wordnet.REMOTE", remote)
        shown = cli("clusters", "suggest", table, "--top", 1)
    assert "gracefully" in shown
    assert "sloowly" not in shown


def test_a_folder_that_is_not_wordnet(table, tmp_path):
    with pytest.raises(InputError, match=r"has no index\.noun"):
        adverb_mining.suggest_clusters(table, wordnet=tmp_path)

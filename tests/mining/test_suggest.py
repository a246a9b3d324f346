import hashlib
import io
import json
import zipfile
from pathlib import Path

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

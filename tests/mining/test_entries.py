"""Entries of several words, and prefixes that reverse a word, in a user's own tables."""

import pytest

import adverb_mining
from adverb_mining.mining.shards import make_job

OWN_TABLES = {
    "adverbs.toml": """
        clockwise = ["clockwise"]
        counterclockwise = ["counterclockwise"]
        round = ["round and round", "In-a-Circle"]
        square = ["round and round a square", "at arm's length"]
        gracefully = ["gracefully"]
    """,
    "antonyms.toml": 'clockwise = "counterclockwise"\nround = "square"\nunpaired = ["gracefully"]',
    "verbs.toml": 'pick = ["pick up"]\nstir-fry = ["stir-fry"]',
}
PAIRS = {
    "She dances gracefully.": "dance:gracefully",
    "He turns counter-clockwise.": "turn:counterclockwise",
    "He turns Counter Clockwise.": "turn:counterclockwise",
    "He turns counter\u2011clockwise.": "turn:counterclockwise",
    "He turns anti-clockwise.": "",
    "He turns anti clockwise.": "",
    "He turns non-clockwise.": "",
    "She dances un-gracefully.": "",
    "She dances un gracefully.": "",
    "She dances dis-gracefully.": "",
    "He folds it in-correctly.": "fold:improperly",
    "He slowly un-ties the rope.": "",
    "She wipes the counter slowly.": "wash:slowly",
    "She runs round and round.": "run:round",
    "She runs round-and-round.": "run:round",
    "She runs in a circle.": "run:round",
    "She runs round and round a square.": "run:square",
    "He holds it at arm's length.": "hold:square",
    "She does not run round and round.": "",
    "She runs round": "",
    "and round a square she sits": "",
    "He slowly picked up the box.": "pick:slowly",
    "He picks it up slowly.": "pick:slowly",
    "He picks the big box up slowly.": "pick:slowly",
    "He slowly picks toys up and leaves.": "pick:slowly",
    "He slowly picks the flowers up the hill.": "",
    "He slowly picks one and gets up.": "",
    "He turns (counter)clockwise.": "",
    "He turns against clockwise.": "",
    "He turns couter-clockwise.": "",
    "He turns counte clockwise.": "",
    "She stir-fries the beef quickly.": "stir-fry:quickly",
}


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own") / "clusters"
    adverb_mining.copy_clusters(folder)
    for name, lines in OWN_TABLES.items():
        (folder / name).write_text(f"{(folder / name).read_text()}{lines}\n")
    return folder


@pytest.mark.parametrize("recipe", ["clean", "paper"])
def test_the_longest_entry_wins_and_no_prefix_inverts_a_label(tables, recipe):
    texts = list(PAIRS)
    miner = make_job(recipe, tables, None).miner()
    passes = miner.screen.passes(texts)
    found = dict.fromkeys(texts, "")
    for number, finding in miner.mine(texts):
        assert passes[number]
        found[texts[number]] += f"{finding.clustered_action}:{finding.clustered_adverb}"
    assert found == PAIRS


def test_an_explanation_gives_each_word_of_an_entry_its_cluster(tables):
    words = adverb_mining.explain("turns counter-clockwise not anti-clockwise", clusters=tables).words
    assert [word.cluster for word in words] == ["turn", *["counterclockwise"] * 3, *[None] * 4]

"""Captions of many sentences."""

import pandas as pd
import pytest
from inputs import write_table

import adverb_mining
from adverb_mining.mining.pipeline import Pipeline

PAIR = ["action", "adverb", "clustered_action", "clustered_adverb", "rejected_by"]
SENTENCES = [
    "A man does not run.",
    "Slowly he opens the door.",
    "The lake is calm.",
    "Mr. Lee walks 2.5 m backwards.",
    "She climbs down.",
    "The stairs are steep.",
    "Outside a man sings loudly.",
    "They never jump quickly.",
    "The dog jumps quickly!",
]


def pairs_of_clips(rows, folder, **options):
    table = write_table(folder / "t.csv", rows)
    mined = pd.read_parquet(adverb_mining.mine(table, folder / "m.parquet", keep_rejected=True, **options).path)
    assert mined.caption.tolist() == mined.clip_id.map(dict(rows)).tolist()
    pairs = {clip: [] for clip, _ in rows}
    for clip, *pair in mined[["clip_id", *PAIR]].fillna("").itertuples(index=False):
        pairs[clip].append(tuple(pair))
    return pairs


def assert_same_alone_and_together(paragraphs, joints, folder, **options):
    rows = []
    for number, sentences in enumerate(paragraphs):
        rows += [(f"{number} alone {place}", sentence) for place, sentence in enumerate(sentences)]
        rows += [(f"{number} joined {kind}", joint.join(sentences)) for kind, joint in enumerate(joints)]
    pairs = pairs_of_clips(rows, folder, **options)
    for number, sentences in enumerate(paragraphs):
        alone = []
        for place in range(len(sentences)):
            alone += pairs[f"{number} alone {place}"]
        for kind in range(len(joints)):
            assert pairs[f"{number} joined {kind}"] == list(dict.fromkeys(alone))
    assert sum(map(len, pairs.values())) > 3 * len(paragraphs)


@pytest.mark.parametrize("recipe", ["clean", "paper"])
def test_a_sentence_gives_the_same_pairs_in_a_paragraph_as_alone(tmp_path, recipe):
    paragraphs = [SENTENCES, SENTENCES[::-1], [sentence.lower() for sentence in SENTENCES], SENTENCES * 40]
    assert_same_alone_and_together(paragraphs, [" ", "", "\n", "\n\n- ", " \u2022 "], tmp_path, recipe=recipe)


def test_so_do_real_sentences(shared, tmp_path):
    captions = pd.read_csv(shared / "gold/dev.csv").caption
    sentences = (captions.str.strip(" .") + ".").tolist()
    paragraphs = [sentences[start : start + 15] for start in range(0, len(sentences), 15)]
    assert_same_alone_and_together(paragraphs, [" ", "\n"], tmp_path)


def test_only_the_sentences_that_may_hold_a_pair_are_parsed_and_each_once(tmp_path, monkeypatch):
    parsed = []
    parse = Pipeline.parse
    monkeypatch.setattr(Pipeline, "parse", lambda self, texts: parsed.extend(texts) or parse(self, texts))
    rows = [("a", "A lake. He runs fast. He sits. It is slowly."), ("b", "He runs fast. A tree.")]
    mined = adverb_mining.mine(write_table(tmp_path / "t.csv", rows), tmp_path / "m.parquet")
    assert mined.rows == 2
    assert parsed == ["He runs fast."]


def test_a_spoken_verb_keeps_its_time_in_a_later_sentence_of_its_window(tmp_path):
    words = ["so", "don't", "wait", "for", "it\u2026", "Well", "\u2022", "stir", "it", "slowly"]
    cues = []
    for number, word in enumerate(words):
        second = 30 + 2 * number
        cues.append(f"{number + 1}\n00:00:{second},000 --> 00:00:{second + 1},900\n{word}\n")
    cues.append("99\n00:05:00,000 --> 00:05:01,000\nbye\n")
    (tmp_path / "talk.srt").write_text("\n".join(cues), encoding="utf-8")
    mined = pd.read_parquet(adverb_mining.mine(tmp_path / "talk.srt", tmp_path / "m.parquet", recipe="paper").path)
    assert ((mined.start_time + mined.end_time) / 2).tolist() == [44]


def test_explain_agrees_with_mine_on_a_paragraph(tmp_path):
    paragraph = "\n- ".join(SENTENCES * 2)
    explanation = adverb_mining.explain(paragraph)
    explained = pd.DataFrame(explanation.candidates)[PAIR].fillna("").itertuples(index=False, name=None)
    assert list(explained) == pairs_of_clips([("a", paragraph)], tmp_path)["a"]
    kept = [finding for finding in explanation.candidates if not finding.rejected_by]
    assert [explanation.words[finding.position].text for finding in kept] == [
        "opens",
        "walks",
        "climbs",
        "sings",
        "sings",
        "jumps",
    ]
    door = [word for word in explanation.words if word.text == "door"][-1]
    assert door.head > len(explanation.words) / 2
    assert explanation.words[door.head].text == "opens"

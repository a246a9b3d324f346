import re

import pandas as pd
import pytest
from inputs import annotations, saved

from adverb_mining import InputError
from adverb_mining.dataset.questions.asking import QUESTION_ID, ask
from adverb_mining.dataset.questions.wording import load_wording
from adverb_mining.dataset.splits.split import SEEN, Split

PAIRS = {"quickly": "slowly", "indoor": "outdoor", "on": "off", "upwards": "downwards"}
ANTONYMS = PAIRS | {antonym: adverb for adverb, antonym in PAIRS.items()} | {"angrily": "angrily"}
KINDS = {"quickly": "manner", "slowly": "manner", "indoor": "place", "outdoor": "place"}
TELLING = ["answer", "sentence", "foil"]


def row(clip_id, adverb, action="cut", **more):
    unknown = {"youtube_id": None, "end_time": None}
    return {"clip_id": clip_id, "clustered_action": action, "clustered_adverb": adverb} | unknown | more


def asked(rows, antonyms=ANTONYMS, kinds=KINDS, wording=None):
    split = Split("split", SEEN, {}, antonyms, kinds=kinds)
    questions = ask(annotations(rows), split, load_wording(wording)).to_pandas()
    return questions.assign(options=questions["options"].map(tuple))


def mixed_rows():
    rows = []
    for action in ("cut", "put", "sit", "weld"):
        for adverb in PAIRS:
            rows += [row(f"{action}-{adverb}-{number}", adverb, action) for number in range(20)]
    return rows


def test_a_row_is_asked_in_both_orders():
    questions = asked([row("clip", "indoor", "cook", caption="a secret caption")])
    assert set(zip(questions["options"], questions["answer"], strict=True)) == {
        (("indoors", "outdoors"), "A"),
        (("outdoors", "indoors"), "B"),
    }
    assert set(questions["question"]) == {"In the video, someone cooks something. Where does this happen?"}
    assert set(questions["sentence"]) == {"Someone cooks something indoors."}
    assert set(questions["foil"]) == {"Someone cooks something outdoors."}
    assert set(questions["kind"]) == {"place"}
    assert "secret" not in questions.to_csv()


def test_stored_answers_keep_their_ids():
    questions = asked([row("clip", "slowly", youtube_id="video", start_time=1.5, end_time=4.0)])
    assert list(questions["id"]) == ["q1f6ff560d1cde35c-1", "q1f6ff560d1cde35c-2"]
    assert questions["options"][0] == ("quickly", "slowly")
    assert re.fullmatch(QUESTION_ID, questions["id"][0])


@pytest.mark.parametrize("kinds", [KINDS, {"quickly": "manner", "slowly": "direction", "on": "place"}])
def test_flipping_the_labels_changes_only_what_is_meant_to_tell(kinds):
    rows = [*mixed_rows(), row("twice", "slowly"), row("twice", "slowly")]
    flipped = [each | {"clustered_adverb": ANTONYMS[each["clustered_adverb"]]} for each in rows]
    before = asked(rows, kinds=kinds).drop(columns="row")
    after = asked(flipped, kinds=kinds).drop(columns="row")
    pd.testing.assert_frame_equal(before.drop(columns=TELLING), after.drop(columns=TELLING))
    assert (before["answer"] != after["answer"]).all()
    assert list(before["sentence"]) == list(after["foil"])


def test_the_order_asked_first_is_drawn_by_lot():
    firsts = asked([row(f"clip{number}", "slowly") for number in range(1000)])[::2]
    assert firsts["id"].str.endswith("-1").all()
    assert 0.45 < (firsts["answer"] == "A").mean() < 0.55


def test_ids_depend_on_no_other_row_nor_the_order_the_corpus_or_the_wording(tmp_path):
    rows = mixed_rows()
    columns = ["id", "clip_id", "answer"]
    whole = asked(rows)[columns]
    wording = saved(tmp_path, "wording.toml", '[adverbs]\nslowly = "at a crawl"\nquickly = "zippily"')
    assert asked(rows[::-1], wording=wording)[columns].equals(whole)
    assert asked([each | {"corpus": "renamed"} for each in rows])[columns].equals(whole)
    assert len(asked(rows[::3])[columns].merge(whole)) == 2 * len(rows[::3])


def test_ids_are_distinct_where_rows_repeat_and_do_not_follow_their_order():
    rows = [row("same", "slowly"), row("same", "slowly"), row("same", "quickly")]
    rows += [row("same", "quickly", corpus="other"), row("same", "slowly", corpus="third", youtube_id="video")]
    questions = asked(rows).drop(columns="row")
    assert questions["id"].nunique() == 10
    assert asked(rows[::-1]).drop(columns="row").equals(questions)


def test_an_id_does_not_tell_which_of_a_clips_two_adverbs_it_has():
    clips = [f"clip{number}" for number in range(500)]
    first_copies = asked([row(clip, "slowly") for clip in clips])["id"]
    both = asked([row(clip, adverb) for clip in clips for adverb in ("quickly", "slowly")])
    sentences = both[both["id"].isin(first_copies)]["sentence"]
    assert 0.4 < sentences.str.contains("slowly").mean() < 0.6


def test_ids_differ_where_the_letters_mean_something_else():
    ids = list(asked([row("clip", "slowly")])["id"])
    ids += list(asked([row("clip", "slowly")], {"slowly": "fast", "fast": "slowly"})["id"])
    for other in (row("clip", "slowly", "walk"), row("clip", "indoor"), row("clip", "slowly", end_time=9.0)):
        ids += list(asked([other])["id"])
    assert len(set(ids)) == 10


def test_only_rows_with_a_mutual_antonym_are_asked():
    rows = [row("a", "angrily"), row("b", "unknown"), row("c", "slowly"), row("d", "briskly")]
    assert list(asked(rows, ANTONYMS | {"briskly": "slowly"})["row"]) == [2, 2]
    assert asked(rows[:2]).empty
    assert asked([]).empty


def test_two_options_that_read_alike_are_refused(tmp_path):
    wording = saved(tmp_path, "wording.toml", '[adverbs]\nslowly = "Quickly"')
    with pytest.raises(InputError, match="slowly and quickly are both 'Quickly' for cut"):
        asked([row("clip", "slowly")], wording=wording)

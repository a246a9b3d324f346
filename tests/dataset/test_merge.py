import pandas as pd
import pytest
from inputs import made_up, write_table

import adverb_mining
from adverb_mining import InputError


def built(tmp_path, rows, header=("clip_id", "caption"), **options):
    dataset = adverb_mining.build(write_table(tmp_path / "t.csv", rows, header), tmp_path / "out", **options)
    return pd.read_parquet(dataset.folder / "annotations/t.parquet"), dataset.corpora["t"]


BOTH = [("b", "He runs slowly."), ("c", "He runs fast.")]


def test_mentions_merge_and_count_their_distinct_captions(tmp_path):
    texts = ["He chops it quickly.", "he  chops it QUICKLY.", "She slices it fast.", "He chops it quickly."]
    rows, _ = built(tmp_path, [*(("a", text) for text in texts), *BOTH], min_rows=1)
    assert rows[rows.clip_id == "a"][["clustered_action", "clustered_adverb", "caption_count"]].to_numpy().tolist() == [
        ["cut", "quickly", 2]
    ]
    assert rows.row_id.is_unique


@pytest.mark.parametrize(("recipe", "kept"), [("clean", 0), ("paper", 2)])
def test_clean_drops_both_sides_of_a_contradiction(tmp_path, recipe, kept):
    rows, _ = built(
        tmp_path, [("a", "He walks slowly."), ("a", "He strolls quickly."), *BOTH], min_rows=1, recipe=recipe
    )
    assert (rows.clip_id == "a").sum() == kept
    assert len(rows) == kept + 2


def test_a_rare_adverb_takes_its_antonym_with_it(tmp_path):
    counts = {"slowly": 5, "quickly": 5, "gently": 20, "firmly": 4}
    captions = [
        (f"{adverb}{clip}", text) for adverb, count in counts.items() for clip, text in made_up(count, [adverb])
    ]
    rows, account = built(tmp_path, captions)
    assert set(rows.clustered_adverb) == {"slowly", "quickly"}
    assert len(account["adverbs_left_out"]) == 32
    assert {adverb: count for adverb, count in account["adverbs_left_out"].items() if count} == {
        "gently": 20,
        "firmly": 4,
    }


def test_a_clip_has_one_span(tmp_path):
    header = ("clip_id", "caption", "start_time", "end_time")
    close = [("a", "He runs slowly.", 1.2, 5.1), ("a", "He cuts fast.", 1.7, 5.9)]
    rows, _ = built(tmp_path, close, header, min_rows=1)
    assert rows[["start_time", "end_time"]].to_numpy().tolist() == [[1.2, 5.9]] * 2
    with pytest.raises(InputError, match=r"'a' has more than one start_time.*youtube_id"):
        built(tmp_path, [*close, ("a", "He jumps fast.", 60, 70)], header)

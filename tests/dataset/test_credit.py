import json

import pandas as pd
import pyarrow as pa
import pytest

import adverb_mining
from adverb_mining.corpora.known import CORPORA
from adverb_mining.dataset.credit import known_corpus
from adverb_mining.provenance import Provenance

CAPTIONS = ["A man walks slowly.", "A woman walks slowly by.", "A man runs quickly."]


def credits_of(dataset, tmp_path):
    """All that names a source: the report, the card and the Croissant file."""
    adverb_mining.export(dataset.folder, tmp_path / "exported")
    files = [dataset.report, tmp_path / "exported/README.md", tmp_path / "exported/croissant.json"]
    return ["Wang et al." in file.read_text(encoding="utf-8") for file in files]


@pytest.mark.parametrize(("video", "is_credited"), [("dQw4w9WgXcQ", True), ("kitchen_004", False)])
def test_files_in_the_layout_of_vatex_are_credited_only_with_its_kind_of_videos(tmp_path, video, is_credited):
    entries = [{"videoID": f"{video}_0000{n}0_0000{n}9", "enCap": [text]} for n, text in enumerate(CAPTIONS)]
    (tmp_path / "train.json").write_text(json.dumps(entries))
    dataset = adverb_mining.build(tmp_path / "train.json", tmp_path / "out", min_rows=1)
    assert credits_of(dataset, tmp_path) == [is_credited] * 3


def test_a_users_table_named_vatex_is_their_own_and_keeps_each_caption_of_a_row(tmp_path):
    clips = ["dQw4w9WgXcQ_000000_000010"] * 2 + ["9bZkp7q19f0_000000_000010"]
    pd.DataFrame({"clip_id": clips, "caption": CAPTIONS}).to_csv(tmp_path / "vatex.csv", index=False)
    built = adverb_mining.build(tmp_path / "vatex.csv", tmp_path / "out", min_rows=1)
    assert credits_of(built, tmp_path) == [False] * 3
    for out in ("out", "again"):
        page = adverb_mining.split(built.folder, tmp_path / out).report.read_text(encoding="utf-8")
        assert all(caption in page for caption in CAPTIONS)
        assert "Your own files" in page


@pytest.mark.parametrize(("clip_id", "corpus"), [("dQw4w9WgXcQ_000000_000010", CORPORA["vatex"]), ("take1", None)])
def test_annotations_with_no_record_are_told_by_their_ids(clip_id, corpus):
    rows = pa.table({"clip_id": [clip_id], "youtube_id": ["dQw4w9WgXcQ"]})
    assert known_corpus("vatex", Provenance(), rows) is corpus

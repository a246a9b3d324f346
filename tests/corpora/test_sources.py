import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import adverb_mining
from adverb_mining.corpora import sources
from adverb_mining.corpora.clip_columns import TableOptions
from adverb_mining.corpora.locating import locate
from adverb_mining.corpora.sources import read_corpora
from adverb_mining.io.user_file import File

CAPTION = "A man slowly cuts the bread"


def captions_in(path):
    (reading,) = read_corpora(locate(path), TableOptions())
    return [caption for batch in reading.batches() for caption in batch["caption"].to_pylist()], reading


def test_a_list_of_captions_that_hugging_face_saved_is_read(tmp_path):
    features = {"captions": [{"dtype": "string", "_type": "Value"}]}
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    pq.write_table(pa.table({"clip_id": ["a"], "captions": [[CAPTION]]}, metadata=metadata), tmp_path / "own.parquet")
    assert captions_in(tmp_path / "own.parquet")[0] == [CAPTION]


@pytest.mark.parametrize("kind", [pa.list_(pa.string()), pa.large_list(pa.large_string())])
def test_a_parquet_row_with_no_captions_is_counted(tmp_path, kind):
    lists = pa.array([[], [CAPTION, "Bread"], None], kind)
    pq.write_table(pa.table({"clip_id": ["a", "b", "c"], "captions": lists}), tmp_path / "own.parquet")
    captions, reading = captions_in(tmp_path / "own.parquet")
    assert captions == [CAPTION, "Bread"]
    assert [record.record for record in reading.unusable_records] == ["row 1", "row 3"]


def test_the_json_files_of_a_folder_are_not_held_at_once(tmp_path, monkeypatch):
    for name in "abc":
        (tmp_path / f"{name}.info.json").write_text(json.dumps({"id": name, "formats": []}))
    (tmp_path / "a.srt").write_text(f"1\n00:00:01,000 --> 00:00:03,000\n{CAPTION}\n")
    files = {path: File(path) for path in tmp_path.iterdir()}
    monkeypatch.setattr(sources, "unpack", lambda path, encoding: [files[path]])
    assert captions_in(tmp_path)[0] == [CAPTION]
    assert not any("json" in vars(file) for file in files.values())


def test_a_corpus_with_no_rows_keeps_its_name_when_split_again(tmp_path):
    (tmp_path / "my_adverbs.csv").write_text(f"clip_id,caption\na,{CAPTION}\n")
    adverb_mining.build([tmp_path / "my_adverbs.csv", "sample"], tmp_path / "out", workers=1)
    assert "my-adverbs" in adverb_mining.split(tmp_path / "out").manifest["corpora"]

"""Tables as people hold them in memory."""

import datetime
import subprocess
import sys
from pathlib import Path

import datasets
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from inputs import read

from adverb_mining import InputError
from adverb_mining.io.tables.inputs import as_input
from adverb_mining.searching.score_table import read_scores

TEXTS = ["He walks slowly.", "She runs quickly."]
FRAME = pd.DataFrame({"clip_id": ["7", "8"], "caption": TEXTS})
SPANS = [(1.5, 3.0), (4.0, 6.1)]


def cells(table, *names, **columns):
    return [tuple(row[name] for name in names) for row in read(table, **columns)[1]]


def with_levels(*labels):
    return FRAME.set_axis(pd.MultiIndex.from_tuples(labels), axis=1)


SAME_AS_FRAME = {
    "named index": FRAME.set_index("clip_id"),
    "index and column": FRAME.set_index("clip_id", drop=False),
    "unnamed index of ids": pd.DataFrame({"caption": TEXTS}, index=["7", "8"]),
    "unnamed index beside ids": FRAME.set_axis(["x", "y"]),
    "levels of rows": FRAME.assign(writer=[1, 1]).set_index(["writer", "clip_id"]),
    "inner levels": with_levels(("meta", "clip_id"), ("words", "caption")),
    "outer levels": with_levels(("clip_id", ""), ("caption", "first")),
    "copied column": pd.concat([FRAME, FRAME["clip_id"]], axis=1),
    "unrelated namesakes": pd.concat([FRAME, pd.DataFrame([[1, 2], [3, 4]], columns=[0, 0])], axis=1),
    "categories": FRAME.astype("category"),
    "mixed categories": FRAME.assign(clip_id=pd.Categorical([7, "8"])),
    "objects": FRAME.astype(object),
    "arrow types": FRAME.convert_dtypes(dtype_backend="pyarrow"),
    "floats": FRAME.assign(clip_id=[7.0, 8.0]),
    "half floats": FRAME.assign(clip_id=np.float16([7, 8])),
    "sparse": FRAME.assign(clip_id=pd.arrays.SparseArray([7, 8])),
    "mixed ids": FRAME.assign(clip_id=[np.float32(7), "8"]),
    "bytes and paths": FRAME.assign(clip_id=[b"7", Path("8")]),
    "unconvertible": FRAME.assign(a=[object(), {1: {2}}], b=[1j, 2j], c=[np.zeros((64, 64, 64)), None], d=[b"\xff", 1]),
    "dates": FRAME.assign(
        day=pd.period_range("2020", periods=2), at=pd.to_datetime(["2020", None]), cut=pd.cut([1, 2], 2)
    ),
    "arrays": FRAME.assign(caption=[np.array(TEXTS[:1]), tuple(TEXTS[1:])]),
    "a list and a text": FRAME.assign(caption=[TEXTS[:1], TEXTS[1]]),
    "dicts": FRAME.assign(caption=[{"text": text, "score": np.int8(1)} for text in TEXTS]),
    "batch": pa.RecordBatch.from_pandas(FRAME),
    "chunks": pa.concat_tables([pa.table(FRAME[:1]), pa.table(FRAME[1:])]),
    "numpy's records": FRAME.to_records(index=False),
    "to_dict": FRAME.to_dict(),
    "dict of arrays": {"clip_id": np.array([7, 8]), "caption": pd.Series(TEXTS, index=[5, 0])},
    "dict by id": dict(zip("78", TEXTS, strict=True)),
    "dict of lists by id": {7: TEXTS[:1], 8: TEXTS[1:]},
    "one division": datasets.DatasetDict(train=datasets.Dataset.from_pandas(FRAME)),
}


@pytest.mark.parametrize("name", SAME_AS_FRAME)
def test_the_shape_of_a_table_changes_nothing(name):
    assert read(SAME_AS_FRAME[name])[1] == read(FRAME)[1]
    assert cells(FRAME, "clip_id", "caption", "youtube_id") == [("7", TEXTS[0], None), ("8", TEXTS[1], None)]


def test_what_can_be_read_only_once_is_read_whole():
    assert read(iter(FRAME.to_dict("records")))[1] == read(pa.table(FRAME).to_reader())[1] == read(FRAME)[1]


def test_columns_that_are_numbers_go_by_their_own_numbers():
    frame = FRAME.set_axis([0, 1], axis=1)
    assert read(frame, clip_id=0, caption=1)[1] == read(FRAME)[1]
    with pytest.raises(InputError, match=r"captions \(DataFrame\): no column is named caption \(it has '0', '1'\)"):
        read(frame)


@pytest.mark.parametrize(
    "times",
    [
        {"start": pd.to_timedelta([1.5, 4], "s"), "end": pd.to_timedelta([3, 6.1], "s")},
        {"start": [datetime.timedelta(seconds=1.5), "0:04"], "end": [np.timedelta64(3, "s"), np.float32(6.1)]},
        {"start": np.float32([1.5, 4]), "end": np.float32([3, 6.1])},
        {"start": [datetime.time(0, 0, 1, 500_000), datetime.time(0, 0, 4)], "end": [3, 6.1]},
        {"timestamp": [np.float32(SPANS[0]), SPANS[1]]},
    ],
)
def test_times_of_any_type_are_seconds(times):
    assert cells(FRAME.assign(**times), "start_time", "end_time") == SPANS


def test_every_kind_of_gap_is_a_gap_and_is_placed_by_the_index():
    captions = pd.Series([TEXTS[0], None, np.nan, pd.NA, pd.NaT], index=[0, 40, 30, 30, pd.NA], dtype=object)
    reading, rows = read(pd.DataFrame({"clip_id": "a", "caption": captions}))
    assert len(rows) == 1
    assert reading.unusable == {"empty caption": 4}
    places = ["index 40 (position 1)", "index 30 (position 2)", "index 30 (position 3)", "index <NA> (position 4)"]
    assert [record.record for record in reading.unusable_records] == places


def test_long_ids_keep_their_digits_or_are_left_out():
    long = 2**60 + 1
    assert cells({"clip_id": [long, 2.0], "caption": TEXTS}, "clip_id") == [(str(long),), ("2",)]
    assert cells(FRAME.assign(clip_id=pd.array([long, None], "Int64")), "clip_id") == [(str(long),)]
    assert cells(FRAME.assign(clip_id=[float(long), 1234567890123.0]), "clip_id") == [("1234567890123",)]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (FRAME[:0], r"captions \(DataFrame\): no usable caption \(it has no rows\)"),
        (pd.DataFrame(), r"no column is named caption \(it has none\)"),
        (datasets.Dataset.from_pandas(FRAME).select([]), "it has no rows"),
        (pd.concat([FRAME, FRAME["caption"].str.upper()], axis=1), "both 'caption' and 'caption' could be"),
        (FRAME.assign(start=[1, "soon"]).set_axis([9, 5]), r"index 5 \(position 1\): start_time is not a clear time"),
        (pa.table({"clip_id": ["a"], "caption": TEXTS[:1], "split": ["x"]}), r"\(Table\), position 0: unknown split"),
        (FRAME.assign(clip_id=[object(), "8"]), "position 0: clip_id holds a list or an object"),
        (FRAME.assign(caption=pd.Series(["\ud800", "a"], dtype=object)), "half a Unicode character"),
        ({"clip_id": ["a"], "caption": TEXTS}, "its columns differ in length"),
        ({"kitchen": FRAME, "garden": "garden.csv"}, "only some of its values are tables"),
        (FRAME[["caption"]], "no column is named clip_id"),
    ],
)
def test_a_faulty_table_gets_an_error_that_points_at_it(table, message):
    with pytest.raises(InputError, match=message):
        read(table)


def test_a_dataset_gives_its_own_rows_with_words_for_classes_and_decodes_no_video():
    videos = [{"bytes": b"\xffnot a video", "path": f"{name}.mp4"} for name in "abc"]
    features = {"video": datasets.Video(), "split": datasets.ClassLabel(names=["test", "train"])}
    dataset = datasets.Dataset.from_dict({"video": videos, "text": ["x", *TEXTS], "split": [1, 0, -1]})
    dataset = dataset.cast(datasets.Features(dataset.features | features)).select([2, 0, 1])
    dataset = dataset.filter(lambda text: text != "x", input_columns="text")
    dataset.set_format("torch", columns=["split"])
    expected = [("c.mp4", TEXTS[1], None), ("b.mp4", TEXTS[0], "test")]
    assert cells(dataset, "clip_id", "caption", "division") == expected
    assert dataset.format["type"] == "torch"
    assert cells(dataset.with_format(None).to_iterable_dataset(), "clip_id", "caption", "division") == expected


def test_the_keys_of_a_dataset_dict_are_read_as_the_files_of_a_folder_are(tmp_path):
    parts = {name: pd.DataFrame({"id": [0, 1], "caption": TEXTS}) for name in ("test", "train")}
    for name, frame in parts.items():
        frame.to_parquet(tmp_path / f"{name}.parquet")
    held = datasets.DatasetDict({name: datasets.Dataset.from_pandas(frame) for name, frame in parts.items()})
    expected = [("test_0", "test"), ("test_1", "test"), ("train_0", "train"), ("train_1", "train")]
    for source in (tmp_path, held, parts):
        assert cells(source, "clip_id", "division") == expected


def test_scores_may_have_their_clips_as_an_unnamed_index():
    scores = pd.DataFrame(np.eye(2), index=["a", "b"], columns=["cook", "run"])
    for frame in (scores, scores.assign(clip_id=scores.index)):
        table = read_scores(as_input(frame, "scores"))
        assert (table.clip_ids.to_pylist(), table.concepts) == (["a", "b"], ["cook", "run"])


def test_reading_imports_no_library_of_tables_for_the_caller():
    code = "import sys, adverb_mining; adverb_mining.mine(['He walks slowly']); sys.exit('datasets' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)

import csv
import gzip
import io
import json

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from inputs import read, saved, write_table

from adverb_mining import InputError
from adverb_mining.corpora.clip_columns import TableOptions
from adverb_mining.corpora.locating import locate
from adverb_mining.corpora.sources import read_corpora
from adverb_mining.io.tables.blocks import MAX_LINE
from adverb_mining.io.tables.reader import read_batches
from adverb_mining.io.tables.rows import BATCH_ROWS
from adverb_mining.io.user_file import File

HEADER = ["clip_id", "caption", "start_time", "end_time"]
ROWS = [["007", 'He says "go", then runs; fast', 1.5, 83.5], ["NA", "Zoë walks slowly", 0.0, 3723.25]]
CLEAN = (
    "clip_id,caption,start_time,end_time\n"
    + '007,"He says ""go"", then runs; fast",1.5,83.5\nNA,Zoë walks slowly,0,3723.25\n'
)
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)
SAVED_AS = {
    "clean.csv": CLEAN,
    "excel.csv": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old-mac.csv": CLEAN.replace("\n", "\r"),
    "titled.CSV": "My captions\n,,,\n" + CLEAN + ",,,\n\n",
    "joined.csv": CLEAN.replace("\nNA", "\nclip_id,caption,start_time,end_time\n\nNA"),
    "typed.csv": CLEAN.replace("clip_id,caption,start_time,end_time", " Clip ID , Sentence, Start (s), END").replace(
        "007,", "007 , "
    ),
    "trailing.csv": CLEAN.replace("end_time\n", "end_time,\n"),
    "clock.csv": CLEAN.replace("83.5", "00:01:23.5").replace("3723.25", '"1:02:03,250"').replace("1.5,", "0:01.5,"),
    "german.csv": "clip_id;caption;start_time;end_time\n"
    + '007;"He says ""go"", then runs; fast";1,5;83,500\nNA;Zoë walks slowly;0;3723,25\n',
    "bare.tsv": "\n".join("\t".join(map(str, row)) for row in [HEADER, *ROWS]),
    "quoted.tsv": pd.DataFrame(RECORDS).to_csv(sep="\t"),
    "records.json": json.dumps(RECORDS),
    "wrapped.json": json.dumps({"version": 2, "videos": [], "annotations": RECORDS}),
    "columns.json": pd.DataFrame(RECORDS).to_json(),
    "lines.jsonl": "\ufeff" + LINES + "\n",
    "lines.json": LINES,
}


def cells(path, **columns):
    return [[row[name] for name in HEADER] for row in read(path, **columns)[1]]


@pytest.mark.parametrize("name", SAVED_AS)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, name):
    assert cells(saved(tmp_path, name, SAVED_AS[name])) == ROWS
    assert cells(saved(tmp_path, f"{name}.gz", gzip.compress(SAVED_AS[name].encode()))) == ROWS


def test_parquet_with_categories_and_durations(tmp_path):
    frame = pd.DataFrame(RECORDS).astype({"clip_id": "category"})
    frame.assign(end_time=pd.to_timedelta(frame.end_time, unit="s")).to_parquet(tmp_path / "table.parquet")
    assert cells(tmp_path / "table.parquet") == ROWS


def test_a_list_of_captions_gives_a_row_each(tmp_path):
    records = [{"video": "a", "captions": ["One", "Two"]}, {"video": "b", "captions": ["Three"]}]
    pd.DataFrame(records).to_parquet(tmp_path / "lists.parquet")
    by_id = saved(tmp_path, "by-id.json", json.dumps({"a": ["One", "Two"], "b": "Three"}))
    for path in (tmp_path / "lists.parquet", saved(tmp_path, "lists.json", json.dumps(records)), by_id):
        assert [row[:2] for row in cells(path)] == [["a", "One"], ["a", "Two"], ["b", "Three"]]


def test_a_quote_that_opens_a_tsv_cell_swallows_nothing(tmp_path):
    path = saved(tmp_path, "t.tsv", 'clip_id\tcaption\na\t"Go, he says\nb\t"Stop" she says\nc\tplain\n')
    assert [row[1] for row in cells(path)] == ['"Go, he says', '"Stop" she says', "plain"]


def test_bare_quotes_in_two_tsv_rows_do_not_join_them(tmp_path):
    path = saved(tmp_path, "t.tsv", 'clip_id\tcaption\na\t"Go, he says\nb\tA nail of 3"\n')
    assert [row[1] for row in cells(path)] == ['"Go, he says', 'A nail of 3"']


def test_divisions_come_from_json_keys_and_from_the_names_in_a_folder(tmp_path):
    keyed = saved(tmp_path, "keyed.json", json.dumps({"train": RECORDS[:1], "test": RECORDS[1:]}))
    folder = tmp_path / "parts"
    folder.mkdir()
    for name, record in zip(("a-train-00.jsonl", "b_test.jsonl"), RECORDS, strict=True):
        saved(folder, name, json.dumps(record))
    for source in (keyed, folder):
        assert [row["division"] for row in read(source)[1]] == ["train", "test"]
        assert [row["division"] for row in read(source, split="")[1]] == [None, None]


def test_a_video_and_a_span_name_the_clip(tmp_path):
    path = saved(tmp_path, "t.csv", "id,Video ID,start,end,text,subset\n1,abc,1.5,4,One,Training\n2,abc,,,Two,val\n")
    rows = [(row["clip_id"], row["youtube_id"], row["division"]) for row in read(path)[1]]
    assert rows == [("abc_1.5_4", "abc", "train"), ("abc", "abc", "validation")]


def test_options_name_columns_or_ignore_them(tmp_path, cli):
    path = saved(tmp_path, "t.csv", "Key,What happens,split\nk,A man runs fast,fold-1\n")
    out = tmp_path / "m.parquet"
    assert "--caption-column" in cli("mine", path, "--out", out, code=1)
    cli("mine", path, "--out", out, "--clip-column", "key", "--caption-column", "what happens", "--split-column", "")
    assert pd.read_parquet(out).clip_id.tolist() == ["k"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "", "no column is named caption"),
        ("t.csv", "clip_id,caption\n", "no usable caption"),
        ("t.csv", "clip_id,text,sentence\na,b,c\n", "both 'text' and 'sentence'.*columns"),
        ("t.csv", "clip_id,caption\na,one\nb,two, three\n", "row 3: more cells"),
        ("t.csv", 'clip_id,caption\na,"never closed\nb,two\n', "row 2: .*double quotes"),
        ("t.csv", 'clip_id,caption,start\na,one,"1,234"\n', r"row 2: start_time is not a clear time \('1,234'\)"),
        ("t.csv", "clip_id,caption\na,café\n".encode("cp1252"), "not UTF-8.*caf.*encoding"),
        ("t.csv", "clip_id,caption\na,b\n".encode("utf-16"), "not UTF-8"),
        ("t.csv", "clip_id,caption,split\na,b,fold\n", "row 2: unknown split"),
        ("t.jsonl", '{"id": 1, "text": "a"}\n{"id": 2,\n', "line 2: not valid JSON"),
        ("t.jsonl", '{"id": 1, "text": "a"}\n{"id": 2, "text": {"en": "a"}}\n', "line 2: caption holds a list"),
        ("t.jsonl", '{"id": 1, "text": "a\\ud83d"}\n', "line 1: caption holds half a Unicode character"),
        ("t.csv", "caption\nHe runs fast\n", "no column is named clip_id"),
        ("t.csv", "id,gif_id,caption\n1,a,He runs\n", "either 'id' or 'gif_id'"),
        ("t.csv", "video,timestamp,caption\na,\"[[0, 1], [1, 2]]\",\"['a', 'b', 'c']\"\n", "row 2: its lists differ"),
        ("t.xlsx", "not a workbook", "not readable as a workbook"),
        ("t.json", "[]", "no column"),
        ("t.parquet", "not parquet", "not readable as Parquet"),
    ],
)
def test_what_is_ambiguous_or_undecodable_is_named(tmp_path, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read(saved(tmp_path, name, content))


def test_unusable_records_are_counted(tmp_path):
    rows = [["a", "fine", 0, 1], ["", "no id", 0, 1], ["b", " ", 0, 1], ["c", "x" * 200_000, 0, 1], ["d", "late", 5, 2]]
    reading, kept = read(write_table(tmp_path / "t.csv", rows, HEADER))
    assert len(kept) == 1
    assert [record.record for record in reading.unusable_records] == ["row 3", "row 4", "row 5", "row 6"]


def test_a_bad_record_late_in_a_file_costs_only_itself(tmp_path):
    good = b"a,fine,1\n"
    bad = [b"b,one,2,extra\n", b"d,two,soon\n", b"e," + b"x" * 2 * MAX_LINE + b",4\n"]
    reading, rows = read(
        saved(tmp_path, "t.csv", b"clip_id,caption,start\n" + good * BATCH_ROWS + b"".join(bad) + good)
    )
    assert len(rows) == BATCH_ROWS + 1
    assert sorted(record.record for record in reading.unusable_records) == [f"row {BATCH_ROWS + n}" for n in (2, 3, 4)]


def test_a_folder_of_tables_is_one_corpus(tmp_path):
    folder = tmp_path / "My Corpus"
    folder.mkdir()
    saved(folder, "part-0.csv", CLEAN)
    saved(folder, "part-1.jsonl", LINES)
    saved(folder, "prices.csv", "a,b\n1,2\n")
    saved(folder, "settings.json", '{"name": "mine", "version": 2, "sizes": {"text": 3}}')
    reading, rows = read(folder)
    assert (reading.corpus, len(rows), reading.skipped_files) == ("my-corpus", 4, ["prices.csv", "settings.json"])


@pytest.mark.parametrize("name", ["t.csv", "t.jsonl"])
def test_wide_rows_make_short_batches_and_an_endless_line_is_refused(tmp_path, monkeypatch, name):
    monkeypatch.setattr("adverb_mining.io.tables.blocks.BLOCK_CHARACTERS", 100_000)
    monkeypatch.setattr("adverb_mining.io.tables.blocks._PIECES_TO_SKIP", 2)
    frame = pd.DataFrame({"id": range(450), "text": "A lake.", "notes": "x" * 2000})
    text = frame.to_csv() if name == "t.csv" else frame.to_json(orient="records", lines=True)
    sizes = [len(rows) for rows in read_batches(File(saved(tmp_path, name, text)), TableOptions().caption_columns())]
    assert sum(sizes) == 450
    assert max(sizes) <= 51
    with pytest.raises(InputError, match="has a line of over 2,000,000 characters"):
        read(saved(tmp_path, name, text + "x" * 4 * MAX_LINE))


def test_two_tables_of_one_name_stay_apart(tmp_path):
    for name in ("a", "b"):
        (tmp_path / name).mkdir()
    paths = [saved(tmp_path / name, "captions.csv", CLEAN) for name in ("a", "b", "a")]
    assert [reading.corpus for reading in read_corpora(locate(paths), TableOptions())] == ["b-captions", "captions"]


TEXT = st.text(
    st.characters(codec="utf-8", exclude_categories=["Cc", "Zs", "Zl", "Zp"]) | st.sampled_from(' ",;\t\n'), min_size=1
)


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(
    st.lists(st.tuples(TEXT, TEXT).map(lambda row: [f"x{cell}x" for cell in row]), min_size=1), st.sampled_from(",;\t|")
)
def test_whatever_the_csv_module_writes_comes_back(tmp_path_factory, rows, delimiter):
    if delimiter == "\t":  # a cell with both a tab and a line end could be two rows with bare quotes
        rows = [[cell.replace("\t", " ") for cell in row] for row in rows]
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([HEADER[:2], *rows])
    assert [row[:2] for row in cells(saved(tmp_path_factory.mktemp("table"), "t.csv", text.getvalue()))] == rows

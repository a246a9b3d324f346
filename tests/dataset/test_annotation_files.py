import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from adverb_mining import InputError
from adverb_mining.dataset.annotation_files import read_annotations
from adverb_mining.dataset.annotation_tables import read_rows
from adverb_mining.io.tables.spreadsheet import write_csv
from adverb_mining.schema import ANNOTATIONS


def read(tmp_path, text):
    (tmp_path / "rows.csv").write_text(text)
    return read_rows(tmp_path / "rows.csv", "mine").to_pydict()


def test_regadas_and_activitynets_spellings(tmp_path):
    rows = read(tmp_path, "clip_id,split,verb,adverb,sentence,action_label\nv,val_2,cut,finely, He cuts finely.,3\n")
    assert (rows["division"], rows["clustered_action"], rows["caption"]) == (["test"], ["cut"], ["He cuts finely."])


def test_a_weak_timestamp_gives_twenty_seconds_within_the_video(tmp_path):
    rows = read(tmp_path, "id,vid_id,weak_timestamp,action,adverb\n1,v,4,cut,finely\n2,v,30,cut,finely\n")
    assert (rows["start_time"], rows["end_time"]) == ([0, 20], [14, 40])


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("a,#NAME?,train,cut,finely", "row 2: a spreadsheet has replaced the youtube_id"),
        ("a,v,fold3,cut,finely", "row 2: unknown split .*or delete the column"),
        ("a,v,train,cut,", "row 2: no clustered_adverb"),
    ],
)
def test_a_fault_names_its_row(tmp_path, row, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, f"clip_id,youtube_id,split,action,adverb\n{row}\n")


def test_our_file_reads_alike_after_pandas_and_after_a_spreadsheet(sample_dataset, tmp_path):
    ours = pq.read_table(sample_dataset / "annotations/vatex.parquet")
    ours = ours.set_column(ANNOTATIONS.get_field_index("caption"), "caption", pa.repeat("=1+1", len(ours)))
    pq.write_table(ours, tmp_path / "ours.parquet")
    pd.read_parquet(tmp_path / "ours.parquet").to_parquet(tmp_path / "pandas.parquet")
    write_csv(ours, tmp_path / "sheet.csv", for_excel=True)
    for name in ("ours.parquet", "pandas.parquet", "sheet.csv"):
        assert read_rows(tmp_path / name, "vatex").equals(ours), name


def test_our_file_is_still_checked_once_edited(sample_dataset, tmp_path):
    ours = pq.read_table(sample_dataset / "annotations/vatex.parquet")[:2]
    path = tmp_path / "vatex.parquet"
    pq.write_table(pa.concat_tables([ours, ours]), path)
    assert len(set(read_rows(path, "vatex")["row_id"].to_pylist())) == 4
    pq.write_table(ours.set_column(2, "clip_id", pa.array(["a", None])), path)
    with pytest.raises(InputError, match="row 2: no clip_id"):
        read_rows(path, "vatex")
    pq.write_table(ours.replace_schema_metadata({"adverb_mining.version": "99"}), path)
    with pytest.raises(InputError, match="a later version"):
        read_rows(path, "vatex")


def test_a_splits_folder_is_not_taken_for_annotations(sample_dataset):
    with pytest.raises(InputError, match=r"holds a split, not annotations.*test\.parquet"):
        read_annotations([sample_dataset / "splits/vatex-seen"])

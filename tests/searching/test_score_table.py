import gzip

import numpy as np
import pandas as pd
import pytest

from adverb_mining import InputError
from adverb_mining.searching.score_table import read_scores

FRAME = pd.DataFrame({"clip_id": ["007", "NA", "-x"], "Horse": [0.5, -2e-5, np.nan], "stir, slowly": [1, 2, 3]})
TEXT = FRAME.to_csv(index=False)
SAVERS = {
    "plain.csv": lambda path: path.write_text(TEXT),
    "numbered.csv": FRAME.to_csv,
    "excel.csv": lambda path: FRAME.to_csv(path, index=False, sep=";", decimal=",", encoding="utf-8-sig"),
    "titled.csv": lambda path: path.write_text(f"My scores\n\n{TEXT},,\n"),
    "last.csv": lambda path: FRAME[["Horse", "stir, slowly", "clip_id"]].to_csv(path, index=False, na_rep="NA"),
    "tabs.tsv": lambda path: FRAME.rename(columns={"clip_id": "Video ID"}).to_csv(path, index=False, sep="\t"),
    "packed.csv.gz": lambda path: path.write_bytes(gzip.compress(TEXT.encode())),
    "book.xlsx": lambda path: FRAME.to_excel(path, index=False),
    "by-clip.json": lambda path: FRAME.set_index("clip_id").to_json(path, orient="index"),
    "table.parquet": FRAME.set_index("clip_id").to_parquet,
    "lines.jsonl": lambda path: FRAME.to_json(path, orient="records", lines=True),
}


@pytest.mark.parametrize("name", SAVERS)
def test_every_way_of_saving_reads_the_same(tmp_path, name):
    SAVERS[name](tmp_path / name)
    table = read_scores(tmp_path / name)
    assert (table.clip_ids.to_pylist(), table.concepts) == (["007", "NA", "-x"], ["Horse", "stir, slowly"])
    np.testing.assert_allclose(table.scores, FRAME.iloc[:, 1:], rtol=1e-6)


def test_batches_are_joined_in_order(tmp_path):
    (tmp_path / "s.tsv").write_text("clip_id\ta\n" + "".join(f"c{row}\t{row}\n" for row in range(45_000)))
    assert read_scores(tmp_path / "s.tsv").scores[:, 0].tolist() == list(range(45_000))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no column is named clip_id"),
        ("name,a\nx,1\n", "no column is named clip_id"),
        ("clip_id,a\n", "holds no clips"),
        ("clip_id\nx\n", "has no concept"),
        ("clip_id,a,a\nx,1,2\n", "2 columns are named 'a'"),
        ("clip_id,a\nx,1\nx,2\n", "clip 'x' has several rows"),
        ("clip_id,a\nx,1\n,2\n", "row 3: no clip_id"),
        ("clip_id,a\nx,1\ny,high\n", r"row 3: .*for a \('high'\)"),
        ("clip_id,a\nx,1\ny,inf\n", "row 3"),
        ('clip_id,a\nx,"1,234"\n', "row 2"),
        ("clip_id,a\nx,1\n#NAME?,2\n", "row 3: a spreadsheet has replaced"),
        ("clip_id,a\nx,1,2\n", "row 2: more cells"),
    ],
)
def test_a_fault_is_named(tmp_path, text, message):
    (tmp_path / "s.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_scores(tmp_path / "s.csv")


@pytest.mark.parametrize("name", ["Total", "TOTAL:", "Grand Total", "Average"])
def test_a_row_that_sums_up_is_no_clip(tmp_path, name):
    (tmp_path / "s.csv").write_text(f"clip_id,a,b\ntotal_recall,1,2\n{name},1,=SUM\n")
    assert read_scores(tmp_path / "s.csv").clip_ids.to_pylist() == ["total_recall"]

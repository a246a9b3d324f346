import json
from collections import Counter
from itertools import chain

import pandas as pd
import pyarrow as pa
import pytest
from scipy.stats import chisquare

import adverb_mining
from adverb_mining.audit.answer_log import read_answers
from adverb_mining.audit.audit_folder import read_audit
from adverb_mining.audit.sampling import Design, Population
from adverb_mining.dataset.annotation_files import read_annotations
from adverb_mining.errors import InputError, OutputError

SIZES = {"slowly": 900, "quickly": 100, "gently": 4}


def adverbs(audit):
    return Counter(audit.rows["clustered_adverb"].to_pylist())


def test_a_draw_depends_on_the_seed_and_not_on_the_order_of_rows(annotations):
    rows = read_annotations([annotations(SIZES)])[0].rows
    backwards = rows.take(pa.array(range(len(rows) - 1, -1, -1)))
    first, _ = Population(rows).draw(Design(count=50, seed=0))
    again, _ = Population(backwards).draw(Design(count=50, seed=0))
    other, _ = Population(rows).draw(Design(count=50, seed=1))
    assert first.equals(again)
    assert len(set(first["item"].to_pylist()) & set(other["item"].to_pylist())) < 15


@pytest.mark.parametrize("stratify", [False, True])
def test_every_row_is_as_likely_to_be_drawn_and_to_come_first(annotations, stratify):
    population = Population(read_annotations([annotations({"slowly": 10, "quickly": 10})])[0].rows)
    draws = [population.draw(Design(4, stratify=stratify, seed=seed))[0]["item"].to_pylist() for seed in range(300)]
    for counts in Counter(chain.from_iterable(draws)), Counter(items[0] for items in draws):
        assert len(counts) == 20
        assert chisquare(list(counts.values())).pvalue > 0.001


@pytest.mark.parametrize(
    ("allocation", "expected"), [(None, [48, 48, 4]), ("square-root", [72, 24, 4]), ("proportional", [89, 10, 1])]
)
def test_allocations(draw, allocation, expected):
    drawn = adverbs(draw(SIZES, count=100, stratify=True, allocation=allocation))
    assert [drawn[adverb] for adverb in SIZES] == expected


@pytest.mark.parametrize(("precision", "rows"), [(0.5, 356), (0.9, 137)])
def test_a_margin_needs_the_rows_that_wilsons_formula_gives(annotations, tmp_path, precision, rows):
    """For ±5 points Wilson's needs 381 rows at 0.5 and 141 at 0.9; of N rows, n N / (n + N - 1) do as well."""
    source = annotations({"slowly": 5500})
    drawn = adverb_mining.audit_sample(source, tmp_path / "a", margin=0.05, expected_precision=precision)
    assert drawn.rows == pytest.approx(rows, abs=2)
    assert 0.049 < drawn.margin <= 0.05


def test_equal_shares_need_more_rows_for_the_same_margin(draw):
    sizes = {"slowly": 1500, "quickly": 200, "gently": 200}
    assert len(draw(sizes, margin=0.08, stratify=True).rows) > 1.5 * len(draw(sizes, margin=0.08).rows)


def test_a_small_dataset_is_taken_whole_with_its_repeats(draw):
    audit = draw({"slowly": 3}, {"clip_id": "same"})
    assert len(set(audit.items)) == 3
    assert audit.rows["antonym"].to_pylist() == ["quickly"] * 3


@pytest.mark.parametrize("stratify", [False, True])
def test_enlarging_keeps_the_answers_and_another_draw_is_refused(draw, answer, stratify):
    small = draw(SIZES, count=20, stratify=stratify)
    answer(small, "ann", ["right"] * 20)
    large = draw(SIZES, count=60, stratify=stratify)
    assert len(read_answers(large.folder, "ann").keys() & large.items) == 20
    with pytest.raises(OutputError, match="rows that ann has answered"):
        draw(SIZES, count=60, stratify=stratify, seed=1)
    assert read_audit(large.folder).items == large.items


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--count 5 --margin 0.1", "Give one"),
        ("--count 0", "1 or more"),
        ("--margin 5", "0.05 for five points"),
        ("--margin nan", "0.05 for five points"),
        ("--expected-precision 90", "such as 0.9"),
        ("--allocation equal", "Add --stratify"),
        ("--stratify --count 2", "2 rows cannot cover 3 adverbs"),
        ("--corpus vatex", "Choose from mine"),
    ],
)
def test_bad_options(cli, annotations, tmp_path, options, message):
    assert message in cli("audit", "sample", annotations(SIZES), "--out", tmp_path / "a", *options.split(), code=1)
    assert not (tmp_path / "a").exists()


def test_no_rows(annotations, tmp_path):
    with pytest.raises(InputError, match="no rows to sample"):
        adverb_mining.audit_sample(annotations({}), tmp_path / "a")


def test_other_peoples_files_are_safe(cli, annotations, tmp_path):
    source = annotations(SIZES)
    assert "not a folder" in cli("audit", "sample", source, "--out", source, code=1)
    (tmp_path / "sample.parquet").write_text("mine")
    assert "not written by adverb-mining" in cli("audit", "sample", source, "--out", tmp_path, code=1)
    assert (tmp_path / "sample.parquet").read_text() == "mine"


def test_a_changed_sample_and_a_later_format_are_refused(draw):
    folder = draw(SIZES).folder
    pd.read_parquet(folder / "sample.parquet").head(5).to_parquet(folder / "sample.parquet")
    with pytest.raises(InputError, match="has changed"):
        read_audit(folder)
    manifest = json.loads((folder / "manifest.json").read_text())
    (folder / "manifest.json").write_text(json.dumps(manifest | {"format_version": 99}))
    with pytest.raises(InputError, match="later version"):
        read_audit(folder)


def test_the_published_release(cli, shared, tmp_path):
    printed = cli("audit", "sample", shared / "data/published", "--corpus", "vatex", "--stratify", "--out", tmp_path)
    assert "200 of the 14,617 rows" in printed
    drawn = adverbs(read_audit(tmp_path))
    assert len(drawn) == 34
    assert set(drawn.values()) == {5, 6}

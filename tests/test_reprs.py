"""Every result shows itself briefly, with its text escaped, and gives its rows."""

import dataclasses
import inspect
import re
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from toy_task import make_toy

import adverb_mining as api
from adverb_mining.clips.ledger import Entry
from adverb_mining.io.reprs import Result

MARKUP = "<script>alert($1$)</script>"
OWN_TAGS = {"div", "p", "b", "i", "table", "thead", "tbody", "tr", "th", "td"}
MADE_BY_USERS = {"Clip", "Corpus", "Unusable"}
WITH_ROWS = {
    *("Agreed", "AuditReport", "Checked", "Cleaned", "Compared", "ComparedCorpus", "Consensus", "Dataset"),
    *("Evaluation", "Explanation", "Fetched", "LoadedSplit", "Mined", "Predictions", "Ranking", "ResultTables"),
    *("SplitResults", "Trained", "Verified"),
}


def result_classes():
    names = []
    for name in api.__all__:
        exported = getattr(api, name)
        if inspect.isclass(exported) and not issubclass(exported, Exception) and name not in MADE_BY_USERS:
            names.append(name)
    return names


def dataset_results(folder):
    captions = [f"She cuts the bread {adverb}. {MARKUP}" for adverb in ("slowly", "quickly")] * 50
    clips = pd.DataFrame({"clip_id": [f"clip-{number}" for number in range(100)], "caption": captions})
    clips.to_csv("captions.csv", index=False)
    dataset = api.build("captions.csv", folder / "dataset", workers=1)
    split = dataset.split_folders["captions-seen"]
    cleaned = api.clean(split, "cleaned", workers=1)
    yield from (dataset, cleaned, api.check(split), api.export(dataset, "exported", format="csv"))
    yield api.compare(dataset, api.build("captions.csv", "again", workers=1), workers=1)
    yield api.mine("captions.csv", "mentions.parquet", workers=1)
    yield api.explain(captions[0])

    yield api.audit_sample(dataset, "audit", count=30)
    yield api.audit_export("audit", "sheet.csv")
    pd.read_csv("sheet.csv").assign(answer="right", note=MARKUP).to_csv("filled.csv", index=False)
    yield api.audit_import("audit", "filled.csv", reviewer="Ann")
    yield api.audit_report("audit")
    yield api.audit_apply("audit", dataset, folder / "verified")
    with api.audit_review("audit", port=0) as review:
        yield review


def model_results(folder):
    toy = make_toy(folder / "toy")
    yield toy.train("runs/one", method="linear")
    yield api.results("runs")
    yield api.predict("runs/one", toy.rows("test")["clip_id"].tolist(), action="cook")
    yield api.load_split(toy.split)
    Path("arrays").mkdir()
    np.save("arrays/clip.npy", np.ones((3, 4)))
    stored = api.import_features("arrays", folder / "imported")
    yield dataclasses.replace(stored, broken={f"{MARKUP}{number}": MARKUP for number in range(1000)})
    clip_ids = [f"{MARKUP}{number}" for number in range(1000)]
    index = api.Index(clip_ids, ["cook", "run"], np.random.default_rng(0).random((1000, 2)), str(toy.glove))
    yield from (index, index.search("cook"))


def other_results():
    votes = pd.DataFrame({"item": [f"{MARKUP}{number}" for number in range(1000)], "voter": MARKUP, "vote": "yes"})
    votes.to_csv("votes.csv", index=False)
    yield api.audit_consensus("votes.csv", method="majority")
    yield api.combine_votes(np.arange(1000), np.zeros(1000, int), np.ones(1000, bool), method="majority")
    entry = Entry(id=MARKUP, video="video", start=0, end=None, state="gone", detail=MARKUP * 1000)
    yield api.Fetched(Path("clips"), Path("ledger"), [entry] * 1000, 0, MARKUP)


def with_inner_results(value):
    if isinstance(value, Result):
        yield value
    if dataclasses.is_dataclass(value):
        value = vars(value)
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from with_inner_results(item)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """A result of each class, by name. Most come from real calls."""
    folder = tmp_path_factory.mktemp("results")
    with chdir(folder), pytest.MonkeyPatch.context() as patch:
        patch.setenv("ADVERB_MINING_CACHE", str(folder / "cache"))
        made = [*dataset_results(folder), *model_results(folder), *other_results()]
        yield {type(result).__name__: result for result in with_inner_results(made)}


def assert_brief_and_escaped(result):
    assert repr(result).startswith(f"{type(result).__name__}(")
    assert len(repr(result)) < 700
    assert len(repr(result).splitlines()) <= 8
    page = result._repr_html_()
    assert len(page) < 100_000
    assert "table" in set(re.findall(r"</?([^ >]+)", page)) <= OWN_TAGS


@pytest.mark.parametrize("name", result_classes())
def test_each_exported_class_keeps_the_contract(results, name):
    result = results[name]
    assert_brief_and_escaped(result)
    assert hasattr(result, "to_pandas") == (name in WITH_ROWS)
    if name in WITH_ROWS:
        assert isinstance(result.to_pandas(), pd.DataFrame)


def test_what_a_result_shows_is_bounded_whatever_its_data():
    @dataclasses.dataclass
    class Large(Result):
        text: str
        names: list
        counts: dict
        table: pa.Table
        notes: list

    names = [f"{MARKUP}\n{number}" for number in range(10_000)]
    wide_table = pa.table(dict.fromkeys(names[:100], names))
    result = Large("".join(names), names, dict.fromkeys(names, 1), wide_table, names)
    assert_brief_and_escaped(result)
    assert "table=<10,000 rows>" in repr(result)
    assert "the first 40 of 10,000 rows (20 of 100 columns)" in result._repr_html_()
    assert "&lt;script&gt;alert($1$)" in result._repr_html_()


def test_a_build_gives_its_rows_and_leads_to_its_splits(results):
    dataset = results["Dataset"]
    pd.testing.assert_frame_equal(dataset.to_pandas(), pd.read_parquet(dataset.folder / "annotations/captions.parquet"))
    assert "rows=100" in repr(dataset)
    for name, folder in dataset.split_folders.items():
        assert len(api.load_split(folder).test) == dataset.splits[name]["rows"]["test"]


def test_a_build_never_gives_a_later_runs_rows(results):
    dataset = results["Dataset"]
    earlier = dataclasses.replace(dataset, manifest={"files": {"annotations/captions.parquet": "another checksum"}})
    with pytest.raises(api.InputError, match="a later run has replaced it"):
        earlier.to_pandas()


def test_an_evaluation_gives_each_of_its_tables(results):
    evaluation = results["Evaluation"]
    subjects = evaluation.to_pandas().set_index("subject")
    assert subjects.index.tolist() == ["linear", "linear, no action label", "normalised prior", "counts prior"]
    assert subjects.loc["linear", "map_macro_low"] == evaluation.intervals["map_macro"][0]
    assert subjects.loc["counts prior", "paired_accuracy"] == 0.5
    assert [len(evaluation.to_pandas(by)) for by in ("kind", "pair", "adverb")] == [2, 2, 4]
    with pytest.raises(api.InputError, match="Choose from subject, kind, pair, adverb"):
        evaluation.to_pandas("action")

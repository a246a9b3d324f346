"""An adverb with no opposite, from the antonyms table to a search."""

import itertools
import re

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from sklearn.metrics import average_precision_score
from toy_task import NOISE_OF_VIEW, Toy

import adverb_mining
from adverb_mining import InputError
from adverb_mining.baseline.models import METHODS, model_class

VERBS = {"walk": "walks", "run": "runs", "dance": "dances", "jump": "jumps"}
ADVERBS = ["angrily", "quickly", "slowly"]
WIDTH = 28


def own_tables(folder, declaration):
    adverb_mining.copy_clusters(folder)
    with (folder / "adverbs.toml").open("a", encoding="utf-8") as file:
        file.write('angrily = ["angrily"]\nsadly = ["sadly"]\n')
    with (folder / "antonyms.toml").open("a", encoding="utf-8") as file:
        file.write(declaration)
    return folder


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    """Two corpora with as many rows of each action and adverb, and too few of "sadly"."""
    folder = tmp_path_factory.mktemp("unpaired")
    for corpus in ("vatex", "street"):
        rows = [(f"{corpus}-sad", "A man walks sadly.")]
        for number, action, adverb in itertools.product(range(12), VERBS, ADVERBS):
            rows.append((f"{corpus}-{action}-{adverb}-{number}", f"A man {VERBS[action]} {adverb}."))
        pd.DataFrame(rows, columns=["clip_id", "caption"]).to_csv(folder / f"{corpus}.csv", index=False)
    tables = own_tables(folder / "clusters", 'unpaired = ["angrily", "sadly"]\n')
    captions = [folder / "vatex.csv", folder / "street.csv"]
    return adverb_mining.build(captions, folder / "out", clusters=tables, workers=1)


@pytest.mark.parametrize(
    ("declaration", "fault"),
    [
        (
            'unpaired = ["sadly"]',
            'Write angrily = "its opposite", or if it has none, list it as unpaired = ["angrily"]',
        ),
        ('angrily = ""', 'list it as unpaired = ["angrily"]'),
        ('unpaired = ["angrily", "sadly", "slowly"]', "slowly is unpaired, and has an antonym too"),
        ('unpaired = ["angrily", "sadly", "oddly"]', "oddly is not a cluster"),
    ],
)
def test_a_missing_antonym_must_be_declared(tmp_path, declaration, fault):
    with pytest.raises(InputError, match=re.escape(fault)):
        adverb_mining.explain("He walks angrily", clusters=own_tables(tmp_path / "clusters", declaration))


def test_every_kind_of_split_has_it_and_keeps_its_promises(dataset):
    assert dataset.corpora["vatex"]["summary"]["rows"] == 144
    assert dataset.corpora["vatex"]["adverbs_left_out"]["sadly"] == 1
    checked = adverb_mining.check(dataset.folder)
    assert checked.passed
    assert {split.task for split in checked.splits} == set(adverb_mining.defaults.TASKS)
    for split in checked.splits:
        trained, tested = (
            set(pd.read_parquet(split.folder / f"{part}.parquet")["clustered_adverb"]) for part in ("train", "test")
        )
        assert trained == set(ADVERBS)
        assert ("angrily" in tested) == (split.task != "contrast")


def test_nothing_shows_it_as_its_own_antonym(dataset, tmp_path):
    balances = re.findall(r'<table class="balance">.*?</table>', dataset.report.read_text(encoding="utf-8"), re.DOTALL)
    assert "quickly" in balances[0]
    assert "angrily" not in balances[0]
    adverb_mining.export(dataset.folder, tmp_path / "hf")
    assert "quickly/slowly, and with no antonym angrily." in (tmp_path / "hf/README.md").read_text(encoding="utf-8")
    adverb_mining.audit_sample(dataset.folder, tmp_path / "audit")
    sample = pq.read_table(tmp_path / "audit/sample.parquet").to_pydict()
    antonyms = dict(zip(sample["clustered_adverb"], sample["antonym"], strict=True))
    assert antonyms == {"angrily": None, "quickly": "slowly", "slowly": "quickly"}


def test_it_counts_in_map_and_in_no_antonym_metric(dataset, tmp_path, cli):
    assert "needs an antonym to train on angrily" in cli(
        "export", dataset.folder / "splits/vatex-seen", "--out", tmp_path, "--format", "csv"
    )
    split = tmp_path / "vatex-seen"
    (split / "split.json").unlink()
    test = pd.read_csv(split / "test.csv")
    scores = pd.DataFrame(np.random.default_rng(0).normal(size=(len(test), 3)), columns=ADVERBS)
    scores.assign(clip_id=test["clip_id"], action=test["clustered_action"]).to_csv(tmp_path / "own.csv", index=False)
    result = adverb_mining.evaluate(split, predictions=tmp_path / "own.csv")

    truth = test["clustered_adverb"]
    right = ((scores["quickly"] > scores["slowly"]) == (truth == "quickly"))[truth != "angrily"]
    assert result.antonym_accuracy == pytest.approx(right.mean())
    assert result.antonym_accuracy_macro == pytest.approx(right.groupby(truth).mean().mean())
    assert result.map_macro == pytest.approx(average_precision_score(pd.get_dummies(truth), scores))
    assert [(pair.adverb, pair.antonym) for pair in result.by_pair] == [("quickly", "slowly")]
    assert (result.by_adverb[0].antonym, result.by_adverb[0].antonym_accuracy) == (None, None)

    test[truth == "angrily"].to_csv(split / "test.csv", index=False)
    assert adverb_mining.evaluate(split, prior="counts").antonym_accuracy is None
    assert "unpaired" in cli("evaluate", split, "--prior", "counts")
    assert "nan" not in cli("check", split).lower()
    (split / "antonyms.csv").write_text("adverb,antonym\nquickly,slowly\nangrily,\n", encoding="utf-8")
    assert "declare it unpaired there with the line angrily,angrily" in cli(
        "evaluate", split, "--prior", "counts", code=1
    )


@pytest.fixture(scope="module")
def toy(dataset, tmp_path_factory):
    """Features with a column for each action and for each adverb."""
    toy = Toy(tmp_path_factory.mktemp("toy"))
    toy.split = dataset.folder / "splits/vatex-seen-20pct"
    rng = np.random.default_rng(0)
    clips = []
    for row in pd.read_parquet(dataset.folder / "annotations/vatex.parquet").itertuples():
        words = (row.clustered_action, row.clustered_adverb)
        signal = np.resize([3.0 if word in words else 0.0 for word in (*VERBS, *ADVERBS)], WIDTH)
        views = {view: rng.normal(signal, noise, (2, WIDTH)) for view, noise in NOISE_OF_VIEW.items()}
        clips.append((row.clip_id, views))
    adverb_mining.write_store(toy.features, clips, {"motion": WIDTH}, {})
    lines = [f"{word} {' '.join(map(str, rng.normal(size=10)))}\n" for word in (*VERBS, *ADVERBS)]
    toy.glove.write_text("".join(lines))
    return toy


@pytest.mark.parametrize("method", METHODS)
def test_every_method_learns_it_and_finds_it(toy, method, tmp_path):
    epochs = {"epochs": 60, "select": "last"} if "select" in model_class(method).defaults else {}
    trained = toy.train(tmp_path / "run", method=method, **epochs)
    assert adverb_mining.results(trained.folder).splits[0].methods[0].mean["map_macro"] == trained.test.map_macro
    guesses = adverb_mining.predict(trained.folder, action="dance").guesses.to_pandas()
    assert (guesses["adverb"] == "angrily").sum() == len(guesses) / 2  # beside one side of the pair, and never both
    found = adverb_mining.search("dancing angrily", run=trained.folder).clips["clip_id"].to_pylist()
    dances = [clip_id for clip_id in found if "dance" in clip_id]
    assert sum("angrily" in clip_id for clip_id in dances[:12]) >= 9  # of the twelve that there are

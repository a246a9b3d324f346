"""Tables of runs. Most runs here are written directly from made-up scores, so that their true means are known."""

import csv
import io
import json
import shutil
import statistics

import numpy as np
import pyarrow as pa
import pytest
from needs import ROOT
from scipy import stats

import adverb_mining
from adverb_mining.baseline import run_folder
from adverb_mining.baseline.evaluation import evaluate_scores
from adverb_mining.baseline.stored_scores import SCORES, StoredScores
from adverb_mining.baseline.summary.differences import SeedMetrics, SharedTest
from adverb_mining.dataset.scoring.labels import Labels
from adverb_mining.dataset.splits.split import Split
from adverb_mining.io.output_folder import updating, write_json
from adverb_mining.schema import ANNOTATIONS, padded

ANTONYMS = {"quickly": "slowly", "slowly": "quickly"}
MACRO = "antonym_accuracy_macro"
V1_RUN = ROOT / "tests/released/v1/run"


def make_rows(prefix, count, actions=2, video_rows=2):
    columns = {
        "corpus": ["made"] * count,
        "clip_id": [f"{prefix}{row}" for row in range(count)],
        "youtube_id": [f"{prefix}-video{row // video_rows}" for row in range(count)],
        "clustered_action": [f"action{row // 2 % actions}" for row in range(count)],
        "clustered_adverb": ["quickly", "slowly"] * (count // 2),
    }
    return padded(pa.table(columns), ANNOTATIONS)


def make_split(name="seen", train="a", test="t"):
    parts = dict.fromkeys(["validation", "unlabelled"], ANNOTATIONS.empty_table())
    return Split(
        name, "seen-compositions", parts | {"train": make_rows(train, 8), "test": make_rows(test, 40)}, ANTONYMS
    )


def scores_of(margins):
    """Scores by which each row's true adverb leads its antonym by its margin."""
    signed = margins * np.resize([1, -1], len(margins))
    return np.column_stack([signed, -signed])


def write_run(folder, method, seed, skill=1.0, split=None, features="f", order=slice(None), finished=True, **settings):
    split = split or make_split()
    positions = np.arange(40)[order]
    rows = split.parts["test"].take(positions)
    scores = scores_of(np.random.default_rng([seed, len(method)]).normal(skill, size=40))[positions]
    test = evaluate_scores(method, scores, split, "test", rows, without_action=-scores)
    manifest = json.loads((V1_RUN / "manifest.json").read_text(encoding="utf-8"))
    manifest = run_folder.RunManifest.model_validate(manifest).updated(
        settings={"method": method, "seed": seed, **settings}, checksums={"rows": method, "features": [features]}
    )
    with updating(folder, run_folder.KIND) as update:
        if finished:
            update.stage(run_folder.WEIGHTS).touch()
        write_json(update.stage(run_folder.METRICS_JSON), {"test": test.as_dict()})
        StoredScores.of(split, rows, scores, -scores).write(update.stage(SCORES))
        update.publish(manifest.as_dict())
    return test


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    tests = {}
    for method, skill in (("weak", 0.2), ("strong", 1.5)):
        tests[method] = [write_run(folder / method / f"seed-{seed}", method, seed, skill) for seed in range(3)]
    return folder, tests


def test_means_are_those_of_the_runs_and_priors_stand_beside_them(runs):
    folder, tests = runs
    results = adverb_mining.results([folder, folder / "weak"])
    (table,) = results.splits
    assert results.notes == []
    assert [line.method for line in table.methods] == ["strong", "weak", "normalised prior", "counts prior"]
    for line in table.methods[:2]:
        assert line.seeds == [0, 1, 2]
        assert len(line.mean) == 5
        for metric in line.mean:
            values = [getattr(test, metric) for test in tests[line.method]]
            assert line.mean[metric] == pytest.approx(statistics.mean(values))
            assert line.sd[metric] == pytest.approx(statistics.stdev(values))
    assert table.methods[3].mean["map_macro"] == tests["weak"][0].priors["counts"].map_macro

    assert [(pair.method, pair.against) for pair in table.differences] == [
        ("strong", other) for other in ("weak", "normalised prior", "counts prior")
    ]
    lead = table.differences[0]
    assert lead.difference[MACRO] == pytest.approx(table.methods[0].mean[MACRO] - table.methods[1].mean[MACRO])
    assert 0 < lead.intervals[MACRO][0] < lead.difference[MACRO] < lead.intervals[MACRO][1]


def test_choices_of_rival_and_of_scores(runs):
    folder, tests = runs
    results = adverb_mining.results(folder, against="counts prior", without_action=True)
    assert results.as_text("latex").count("No action label") == 2
    (table,) = results.splits
    assert [(pair.method, pair.against) for pair in table.differences] == [
        ("strong", "counts prior"),
        ("weak", "counts prior"),
    ]
    assert table.methods[0].values[MACRO] == pytest.approx([getattr(t.without_action, MACRO) for t in tests["strong"]])
    with pytest.raises(adverb_mining.InputError, match="Choose from strong; weak"):
        adverb_mining.results(folder, against="other")


def test_one_seed_against_a_prior_has_the_interval_that_evaluate_gives(runs):
    folder, tests = runs
    results = adverb_mining.results(folder / "weak" / "seed-0", against="counts prior")
    gain = tests["weak"][0].gains["counts"]
    for metric, interval in results.splits[0].differences[0].intervals.items():
        assert interval == pytest.approx(gain.intervals[metric], abs=0.045)
    assert "one seed" in results.notes[0]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"features": "g"}, "other features"),
        ({"split": make_split(test="u")}, "other test rows"),
        ({"split": make_split(train="b")}, "other training rows"),
        ({"order": slice(38)}, "other test rows"),
    ],
)
def test_unlike_runs_are_kept_apart_with_a_note(tmp_path, change, reason):
    write_run(tmp_path / "a", "linear", 0)
    write_run(tmp_path / "b", "linear", 1, **change)
    results = adverb_mining.results(tmp_path)
    assert [(table.split, table.methods[0].seeds) for table in results.splits] == [("seen #1", [0]), ("seen #2", [1])]
    assert reason in results.notes[0]


def test_settings_part_lines_and_no_seed_counts_twice(tmp_path):
    write_run(tmp_path / "a", "linear", 0, epochs=5)
    write_run(tmp_path / "b", "linear", 1, epochs=5, order=slice(None, None, -1))
    write_run(tmp_path / "c", "linear", 0, epochs=9)
    write_run(tmp_path / "d", "linear", 2, epochs=5, finished=False)
    shutil.copytree(tmp_path / "a", tmp_path / "copy")
    results = adverb_mining.results(tmp_path)
    lines = [(line.method, line.seeds) for line in results.splits[0].methods[:2]]
    assert lines == [("linear (epochs=5)", [0, 1]), ("linear (epochs=9)", [0])]
    assert "has not finished" in results.notes[0]
    assert results.notes[1].startswith(f"{tmp_path / 'copy'}: is left out")


def test_folders_without_a_sound_run_are_refused(tmp_path, cli):
    assert "no run here" in cli("results", tmp_path, code=1)
    write_run(tmp_path / "a", "linear", 0)
    (tmp_path / "a" / SCORES).write_bytes(b"other")
    assert "is not as it was written" in cli("results", tmp_path, code=1)


def test_names_stay_text_in_every_format(tmp_path, cli):
    name = "=a|b_c & 5% <i>\\x{$}\n#"
    for seed in range(2):
        write_run(tmp_path / str(seed), "linear", seed, split=make_split(name))
    markdown = cli("results", tmp_path, "--format", "markdown", "--metric", MACRO)
    assert r"| Method | =a\|b\_c \& 5% \<i\>\\x{\$} # |" in markdown
    latex = cli("results", tmp_path, "--format", "latex", "--metric", MACRO)
    assert r"Method & =a\textbar{}b\_c \& 5\% \textless{}i\textgreater{}\textbackslash{}x\{\$\} \# \\" in latex
    assert r"$\pm$" in latex
    records = list(csv.DictReader(io.StringIO(cli("results", tmp_path, "--format", "csv"))))
    assert {record["split"] for record in records} == {f"'{name}"}
    printed = json.loads(cli("results", tmp_path, "--json"))["splits"][0]["methods"][0]
    assert float(records[0]["sd"]) == printed["sd"][records[0]["metric"]]
    assert f"{printed['mean'][MACRO]:.3f} ± {printed['sd'][MACRO]:.3f}" in cli("results", tmp_path)


@pytest.mark.parametrize(("video_sd", "seed_sd"), [(1.0, 0.0), (0.0, 0.6)], ids=["videos", "seeds"])
def test_intervals_hold_the_true_difference(video_sd, seed_sd):
    """Two methods are equally good on average. One source of noise at a time outweighs all else."""
    rng = np.random.default_rng(0)
    test = SharedTest(make_rows("t", 160, actions=5, video_rows=8), Labels([], ANTONYMS))
    trials = 60
    errors = {MACRO: [], "paired_accuracy": []}
    for _ in range(trials):
        of_rows = rng.normal(size=160)
        methods = []
        for _ in range(2):
            of_videos = np.repeat(rng.normal(0, video_sd, 20), 8)
            scores = {seed: scores_of(of_rows + of_videos + rng.normal(0.3, seed_sd)) for seed in range(4)}
            methods.append(SeedMetrics(test, scores))
        for metric, of_metric in errors.items():
            lead, (low, high) = methods[0].lead_over(methods[1], metric)
            of_metric.append(abs(lead) / ((high - low) / 2))
    for of_metric in errors.values():
        assert np.sum(np.array(of_metric) > 1) <= stats.binom.ppf(0.995, trials, 0.05)
        assert np.median(of_metric) > 0.15  # an exact interval gives 0.3, and one that is twice too wide half of that


def test_a_run_of_the_first_release_is_scored_again_or_else_gives_what_it_stored(tmp_path):
    folder = shutil.copytree(V1_RUN.parent, tmp_path / "v1")
    manifest = folder / "run" / "manifest.json"
    manifest.write_text(manifest.read_text(encoding="utf-8").replace("/tmp/v1", folder.as_posix()), encoding="utf-8")
    stored = json.loads((V1_RUN / "metrics.json").read_text(encoding="utf-8"))["test"]
    (table,) = adverb_mining.results(folder).splits
    assert table.methods[0].mean[MACRO] == pytest.approx(stored[MACRO])
    assert table.differences[1].difference[MACRO] == pytest.approx(stored["gains"]["counts"][MACRO])

    shutil.rmtree(folder / "features")
    results = adverb_mining.results(folder)
    assert [line.mean[MACRO] for line in results.splits[0].methods] == [line.mean[MACRO] for line in table.methods]
    assert results.splits[0].differences == []
    assert "gives only the figures that it stored" in results.notes[0]

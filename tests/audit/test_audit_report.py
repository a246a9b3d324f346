import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

import adverb_mining
from adverb_mining.audit.answer_log import record
from adverb_mining.audit.answers import Answer
from adverb_mining.audit.verdicts import decide
from adverb_mining.errors import OutputError

R = "right"
A = "wrong action"
M = "wrong adverb"
U = "unsure"
V = "unavailable"


def test_unsure_and_unavailable_rows_are_counted_apart(cli, draw, answer):
    audit = draw({"slowly": 1000}, count=20)
    answer(audit, "ann", [R] * 9 + [A, M, M] + [U] * 2 + [V] * 5)
    overall = adverb_mining.audit_report(audit.folder).overall
    assert (overall.precision, overall.judged) == (0.75, 12)
    assert overall.counts == {R: 9, A: 1, M: 2, U: 2, V: 5, "disputed": 0, "unanswered": 1}
    printed = cli("audit", "report", audit.folder)
    assert "Precision: 75.0% (95% interval 46.9% to 91.1%)" in printed
    assert "1 of 20 rows have no answer" in printed


def test_a_stratified_sample_is_weighted(draw, answer):
    audit = draw({"slowly": 900, "quickly": 100}, {"corpus": ["a", "b"] * 500}, count=40, stratify=True)
    answer(audit, "ann", [R if adverb == "slowly" else M for adverb in audit.rows["adverb"].to_pylist()])
    report = adverb_mining.audit_report(audit.folder)
    assert report.overall.precision == pytest.approx(0.9)
    assert {name: figures.precision for name, figures in report.adverbs.items()} == {"quickly": 0, "slowly": 1}
    assert set(report.rows.weight) == {45, 5}
    for corpus, rows in report.rows.groupby("corpus"):
        assert report.corpora[corpus].precision == pytest.approx(np.average(rows.verdict == R, weights=rows.weight))


def test_a_uniform_sample_is_not_weighted(draw, answer):
    audit = draw({"slowly": 900, "quickly": 100}, count=33)
    answers = [R if adverb == "slowly" else M for adverb in audit.rows["adverb"].to_pylist()]
    answer(audit, "ann", answers)
    assert adverb_mining.audit_report(audit.folder).overall.precision == pytest.approx(answers.count(R) / 33)


def test_an_adverb_with_no_judged_row_widens_the_interval(draw, answer):
    audit = draw({"slowly": 30, "quickly": 10}, stratify=True)
    answer(audit, "ann", [R if adverb == "slowly" else V for adverb in audit.rows["adverb"].to_pylist()])
    report = adverb_mining.audit_report(audit.folder)
    assert (report.overall.precision, report.overall.low) == (1, 0.75)
    assert report.adverbs["quickly"].precision is None
    assert any("quickly (25.0% of the dataset)" in note for note in report.notes)


def test_nothing_judged(cli, draw, answer):
    audit = draw({"slowly": 5})
    assert "no row of the sample has an answer" in cli("audit", "report", audit.folder, code=1)
    answer(audit, "ann", [V, U])
    answer(audit, "bo", [V])
    assert "Precision: unknown" in cli("audit", "report", audit.folder)
    assert json.loads(cli("audit", "report", audit.folder, "--json"))["overall"]["precision"] is None
    assert "not an audit" in cli("audit", "report", audit.folder.parent, code=1)


def test_verdicts_of_two_reviewers():
    cases = [(R, R, R), (R, U, R), (R, M, "disputed"), (A, M, A), (M, None, M), (U, V, U), (V, None, V)]
    answers = pd.DataFrame([case[:2] for case in cases] + [(None, None)], dtype=object)
    assert decide(answers).of_rows.tolist() == [case[2] for case in cases] + ["unanswered"]


def test_agreement_counts_the_rows_that_both_judged(cli, draw, answer):
    audit = draw({"slowly": 12})
    ann = [R, R, R, R, R, R, A, M, M, A, U, R]
    bo = [R, R, R, R, R, M, A, A, R, A, R]
    answer(audit, "ann", ann)
    answer(audit, "bo", bo)
    report = adverb_mining.audit_report(audit.folder)
    (pair,) = report.agreement.pairs
    assert (pair.rows, pair.observed) == (10, 0.8)
    assert pair.kappa == pytest.approx(cohen_kappa_score(np.array(ann[:10]) == R, np.array(bo[:10]) == R))
    assert report.agreement.alpha == pytest.approx(1 - 0.2 / (2 * 12 * 8 / (20 * 19)))
    assert report.agreement.alpha_with_fault < report.agreement.alpha
    assert report.overall.precision == pytest.approx((7 + 2 / 2) / 12)
    assert "ann and bo" in cli("audit", "report", audit.folder)


def test_agreement_is_undefined_when_every_answer_is_alike(cli, draw, answer):
    audit = draw({"slowly": 10})
    for name in ("ann", "bo", "cy"):
        answer(audit, name, [R] * 10)
    report = adverb_mining.audit_report(audit.folder)
    assert report.agreement.alpha is report.agreement.pairs[0].kappa is None
    assert (report.method, report.overall.precision) == ("majority", 1)
    assert "The majority decides" in cli("audit", "report", audit.folder)


def test_reviewers_can_share_out_a_sample(cli, draw, answer):
    audit = draw({"slowly": 6})
    for place, name in enumerate(("ann", "bo", "cy")):
        answer(audit, name, [None] * 2 * place + [R, A])
    printed = cli("audit", "report", audit.folder)
    assert "Precision: 50.0%" in printed
    assert "no row was judged by two reviewers" in printed


def test_consensus_discounts_careless_reviewers(cli, draw, answer):
    audit = draw({"slowly": 400}, count=400)
    rng = np.random.default_rng(0)
    truth = rng.random(400) < 0.8
    votes = truth[:, None] ^ (rng.random((400, 5)) < [0.05, 0.05, 0.05, 0.45, 0.45])
    for name, given in zip("abcde", votes.T, strict=True):
        answer(audit, name, np.where(given, R, M).tolist())
    report = adverb_mining.audit_report(audit.folder)
    assert report.method == "consensus"
    assert ((report.rows.verdict == R) != truth).sum() < ((votes.mean(axis=1) > 0.5) != truth).sum()
    assert [report.reliability[name] > 0.8 for name in "abcde"] == [True] * 3 + [False] * 2
    assert "Reliability" in cli("audit", "report", audit.folder)
    assert json.loads(cli("audit", "report", audit.folder, "--json"))["reliability"] == report.reliability


def test_answers_to_another_sample_are_named_and_left_out(draw, answer):
    audit = draw({"slowly": 5})
    answer(audit, "ann", [R] * 5)
    record(audit.folder, "bo", lambda _: {"row-0": Answer(A)})
    report = adverb_mining.audit_report(audit.folder)
    assert list(report.reviewers) == ["ann"]
    assert "1 of bo's answers" in report.notes[-1]


def test_the_rows_go_to_a_csv_as_text(draw, answer, tmp_path):
    audit = draw({"slowly": 2}, {"caption": "=walks slowly"})
    answer(audit, "ann", [M])
    for _ in range(2):
        adverb_mining.audit_report(audit.folder, out=tmp_path / "rows.csv")
    rows = pd.read_csv(tmp_path / "rows.csv", keep_default_na=False)
    assert rows[["caption", "verdict", "weight", "answer: ann"]].to_numpy().tolist() == [
        ["'=walks slowly", M, 2, M],
        ["'=walks slowly", "unanswered", 0, ""],
    ]
    with pytest.raises(OutputError):
        adverb_mining.audit_report(audit.folder, out=tmp_path / "mine.csv")


def test_corrections_and_notes_reach_the_report_and_the_verdicts(cli, draw, answer, tmp_path):
    audit = draw({"slowly": 3})
    answer(audit, "ann", [Answer(M, adverb="fast", note="=1+1"), Answer(M, adverb="gently"), R])
    answer(audit, "bo", [Answer(M, adverb="quickly"), Answer(M, adverb="firmly"), R])
    printed = cli("audit", "report", audit.folder, "--out", tmp_path / "rows.csv")
    assert "=1+1" in printed
    assert "Rows with a correction: 2. They count as they were judged, before it. For 1 the" in printed
    rows = pd.read_csv(tmp_path / "rows.csv", keep_default_na=False)
    assert rows[["right_action", "right_adverb", "right adverb: ann", "note: ann"]].to_numpy().tolist() == [
        ["walk", "quickly", "fast", "'=1+1"],
        ["", "", "gently", ""],
        ["", "", "", ""],
    ]
    remarks = json.loads(cli("audit", "report", audit.folder, "--json"))["remarks"]
    assert remarks[0]["answer"] == {"choice": M, "action": None, "adverb": "fast", "note": "=1+1"}


def test_a_damaged_manifest_is_named(cli, draw):
    path = draw({"slowly": 3}).folder / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"population": 3}))
    assert "manifest.json: is not as adverb-mining wrote it" in cli("audit", "report", path.parent, code=1)

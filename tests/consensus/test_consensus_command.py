import numpy as np
import pandas as pd
import pytest

import adverb_mining
from adverb_mining import InputError, OutputError

HEADER = "item,voter,vote\n"


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    skills = {"ann": 0.97, "bo": 0.85, "cy": 0.85, "dee": 0.5}
    rows = []
    for item in range(200):
        truth = item % 2 == 0
        for voter, skill in skills.items():
            vote = truth if rng.random() < skill else not truth
            rows.append((f"{item:03}", voter, "yes" if vote else "no"))
    return pd.DataFrame(rows, columns=["item", "voter", "vote"])


@pytest.fixture
def votes(frame, tmp_path):
    frame.to_csv(tmp_path / "votes.csv", index=False)
    return tmp_path / "votes.csv"


def test_the_command_writes_labels_and_voters(cli, votes, tmp_path):
    for _ in range(2):  # an earlier result is replaced
        said = cli("audit", "consensus", votes, "--out", tmp_path / "l.csv", "--voters-out", tmp_path / "v.csv")
    labels = pd.read_csv(tmp_path / "l.csv", dtype={"item": str})
    voters = pd.read_csv(tmp_path / "v.csv")
    assert list(labels) == ["item", "label", "probability"]
    assert labels["item"].tolist() == [f"{item:03}" for item in range(200)]
    assert (labels.label == ["yes", "no"] * 100).mean() > 0.95
    assert ((labels.probability > 0.5) == (labels.label == "yes")).all()
    assert voters.voter.iloc[[0, -1]].tolist() == ["ann", "dee"]
    assert "Wrote 200 labels" in said
    assert "ann" in said


def test_other_spellings_give_the_same_labels(frame, votes, tmp_path):
    other = frame.assign(vote=(frame.vote == "yes").astype(int)).set_axis(["Task", "Worker", "Label"], axis=1)
    extra = pd.DataFrame([["000", "eve", ""], ["001", "eve", "unsure"], other.iloc[0].tolist()], columns=other.columns)
    pd.concat([other, extra]).to_csv(tmp_path / "other.csv", sep=";", index=False, encoding="utf-8-sig")
    agreed = adverb_mining.audit_consensus(tmp_path / "other.csv")
    assert agreed.labels == adverb_mining.audit_consensus(votes).labels
    assert agreed.notes == ["Rows that abstain were left out: 2.", "Repeats of a vote were left out: 1."]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER, "holds no votes"),
        ("item,vote\n1,yes\n", "no column is named voter"),
        (HEADER + "1,a,yes\n2,a,cat\n", "row 3: unknown vote"),
        (HEADER + "1,a,yes\n2,,no\n", "row 3: no voter"),
        (HEADER + "1,a,yes\n1,b,\n1,a,no\n", "row 4: 'a' voted the other way on '1' in row 2"),
        (HEADER + "1,a,1\n2,a,0\n3,a,-1\n", "both 0 and -1"),
        (HEADER + "1,a,yes\n1,b,no\n", 'three voters, not 2. Add votes, or use `method="majority"`'),
    ],
)
def test_bad_votes_are_named_and_nothing_is_written(tmp_path, text, message):
    (tmp_path / "votes.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        adverb_mining.audit_consensus(tmp_path / "votes.csv", tmp_path / "labels.csv")
    assert [path.name for path in tmp_path.iterdir()] == ["votes.csv"]


def test_the_command_names_the_flag_that_needs_no_estimate(cli, tmp_path):
    (tmp_path / "votes.csv").write_text(HEADER + "1,a,yes\n1,b,no\n")
    said = cli("audit", "consensus", tmp_path / "votes.csv", "--out", tmp_path / "l.csv", code=1)
    assert "Add votes, or use --method majority." in said


def test_the_majority_shows_ties_and_keeps_formulas_as_text(cli, tmp_path):
    (tmp_path / "votes.csv").write_text(HEADER + "=1+1,a,yes\n=1+1,b,no\nx,a,no\n")
    cli("audit", "consensus", tmp_path / "votes.csv", "--out", tmp_path / "l.csv", "--method", "majority")
    assert (tmp_path / "l.csv").read_text().split()[1:] == ["'=1+1,tie,0.5", "x,no,0.0"]


def test_no_other_file_is_replaced(votes, tmp_path):
    other = tmp_path / "mine.csv"
    other.write_text("item,label\n1,yes\n")
    before = votes.read_bytes(), other.read_bytes()
    for outputs, message in (
        ({"out": votes}, "also the input"),
        ({"out": other}, "not an earlier result"),
        ({"out": tmp_path / "l.csv", "voters_out": other}, "not an earlier result"),
        ({"out": tmp_path / "l.csv", "voters_out": tmp_path / "l.csv"}, "two results"),
        ({"out": tmp_path / "l.parquet"}, "ends in .csv"),
    ):
        with pytest.raises(OutputError, match=message):
            adverb_mining.audit_consensus(votes, **outputs)
    assert (votes.read_bytes(), other.read_bytes()) == before
    assert len(list(tmp_path.iterdir())) == 2

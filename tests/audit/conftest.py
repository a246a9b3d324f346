import pandas as pd
import pytest

import adverb_mining
from adverb_mining.audit.answer_log import record
from adverb_mining.audit.answers import Answer
from adverb_mining.audit.audit_folder import read_audit


@pytest.fixture
def annotations(tmp_path):
    """Write a CSV with this many rows of each adverb. Other keywords replace a column."""

    def write(sizes, name="mine.csv", **columns):
        adverbs = []
        for adverb, size in sizes.items():
            adverbs += [adverb] * size
        rows = {
            "clip_id": [f"clip{number}" for number in range(len(adverbs))],
            "action": "walk",
            "adverb": adverbs,
            "caption": [f"A man walks {adverb}." for adverb in adverbs],
        }
        pd.DataFrame(rows | columns).to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return write


@pytest.fixture
def draw(annotations, tmp_path):
    """Sample such a CSV, and return the audit."""

    def run(sizes, columns=None, **design):
        source = annotations(sizes, **columns or {})
        return read_audit(adverb_mining.audit_sample(source, tmp_path / "audit", **design).folder)

    return run


@pytest.fixture
def answer():
    """Record answers to the first rows of an audit: each a choice or an `Answer`. None leaves a row open."""

    def run(audit, reviewer, answers):
        given = [Answer(answer) if isinstance(answer, str) else answer for answer in answers]
        record(audit.folder, reviewer, lambda _: dict(zip(audit.items, given, strict=False)))

    return run

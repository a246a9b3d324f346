"""The column `verdict`, which says what an audit found of each row. Its other values are the audit's verdicts."""

import pyarrow as pa
import pyarrow.compute as pc

CORRECTED = "corrected"
UNREVIEWED = "unreviewed"
JUDGED_WRONG = "it was judged wrong"


def is_right(rows: pa.Table) -> pa.ChunkedArray:
    """Which `rows` were judged right."""
    return pc.equal(rows["verdict"], "right").fill_null(False)


def is_corrected(rows: pa.Table) -> pa.ChunkedArray:
    """Which `rows` have an action or an adverb that a reviewer gave."""
    return pc.equal(rows["verdict"], CORRECTED).fill_null(False)


def is_confirmed(rows: pa.Table) -> pa.ChunkedArray:
    """Which `rows` have labels that a reviewer vouches for."""
    return pc.or_(is_right(rows), is_corrected(rows))


def is_wrong(rows: pa.Table) -> pa.ChunkedArray:
    """Which `rows` were judged wrong. A table of verdicts has such rows, and a verified dataset has none."""
    return pc.starts_with(pc.utf8_lower(rows["verdict"]), "wrong").fill_null(False)

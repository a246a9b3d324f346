"""The reasons why a set of annotations lacks a row that another has."""

from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.dataset.annotations import Annotations
from adverb_mining.schema import padded

UNSETTLED = "caption absent, or contradicted"
"""The reason where only the captions that a set was built from could tell which."""


class Reason(NamedTuple):
    """Why a set lacks a row, with the rule that rejected it or another detail."""

    reason: str
    rule: str | None = None
    detail: str | None = None


REASONS = pa.schema([(name, pa.string()) for name in Reason._fields])


def reasons_table(reasons: list[Reason]) -> pa.Table:
    """Return the `reasons` as a table."""
    return pa.Table.from_pylist([reason._asdict() for reason in reasons], REASONS)


def reasons_from_rows(missing: pa.Table, lacking: Annotations) -> pa.Table:
    """Give each `missing` row the reason that the rows of `lacking` show, for a set whose recipe is not known."""
    has_adverb = pc.is_in(missing["clustered_adverb"], pc.unique(lacking.rows["clustered_adverb"]))
    has_clip = pc.is_in(missing["clip_id"], pc.unique(lacking.rows["clip_id"]))
    by_clip = pc.if_else(has_clip, "has the clip with other labels", "has no row of the clip")
    reasons = pc.if_else(has_adverb, by_clip, "has no row of the adverb")
    return padded(pa.table({"reason": reasons}), REASONS)

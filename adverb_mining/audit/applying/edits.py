"""Decide what becomes of each row that an audit touches, and make those edits in any table of the dataset."""

from collections.abc import Mapping
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.audit.answers import WRONG_ACTION, WRONG_ADVERB
from adverb_mining.audit.applying.matching import Matched, RowKey
from adverb_mining.audit.audit_manifest import KnownLabels
from adverb_mining.audit.verdicts import CREDIT
from adverb_mining.dataset.annotations import KEY, joined, row_ids
from adverb_mining.dataset.verdict_column import CORRECTED, JUDGED_WRONG, UNREVIEWED
from adverb_mining.schema import with_columns
from adverb_mining.vocabulary.antonyms import only_paired

CONTRADICTED = "a reviewer gave its clip and action the antonym"
REMOVALS = (JUDGED_WRONG, CONTRADICTED)
JUDGED = (*CREDIT, CORRECTED)
"""The verdicts of a row that someone has judged right or wrong."""
_NO_AGREEMENT = "the reviewers differ, or the word is the row's own label"
_NOT_A_LABEL = "the word is not in the dataset's vocabulary"
_ALREADY_THERE = "the clip has that row already"
_ALSO_WRONG = "the clip has that row, which was judged wrong"
_OPPOSED = "a reviewer has judged the clip to show the antonym"


class Edit(NamedTuple):
    """What an audit does to a row.

    Attributes:
        verdict: Its verdict from now on.
        removed_because: Why it leaves the dataset, if it does.
        right_action: The action of its correction, if it has one.
        right_adverb: The adverb.
        not_corrected_because: Why a correction that was offered is not made.
    """

    verdict: str | None
    removed_because: str | None = None
    right_action: str | None = None
    right_adverb: str | None = None
    not_corrected_because: str | None = None


_EDITS = pa.schema([(name, pa.string()) for name in (*KEY, *Edit._fields)])


class Edits:
    """The `edits` of a dataset's rows. They go by what a row says, so every copy of it gets the same."""

    def __init__(self, edits: Mapping[RowKey, Edit]) -> None:
        records = [dict(zip(_EDITS.names, (*key, *edit), strict=True)) for key, edit in edits.items()]
        self._table = pa.Table.from_pylist(records, _EDITS)
        self._keys = joined(self._table, *KEY).combine_chunks()

    def of(self, rows: pa.Table) -> pa.Table:
        """Return the edit of each of the `rows`, which is all null for one that has none."""
        return self._table.take(pc.index_in(joined(rows, *KEY), self._keys))

    def removes(self, rows: pa.Table, reason: str) -> pa.ChunkedArray:
        """Return which `rows` are removed for this `reason`."""
        return pc.equal(self.of(rows)["removed_because"], reason).fill_null(False)

    def changes(self, rows: pa.Table) -> pa.Table:
        """List the edits that correct or remove one of the `rows`, with its caption and its ids before and after."""
        is_corrected = pc.equal(self._table["verdict"], CORRECTED)
        edits = self._table.filter(pc.or_kleene(is_corrected, self._table["removed_because"].is_valid()))
        before = rows.take(pc.index_in(joined(edits, *KEY), joined(rows, *KEY).combine_chunks()))
        new_ids = pc.if_else(edits["removed_because"].is_null(), self.relabelled(before)["row_id"], None)
        edits = edits.add_column(0, "row_id", before["row_id"]).append_column("new_row_id", new_ids)
        return edits.append_column("caption", before["caption"])

    def relabelled(self, rows: pa.Table) -> pa.Table:
        """Return the `rows` with their verdicts and corrections. A corrected row gets the id of what it now says."""
        edits = self.of(rows)
        is_corrected = pc.equal(edits["verdict"], CORRECTED).fill_null(False).combine_chunks()
        rows = with_columns(
            rows,
            clustered_action=pc.if_else(is_corrected, edits["right_action"], rows["clustered_action"]),
            clustered_adverb=pc.if_else(is_corrected, edits["right_adverb"], rows["clustered_adverb"]),
            verdict=pc.coalesce(edits["verdict"], rows["verdict"], UNREVIEWED),
        )
        new_ids = row_ids(rows.filter(is_corrected))
        return with_columns(rows, row_id=pc.replace_with_mask(rows["row_id"].combine_chunks(), is_corrected, new_ids))


def decide_edits(matched: Matched, labels: KnownLabels, antonyms: Mapping[str, str]) -> Edits:
    """Turn the judgements of the `matched` rows into edits, in a dataset with these `labels` and `antonyms`."""
    edits = {}
    proposed = {}
    for key, judgement in sorted(matched.judgements.items()):
        if judgement.verdict not in (WRONG_ACTION, WRONG_ADVERB):
            # To be unsure does not undo the judgement of an earlier audit.
            if judgement.verdict in JUDGED or matched.neighbours[key] not in JUDGED:
                edits[key] = Edit(judgement.verdict)
        elif judgement.correction:
            edits[key] = Edit(judgement.verdict, JUDGED_WRONG, *judgement.correction)
            proposed[key] = RowKey(key.corpus, key.clip_id, *judgement.correction)
        else:
            obstacle = _NO_AGREEMENT if judgement.was_correction_offered else None
            edits[key] = Edit(judgement.verdict, JUDGED_WRONG, not_corrected_because=obstacle)

    verdicts = matched.neighbours | {key: edit.verdict for key, edit in edits.items()}
    checker = _CorrectionChecker(verdicts, set(proposed.values()), labels, antonyms)
    for key, target in proposed.items():
        obstacle = checker.obstacle(target)
        if obstacle:
            edits[key] = edits[key]._replace(not_corrected_because=obstacle)
            continue
        edits[key] = edits[key]._replace(verdict=CORRECTED, removed_because=None)
        verdicts[target] = CORRECTED
        opposite = checker.opposite(target)
        if opposite in verdicts and verdicts[opposite] not in JUDGED:  # the video outweighs a caption
            edits[opposite] = Edit(verdicts[opposite], CONTRADICTED)
    return Edits(edits)


class _CorrectionChecker:
    """Tells whether a row may be added to those with these `verdicts`, beside the other `proposed` ones."""

    def __init__(
        self,
        verdicts: Mapping[RowKey, str | None],
        proposed: set[RowKey],
        labels: KnownLabels,
        antonyms: Mapping[str, str],
    ) -> None:
        self._verdicts = verdicts
        self._proposed = proposed
        self._actions = set(labels.actions)
        self._adverbs = set(labels.adverbs)
        self._antonyms = only_paired(antonyms)

    def opposite(self, row: RowKey) -> RowKey:
        """The same clip and action with the antonym. For an adverb that has none, it is a row that cannot exist."""
        return row._replace(adverb=self._antonyms.get(row.adverb, ""))

    def obstacle(self, row: RowKey) -> str | None:
        """Why the `row` may not be added, if it may not."""
        if row.action not in self._actions or row.adverb not in self._adverbs:
            return _NOT_A_LABEL
        if row in self._verdicts:
            return _ALSO_WRONG if self._verdicts[row] in (WRONG_ACTION, WRONG_ADVERB) else _ALREADY_THERE
        opposite = self.opposite(row)
        if self._verdicts.get(opposite) in (WRONG_ACTION, WRONG_ADVERB):
            return None
        if opposite in self._proposed or self._verdicts.get(opposite) in JUDGED:
            return _OPPOSED
        return None

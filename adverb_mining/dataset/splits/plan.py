"""Make every split that the definitions ask of a set of corpora, and check each before it is handed on."""

import zlib
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from numpy.random import RandomState

from adverb_mining.dataset.annotations import Annotations
from adverb_mining.dataset.splits import relabelling, tasks
from adverb_mining.dataset.splits.cutting import LOST_ADVERB
from adverb_mining.dataset.splits.definitions import ALONE, Definition
from adverb_mining.dataset.splits.promises import check_promises
from adverb_mining.dataset.splits.split import SEEN, UNSEEN_COMPOSITIONS, Split, TooSmall
from adverb_mining.dataset.splits.verdict import Verdict

_MOST_DRAWS = 12
"""In a small corpus one draw can break a promise that the next keeps."""
_MOST_REDRAWN_ROWS = 50_000
"""A large corpus gets fewer draws: they stop once this many rows have been drawn again."""


@dataclass(frozen=True)
class SplitOutcome:
    """A split that keeps its promises, or the reason that it was skipped."""

    name: str
    corpora: list[str]
    split: Split | None = None
    verdicts: list[Verdict] = field(default_factory=list)
    skipped: str = ""


class _PlannedSplit(NamedTuple):
    name: str
    corpora: list[str]
    draw: Callable[[RandomState], Split]
    stream: str
    """Names the split's random numbers, so that no split depends on which others are made."""


def make_splits(
    corpora: Mapping[str, Annotations], fresh: Collection[str], definitions: list[Definition], seed: int
) -> Iterator[SplitOutcome]:
    """Yield each base split that involves a fresh corpus, followed by its fractions and upper bounds.

    Args:
        corpora: Every corpus of the dataset, by name.
        fresh: The names of those that are new or have changed.
        definitions: The splits to make.
        seed: Decides every draw.
    """
    corpora = {name: _sorted_by_row_id(corpus) for name, corpus in corpora.items()}
    for definition in definitions:
        for planned in _base_splits(corpora, definition):
            if set(planned.corpora).isdisjoint(fresh):
                continue
            base = _best_draw(planned, seed)
            yield base
            if base.split is not None:
                for derived in _derived_splits(base.split, definition):
                    yield _best_draw(derived, seed)


def _sorted_by_row_id(corpus: Annotations) -> Annotations:
    """Sort the rows, so that the order in which they came changes no split."""
    return replace(corpus, rows=corpus.rows.sort_by("row_id").combine_chunks())


def _base_splits(corpora: Mapping[str, Annotations], definition: Definition) -> Iterator[_PlannedSplit]:
    for corpus_name, corpus in corpora.items():
        involved = [corpus_name]
        if definition.task == SEEN:
            draw = partial(tasks.seen_compositions, corpus, definition)
        elif definition.task == UNSEEN_COMPOSITIONS:
            draw = partial(tasks.unseen_compositions, corpus, definition)
        else:
            source = corpora.get(definition.source)
            if source is None or source is corpus or not _made_alike(source, corpus):
                continue
            involved = [source.corpus, corpus_name]
            draw = partial(tasks.unseen_domains, source, corpus, definition)
        name = definition.name_for(corpus_name)
        yield _PlannedSplit(name, involved, draw, stream=name)


def _made_alike(source: Annotations, target: Annotations) -> bool:
    """Whether two corpora may meet in a split: they have one recipe, parser and set of clips, and are equally real."""
    return (
        source.provenance.recipe == target.provenance.recipe
        and source.provenance.parser == target.provenance.parser
        and source.provenance.only_clips == target.provenance.only_clips
        and source.provenance.sample == target.provenance.sample
    )


def _derived_splits(base: Split, definition: Definition) -> Iterator[_PlannedSplit]:
    draw: Callable[[RandomState], Split]
    for percent in definition.labelled_percent:
        draw = partial(relabelling.labelled_fraction, base, percent)
        # The fractions share one stream, which makes each hold the smaller ones.
        yield _PlannedSplit(f"{base.name}-{percent:g}pct", base.corpora, draw, stream=f"{base.name} fractions")
    for suffix, training in definition.upper_bounds.items():
        name = f"{base.name}-{suffix}"
        if training == ALONE:
            draw = partial(tasks.unlabelled_alone, base, definition)
            yield _PlannedSplit(name, base.corpora, draw, stream=name)
        else:
            yield _PlannedSplit(name, base.corpora, lambda rng: relabelling.with_labels_back(base), stream=name)


def _best_draw(planned: _PlannedSplit, seed: int) -> SplitOutcome:
    """Draw until a split keeps every promise and every adverb.

    Failing that, take the draw that keeps the promises and loses the fewest rows with its lost adverbs.
    """
    stream = zlib.crc32(f"{seed} {planned.stream}".encode())
    sound_draws: list[tuple[Split, list[Verdict]]] = []
    reason = ""
    for attempt in range(_MOST_DRAWS):
        rng = RandomState([stream, attempt])  # numpy promises that this generator's numbers will never change
        try:
            split = planned.draw(rng)
        except TooSmall as refusal:
            if not reason:
                reason = str(refusal)
            continue
        verdicts = check_promises(split)
        broken = [verdict for verdict in verdicts if not verdict.kept]
        if broken:
            reason = f"it cannot promise that {broken[0].promise}: {broken[0].detail}"
        else:
            sound_draws.append((split, verdicts))
            if LOST_ADVERB not in split.dropped:
                break
        rows_per_draw = split.eligible or 0
        if attempt * rows_per_draw > _MOST_REDRAWN_ROWS:
            break

    if not sound_draws:
        return SplitOutcome(planned.name, planned.corpora, skipped=reason)
    split, verdicts = min(sound_draws, key=lambda draw: draw[0].dropped.get(LOST_ADVERB, 0))
    split = replace(split, name=planned.name, corpora=planned.corpora)
    return SplitOutcome(planned.name, planned.corpora, split, verdicts)

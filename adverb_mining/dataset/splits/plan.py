"""Make every split that the definitions ask of a set of corpora."""

import zlib
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from numpy.random import RandomState

from adverb_mining.dataset.annotations import Annotations
from adverb_mining.dataset.splits import tasks
from adverb_mining.dataset.splits.definitions import ALONE, Definition
from adverb_mining.dataset.splits.promises import Verdict, check_promises
from adverb_mining.dataset.splits.split import SEEN, UNSEEN_DOMAINS, Split, TooSmall

_DRAWS = 12
"""In a small corpus one draw can break a promise that the next keeps."""
_ROWS_WORTH_REDRAWING = 50_000


class Outcome(NamedTuple):
    name: str
    corpora: list[str]
    split: Split | None
    verdicts: list[Verdict]
    skipped: str = ""


def make_splits(
    corpora: Mapping[str, Annotations], fresh: Collection[str], definitions: list[Definition], seed: int
) -> Iterator[Outcome]:
    """Yield the splits that involve a `fresh` corpus. Each has passed its checks, or says why it is skipped."""
    ordered = {name: replace(one, rows=one.rows.sort_by("row_id").combine_chunks()) for name, one in corpora.items()}
    for definition in definitions:
        source = ordered.get(definition.source)
        for name, corpus in ordered.items():
            if definition.task != UNSEEN_DOMAINS:
                draw = tasks.seen if definition.task == SEEN else tasks.unseen_compositions
                involved, base = [name], partial(draw, corpus, definition)
            elif source and source is not corpus and _made_alike(source, corpus):
                involved, base = (
                    [source.corpus, name],
                    partial(tasks.unseen_domains, source, corpus, definition),
                )
            else:
                continue
            if set(involved) & set(fresh):
                yield from _family(definition.name_for(name), involved, base, definition, seed)


def _made_alike(one: Annotations, other: Annotations) -> bool:
    """Corpora of different recipes, parsers or sets of clips, or the sample and real data, must not meet."""
    return all(
        getattr(one.provenance, key) == getattr(other.provenance, key)
        for key in ("recipe", "parser", "sample", "only_clips")
    )


def _family(
    name: str, corpora: list[str], draw: Callable[[RandomState], Split], definition: Definition, seed: int
) -> Iterator[Outcome]:
    outcome = _first_sound(name, corpora, draw, seed, salt=name)
    yield outcome
    if (base := outcome.split) is None:
        return
    for percent in definition.labelled_percent:
        fraction = partial(tasks.labelled_fraction, base, percent)
        yield _first_sound(f"{name}-{percent:g}pct", corpora, fraction, seed, salt=f"{name} fractions")
    for suffix, how in definition.upper_bounds.items():
        bound = (
            partial(tasks.labels_back_alone, base, definition)
            if how == ALONE
            else lambda _: tasks.with_labels_back(base)
        )
        yield _first_sound(f"{name}-{suffix}", corpora, bound, seed, salt=f"{name}-{suffix}")


def _first_sound(name: str, corpora: list[str], draw: Callable[[RandomState], Split], seed: int, salt: str) -> Outcome:
    """Return the first draw that keeps every promise and every adverb, or else the best that keeps the promises."""
    reason, sound = "", []
    for attempt in range(_DRAWS):
        try:
            # RandomState, because numpy promises that its stream will never change.
            split = draw(RandomState([zlib.crc32(f"{seed} {salt}".encode()), attempt]))
        except TooSmall as refusal:
            reason = reason or str(refusal)
            continue
        verdicts = check_promises(split)
        if broken := [verdict for verdict in verdicts if not verdict.kept]:
            reason = f"it cannot promise that {broken[0].promise}: {broken[0].detail}"
        else:
            sound.append((replace(split, name=name, corpora=corpora), verdicts))
        if (not broken and tasks.LOST_ADVERB not in split.dropped) or (
            split.eligible or 0
        ) * attempt > _ROWS_WORTH_REDRAWING:
            break
    if not sound:
        return Outcome(name, corpora, None, [], reason)
    return Outcome(name, corpora, *min(sound, key=lambda one: one[0].dropped.get(tasks.LOST_ADVERB, 0)))

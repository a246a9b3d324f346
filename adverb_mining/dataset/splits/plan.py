"""Make every split that the definitions ask of a set of corpora, and check each before it is handed on."""

import math
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Self

from numpy.random import RandomState

from adverb_mining.choices import chosen_names
from adverb_mining.dataset.annotations import Annotations, counted
from adverb_mining.dataset.splits import relabelling, tasks
from adverb_mining.dataset.splits.cutting import LOST_ADVERB
from adverb_mining.dataset.splits.definitions import ALONE, Definition, load_definitions
from adverb_mining.dataset.splits.offers import (
    POOLED,
    Offer,
    described,
    offer_of,
    pooled_offer,
    refuse_unlike,
    with_pseudo_labels,
)
from adverb_mining.dataset.splits.promises import check_promises
from adverb_mining.dataset.splits.split import CONTRAST, SEEN, UNSEEN_COMPOSITIONS, UNSEEN_DOMAINS, Split, TooSmall
from adverb_mining.dataset.splits.verdict import Verdict
from adverb_mining.defaults import KINDS
from adverb_mining.errors import InputError
from adverb_mining.resources import Source
from adverb_mining.schema import TEST, UNLABELLED

_NOT_SHARED = "its adverb and the antonym are not both in each corpus"
_NOT_IN_BASE = "it is in neither unlabelled nor test of the base split"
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


@dataclass(frozen=True)
class SplitPlan:
    """What a run is asked to draw.

    Attributes:
        definitions: The splits to make.
        seed: Decides every draw.
        kinds: The kinds of adverb to keep, or none for every adverb.
    """

    definitions: list[Definition]
    seed: int
    kinds: Sequence[str] = ()

    @classmethod
    def of(cls, definitions: Source | None, seed: int, kinds: str | Iterable[str]) -> Self:
        """The plan of a folder of `definitions`, or of the bundled ones, with a `seed` and some `kinds` or none."""
        return cls(load_definitions(definitions), seed, chosen_names("kinds", kinds, KINDS) if kinds else ())

    def pooled_names(self) -> list[str]:
        """The names of the splits that pool all corpora."""
        return [definition.name_for(POOLED) for definition in self.definitions if definition.pooled]

    def rng(self, stream: str, attempt: int = 0) -> RandomState:
        """The random numbers of one `stream` and `attempt`, so that no split depends on which others are made."""
        # numpy promises that this generator's numbers will never change.
        return RandomState([zlib.crc32(f"{self.seed} {stream}".encode()), attempt])


Draw = Callable[[RandomState], Split]
_DRAWS_OF_TASK = {
    SEEN: tasks.seen_compositions,
    UNSEEN_COMPOSITIONS: tasks.unseen_compositions,
    CONTRAST: tasks.contrast,
}


def make_splits(corpora: Mapping[str, Annotations], fresh: Collection[str], plan: SplitPlan) -> Iterator[SplitOutcome]:
    """Yield each base split that involves a fresh corpus, followed by its fractions and upper bounds.

    Args:
        corpora: Every corpus of the dataset, by name.
        fresh: The names of those that are new or have changed.
        plan: What to draw.
    """
    if plan.kinds and not any(_has_kind(corpora[name], plan.kinds) for name in fresh):
        raise InputError(
            f"No adverb is of the kind {' or '.join(plan.kinds)}. Give other `kinds`, or add to kinds.toml."
        )
    planner = _Planner(corpora, plan)
    for definition in plan.definitions:
        for name in corpora:
            involved = [name]
            if definition.task == UNSEEN_DOMAINS:
                involved = [definition.source, name]
                if definition.source == name or definition.source not in corpora:
                    continue
            if not set(involved).isdisjoint(fresh):
                yield from planner.family(definition, name, involved)
        if definition.pooled and len(corpora) > 1 and POOLED not in corpora:
            yield from planner.pooled(definition)


def _has_kind(corpus: Annotations, kinds: Collection[str]) -> bool:
    return any(corpus.kinds.get(adverb) in kinds for adverb in counted(corpus.rows["clustered_adverb"]))


class _Planner:
    """Draws the splits of one run."""

    def __init__(self, corpora: Mapping[str, Annotations], plan: SplitPlan) -> None:
        self._corpora = corpora
        self._plan = plan
        self._offer = cache(lambda name: offer_of(corpora[name], plan.kinds))
        self._pool = cache(lambda: pooled_offer(list(corpora.values()), plan.kinds))

    def family(self, definition: Definition, corpus: str, involved: list[str]) -> Iterator[SplitOutcome]:
        """Yield the base split that a `definition` gives a `corpus`, from those `involved`, and its derived ones."""
        get_offers = cache(lambda: self._offers(involved))
        outcome, base = self._base(definition, definition.name_for(corpus), involved, get_offers)
        yield outcome
        if base is None:
            return
        draw: Draw
        for percent in definition.labelled_percent:
            # The fractions share one stream, which makes each hold the smaller ones.
            draw = partial(relabelling.labelled_fraction, base, percent)
            yield self._derived(f"{base.name}-{percent:g}pct", base, draw, stream=f"{base.name} fractions")
        for suffix, training in definition.upper_bounds.items():
            name = f"{base.name}-{suffix}"
            if training == ALONE:
                draw = partial(_alone, base, definition, get_offers()[-1])
                yield self._derived(name, base, draw, stream=name)
            else:
                yield self._derived(name, base, lambda rng: relabelling.with_labels_back(base), stream=name)

    def pooled(self, definition: Definition) -> Iterator[SplitOutcome]:
        """Yield the split that a `definition` gives all corpora together."""
        outcome, _ = self._base(definition, definition.name_for(POOLED), list(self._corpora), lambda: [self._pool()])
        yield outcome

    def _offers(self, involved: list[str]) -> list[Offer]:
        """The offer of one corpus, or those of a source and a target with only the adverbs that they share."""
        offers = list(map(self._offer, involved))
        if len(offers) == 1:
            return offers
        shared = tasks.shared_adverbs(offers[0].require_rows(), offers[1].require_rows())
        return [offer.only(shared, _NOT_SHARED) for offer in offers]

    def _base(
        self, definition: Definition, name: str, involved: list[str], get_offers: Callable[[], list[Offer]]
    ) -> tuple[SplitOutcome, Split | None]:
        """The outcome of a base split, and the split as it was drawn, which others are derived from."""
        try:
            refuse_unlike([self._corpora[corpus] for corpus in involved])
            offers = get_offers()
            if definition.task == UNSEEN_DOMAINS:
                draw = partial(tasks.unseen_domains, offers[0].corpus, offers[1].corpus, definition)
            else:
                draw = partial(_DRAWS_OF_TASK[definition.task], offers[0].require_rows(), definition)
            base, verdicts = _best_draw(draw, name, self._plan)
        except TooSmall as refusal:
            return SplitOutcome(name, involved, skipped=str(refusal)), None
        base = described(replace(base, name=name, corpora=involved), offers)
        split = self._budgeted(base, name)
        if definition.task == SEEN:
            split = with_pseudo_labels(split, offers[0])
        if split is not base:
            verdicts = check_promises(split)
        return _outcome(split, verdicts), base

    def _derived(self, name: str, base: Split, draw: Draw, stream: str) -> SplitOutcome:
        try:
            split, verdicts = _best_draw(lambda rng: self._budgeted(draw(rng), base.name), stream, self._plan)
        except TooSmall as refusal:
            return SplitOutcome(name, base.corpora, skipped=str(refusal))
        return _outcome(replace(split, name=name, corpora=base.corpora), verdicts)

    def _budgeted(self, split: Split, family: str) -> Split:
        return relabelling.within_label_budget(split, self._plan.rng(f"{family} validation"))


def _alone(base: Split, definition: Definition, target: Offer, rng: RandomState) -> Split:
    """The upper bound that uses only the target. It counts the target's rows alone, and names all missing adverbs."""
    split = described(tasks.unlabelled_alone(base, definition, rng), [target])
    other_rows = len(target.corpus.rows) - len(base.parts[UNLABELLED]) - len(base.parts[TEST])
    if other_rows:
        split = replace(split, unused=split.unused | {_NOT_IN_BASE: other_rows})
    return replace(split, adverbs_left_out=split.adverbs_left_out | base.adverbs_left_out)


def _outcome(split: Split, verdicts: list[Verdict]) -> SplitOutcome:
    fault = _first_fault(verdicts)
    if fault:
        return SplitOutcome(split.name, split.corpora, skipped=fault)
    return SplitOutcome(split.name, split.corpora, split, verdicts)


def _first_fault(verdicts: list[Verdict]) -> str | None:
    for verdict in verdicts:
        if not verdict.kept:
            return f"it cannot promise that {verdict.promise}: {verdict.detail}"
    return None


def _best_draw(draw: Draw, stream: str, plan: SplitPlan) -> tuple[Split, list[Verdict]]:
    """Draw until a split keeps every promise and every adverb.

    Failing that, take the draw that keeps the promises and loses the fewest rows with its lost adverbs.
    """
    best: tuple[Split, list[Verdict]] | None = None
    fewest_lost = math.inf
    reason = ""
    for attempt in range(_MOST_DRAWS):
        try:
            split = draw(plan.rng(stream, attempt))
        except TooSmall as refusal:
            reason = reason or str(refusal)
            continue
        verdicts = check_promises(split)
        fault = _first_fault(verdicts)
        if fault:
            reason = fault
        else:
            lost = split.dropped.get(LOST_ADVERB, 0)
            if lost < fewest_lost:  # only the best is held, since each draw copies every caption
                best = (split, verdicts)
                fewest_lost = lost
            if LOST_ADVERB not in split.dropped or split.was_searched:
                break
        rows_per_draw = split.eligible or 0
        if attempt * rows_per_draw > _MOST_REDRAWN_ROWS:
            break
    if best is None:
        raise TooSmall(reason)
    return best

"""The promises of a split. `build` checks them before it writes, and `check` on any folder."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.dataset.annotations import joined, opposites, videos
from adverb_mining.dataset.splits.split import SEEN, UNSEEN_COMPOSITIONS, Split
from adverb_mining.schema import ACTIONS_ONLY, PARTS, TEST, TRAIN, UNLABELLED, VALIDATION

_ACTION, _ADVERB = "clustered_action", "clustered_adverb"
_EXAMPLES = 3
_PAIRS_TRAINED = "every test pair is in the fully labelled training rows"
_IDS_JOIN = "row ids join unlabelled to the annotations"


@dataclass(frozen=True)
class Verdict:
    promise: str
    kept: bool
    rows: int = 0
    """How many rows of `part` the broken promise touches."""
    part: str = TEST
    detail: str = ""
    examples: list[str] = field(default_factory=list)


def check_promises(split: Split) -> list[Verdict]:
    if not split.parts[TEST].num_rows:  # it would keep every other promise
        return [Verdict("test has rows", False, detail="it has none")]
    verdicts = [*_videos_apart(split), _adverbs_covered(split, TRAIN), _adverbs_covered(split, VALIDATION)]
    if split.task == SEEN:
        verdicts += [*_own_test_division(split), *_test_pairs_trained(split)]
    if split.task == UNSEEN_COMPOSITIONS:
        verdicts += [*_sides_apart(split), _words_on_both_sides(split)]
    return [*verdicts, *_action_only(split), *_survival(split)]


def unchecked(split: Split) -> list[str]:
    """What `check_promises` has to pass over, and why."""
    if split.hidden is not None:
        return []
    promises = [*[_PAIRS_TRAINED] * (split.task == SEEN), _IDS_JOIN]
    return [f"{promise}: the annotations of the unlabelled rows are not beside this split" for promise in promises]


def _within(cells: pa.ChunkedArray, others: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.is_in(cells, pc.unique(others))


def _pairs(rows: pa.Table) -> pa.ChunkedArray:
    return joined(rows, _ACTION, _ADVERB, by=" ")


def _verdict(
    promise: str, offending: pa.Table, part: str = TEST, detail: str = "", kept: bool | None = None
) -> Verdict:
    shown = offending.slice(0, _EXAMPLES).to_pylist()
    kept = not offending.num_rows if kept is None else kept
    return Verdict(promise, kept, offending.num_rows, part, "" if kept else detail, list(map(_example, shown)))


def _example(row: dict[str, str]) -> str:
    clip, video = row["clip_id"], row["youtube_id"]
    where = f"{clip} (video {video})" if video and video not in clip else clip
    return f"{where}: {row[_ACTION]} {row.get(_ADVERB) or ''}".strip()


def _videos_apart(split: Split) -> Iterator[Verdict]:
    for part, other in (
        (TEST, TRAIN),
        (TEST, VALIDATION),
        (TEST, UNLABELLED),
        (VALIDATION, TRAIN),
        (VALIDATION, UNLABELLED),
    ):
        rows, others = split.parts[part], split.parts[other]
        if rows.num_rows and others.num_rows:
            shared = rows.filter(_share_video(rows, others))
            clips = shared.num_rows and _count_within(shared, others, "clip_id")
            detail = f"{clips:,} are a clip of {other}" if clips else f"{other} has other clips of their videos"
            if clips and other != UNLABELLED:
                detail += f", {_count_within(shared, others, 'clip_id', _ADVERB):,} with the same adverb there"
            yield _verdict(f"no video of {part} is in {other}", shared, part, detail)


def _share_video(rows: pa.Table, others: pa.Table) -> pa.ChunkedArray:
    shared = _within(videos(rows), videos(others))
    if rows["youtube_id"].null_count + others["youtube_id"].null_count in (0, len(rows) + len(others)):
        return shared
    # A clip can name its video in one part and not in the other.
    return pc.or_(shared, _within(joined(rows, "corpus", "clip_id"), joined(others, "corpus", "clip_id")))


def _count_within(rows: pa.Table, others: pa.Table, *columns: str) -> int:
    return pc.sum(_within(joined(rows, *columns), joined(others, *columns))).as_py()


def _labelled(split: Split) -> list[pa.Table]:
    return [
        split.parts[TRAIN],
        split.parts[VALIDATION],
        split.parts[TEST],
        *[split.hidden] * (split.hidden is not None),
    ]


def _adverbs_covered(split: Split, part: str) -> Verdict:
    adverbs = {adverb for rows in _labelled(split) for adverb in pc.unique(rows[_ADVERB]).to_pylist()}
    missing = sorted(adverbs - {None, *pc.unique(split.parts[part][_ADVERB]).to_pylist()})
    test = split.parts[TEST]
    touched = test.filter(pc.is_in(test[_ADVERB], pa.array(missing, pa.string())))
    verdict = _verdict(f"{part} has every adverb", touched, detail=f"it lacks {', '.join(missing)}", kept=not missing)
    return verdict if split.parts[part].num_rows else replace(verdict, detail=f"there is no {part} part", examples=[])


def _own_test_division(split: Split) -> Iterator[Verdict]:
    if split.own_test:
        for part in PARTS:
            rows = split.parts[part]
            strays = rows.filter(pc.not_equal(pc.equal(rows["division"], TEST).fill_null(False), part == TEST))
            if strays.num_rows or part == TEST:
                yield _verdict("test is the corpus's own test division", strays, part)


def _test_pairs_trained(split: Split) -> Iterator[Verdict]:
    if split.hidden is not None:
        test, trained = split.parts[TEST], pa.concat_tables([split.parts[TRAIN], split.hidden])
        unseen = test.filter(pc.invert(_within(_pairs(test), _pairs(trained))))
        detail = f"{len(pc.unique(_pairs(unseen))):,} of {len(pc.unique(_pairs(test))):,} test pairs never occur there"
        yield _verdict(_PAIRS_TRAINED, unseen, detail=detail)


def _sides_apart(split: Split) -> Iterator[Verdict]:
    train, test = split.parts[TRAIN], split.parts[TEST]
    yield _verdict("no test pair is in train", test.filter(_within(_pairs(test), _pairs(train))))
    opposed = opposites(test, split.antonyms)
    yield _verdict(
        "an action's adverb and its antonym stay on one side",
        test.filter(_within(_pairs(opposed), _pairs(train))),
    )


def _words_on_both_sides(split: Split) -> Verdict:
    """The data allows it where an action with an antonym pair could change sides and strand no other word."""
    words_of: dict[tuple[str, str, str], set[str]] = defaultdict(set)
    for part in (TRAIN, TEST):
        for pair in split.parts[part].group_by([_ACTION, _ADVERB]).aggregate([]).to_pylist():
            action, adverb = pair[_ACTION], pair[_ADVERB]
            words_of[part, action, min(adverb, split.antonyms.get(adverb, adverb))] |= {
                f"action {action}",
                f"adverb {adverb}",
            }
    units = Counter((part, word) for (part, _, _), words in words_of.items() for word in words)
    stranded = sorted(
        {
            word
            for (part, _, _), words in words_of.items()
            if all(units[part, word] > 1 for word in words)
            for word in words
            if not units[TEST if part == TRAIN else TRAIN, word]
        }
    )
    test = split.parts[TEST]
    actions, adverbs = (
        [word.removeprefix(kind) for word in stranded if word.startswith(kind)] for kind in ("action ", "adverb ")
    )
    touched = test.filter(
        pc.field(_ACTION).isin(pa.array(actions, pa.string())) | pc.field(_ADVERB).isin(pa.array(adverbs, pa.string()))
    )
    promise = "each action and adverb is on both sides where the data allows"
    return _verdict(promise, touched, detail=f"only in train or only in test: {', '.join(stranded)}", kept=not stranded)


def _action_only(split: Split) -> Iterator[Verdict]:
    rows = split.parts[UNLABELLED]
    if rows.num_rows:
        extra = [name for name in rows.column_names if name not in ACTIONS_ONLY.names]
        detail = f"it holds {', '.join(extra)}"
        yield _verdict("unlabelled holds neither adverb nor caption", rows if extra else rows[:0], UNLABELLED, detail)
        if split.hidden is not None and not extra:
            lost = rows.filter(pc.invert(_within(rows["row_id"], split.hidden["row_id"])))
            yield _verdict(_IDS_JOIN, lost, UNLABELLED)


def _survival(split: Split) -> Iterator[Verdict]:
    if split.eligible:
        kept = sum(part.num_rows for part in split.parts.values())
        holds = kept >= split.min_survival * split.eligible
        reasons = "; ".join(f"{count:,} because {reason}" for reason, count in split.dropped.items())
        detail = "" if holds else f"only {kept:,} of {split.eligible:,} do (dropped: {reasons})"
        yield Verdict(f"at least {split.min_survival:.0%} of the eligible rows survive", holds, detail=detail)

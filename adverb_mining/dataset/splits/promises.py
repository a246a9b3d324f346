"""The promises of a split. A build checks them before it writes, and `check` on any folder."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.dataset.annotations import is_pseudo_label, joined, opposites
from adverb_mining.dataset.splits.coded_rows import CodedRows
from adverb_mining.dataset.splits.leaks import rows_without_video, videos_apart
from adverb_mining.dataset.splits.one_sided import one_sided_words
from adverb_mining.dataset.splits.split import CONTRAST, SEEN, UNSEEN_COMPOSITIONS, Split
from adverb_mining.dataset.splits.verdict import Verdict, broken, verdict_on, within
from adverb_mining.schema import ACTIONS_ONLY, PARTS, TEST, TRAIN, UNLABELLED, VALIDATION

_ACTION = "clustered_action"
_ADVERB = "clustered_adverb"
HAS_EVERY_ADVERB = "{part} has every adverb"
PAIRS_TRAINED = "every test pair is in the fully labelled training rows"
WORDS_ON_BOTH_SIDES = "each action and adverb is on both sides where the data allows"
GROUPS_BALANCED = "each test action has as many rows of an adverb as of its antonym"
ADVERBS_HIDDEN = "unlabelled holds neither adverb nor caption"
IDS_JOIN = "row ids join unlabelled to the annotations"
ROWS_SURVIVE = "of the eligible rows survive"


def check_promises(split: Split) -> list[Verdict]:
    """Return a verdict on each promise that applies to a `split`."""
    if not split.parts[TEST].num_rows:  # it would keep every other promise
        return [Verdict("test has rows", False, detail="it has none")]
    verdicts = videos_apart(split.parts)
    verdicts.append(_adverbs_covered(split, TRAIN))
    verdicts.append(_adverbs_covered(split, VALIDATION))
    if split.task == SEEN:
        verdicts += _own_test_division(split)
        verdicts += _test_pairs_trained(split)
    if split.task == UNSEEN_COMPOSITIONS:
        verdicts += _sides_apart(split)
        verdicts.append(_words_on_both_sides(split))
    if split.task == CONTRAST:
        verdicts += _contrast(split)
    verdicts += _no_pseudo_labels_scored(split)
    verdicts += _action_only(split)
    verdicts += _survival(split)
    return verdicts


def unchecked(split: Split) -> list[str]:
    """What `check_promises` has to pass over in a `split`, and why."""
    notes = []
    unknown = sum(rows_without_video(split.parts).values())
    if unknown:
        notes.append(
            f"whether the parts share videos: {unknown:,} rows name none, so only their clips were compared. "
            'If a column has the videos, name it with `columns["youtube_id"]`'
        )
    if split.hidden is None:
        reason = "the annotations of the unlabelled rows are not beside this split"
        if split.task == SEEN:
            notes.append(f"{PAIRS_TRAINED}: {reason}")
        notes.append(f"{IDS_JOIN}: {reason}")
    if split.unread_files:
        notes.append(f"{', '.join(split.unread_files)}: not read, as no part of the split")
    return notes


def _pairs(rows: pa.Table) -> pa.ChunkedArray:
    return joined(rows, _ACTION, _ADVERB, by=" ")


def _adverbs_in(rows: pa.Table) -> set[str]:
    return set(pc.unique(rows[_ADVERB]).drop_null().to_pylist())


def _is_among(cells: pa.ChunkedArray, labels: list[str]) -> pa.ChunkedArray:
    return pc.is_in(cells, pa.array(labels, pa.string()))


def _adverbs_covered(split: Split, part: str) -> Verdict:
    promise = HAS_EVERY_ADVERB.format(part=part)
    adverbs = set()
    for rows in (split.parts[TRAIN], split.parts[VALIDATION], split.parts[TEST], split.hidden):
        if rows is not None:
            adverbs |= _adverbs_in(rows)
    missing = sorted(adverbs - _adverbs_in(split.parts[part]))
    if not missing:
        return Verdict(promise, True)
    touched = split.parts[TEST].filter(_is_among(split.parts[TEST][_ADVERB], missing))
    if not split.parts[part].num_rows:
        return Verdict(promise, False, touched.num_rows, detail=f"there is no {part} part")
    return broken(promise, touched, detail=f"it lacks {', '.join(missing)}")


def _own_test_division(split: Split) -> Iterator[Verdict]:
    if not split.own_test:
        return
    for part in PARTS:
        rows = split.parts[part]
        in_test_division = pc.equal(rows["division"], TEST).fill_null(False)
        strays = rows.filter(pc.invert(in_test_division) if part == TEST else in_test_division)
        if strays.num_rows or part == TEST:
            yield verdict_on("test is the corpus's own test division", strays, part)


def _test_pairs_trained(split: Split) -> Iterator[Verdict]:
    if split.hidden is None:
        return
    test = split.parts[TEST]
    trained = pa.concat_tables([split.parts[TRAIN], split.hidden])
    unseen = test.filter(pc.invert(within(_pairs(test), _pairs(trained))))
    detail = f"{len(pc.unique(_pairs(unseen))):,} of {len(pc.unique(_pairs(test))):,} test pairs never occur there"
    yield verdict_on(PAIRS_TRAINED, unseen, detail=detail)


def _sides_apart(split: Split) -> Iterator[Verdict]:
    test = split.parts[TEST]
    trained = _pairs(split.parts[TRAIN])
    yield verdict_on("no test pair is in train", test.filter(within(_pairs(test), trained)))
    has_trained_antonym = within(_pairs(opposites(test, split.antonyms)), trained)
    yield verdict_on("an action's adverb and its antonym stay on one side", test.filter(has_trained_antonym))


def _words_on_both_sides(split: Split) -> Verdict:
    trained = split.parts[TRAIN].group_by([_ACTION, _ADVERB]).aggregate([])
    tested = split.parts[TEST].group_by([_ACTION, _ADVERB]).aggregate([])
    coded = CodedRows(pa.concat_tables([trained, tested]), split.antonyms)
    one_sided = one_sided_words(coded, coded.pair[: len(trained)], coded.pair[len(trained) :])
    actions = sorted(coded.action_names.filter(one_sided.actions).to_pylist())
    adverbs = sorted(coded.adverb_names.filter(one_sided.adverbs).to_pylist())
    if not actions and not adverbs:
        return Verdict(WORDS_ON_BOTH_SIDES, True)
    test = split.parts[TEST]
    touched = test.filter(pc.or_(_is_among(test[_ACTION], actions), _is_among(test[_ADVERB], adverbs)))
    names = [f"action {action}" for action in actions] + [f"adverb {adverb}" for adverb in adverbs]
    return broken(WORDS_ON_BOTH_SIDES, touched, detail=f"only in train or only in test: {', '.join(names)}")


def _contrast(split: Split) -> Iterator[Verdict]:
    test = split.parts[TEST]
    sides = joined(test, "corpus", _ACTION, _ADVERB)
    other_sides = joined(opposites(test, split.antonyms), "corpus", _ACTION, _ADVERB)
    counts = pc.value_counts(sides)
    own = counts.field("counts").take(pc.index_in(sides, counts.field("values")))
    other = counts.field("counts").take(pc.index_in(other_sides, counts.field("values")))
    unbalanced = test.filter(pc.not_equal(own, other.fill_null(0)))
    yield verdict_on(GROUPS_BALANCED, unbalanced)
    if test["division"].null_count < test.num_rows:
        strays = test.filter(pc.equal(test["division"], TRAIN))
        yield verdict_on("no test row is of its corpus's training division", strays)


def _no_pseudo_labels_scored(split: Split) -> Iterator[Verdict]:
    for part in (TEST, VALIDATION):
        predicted = split.parts[part].filter(is_pseudo_label(split.parts[part]))
        if predicted.num_rows:
            yield broken(f"no label of {part} is a model's prediction", predicted, part, "their caption_count is 0")


def _action_only(split: Split) -> Iterator[Verdict]:
    rows = split.parts[UNLABELLED]
    if not rows.num_rows:
        return
    extra = [name for name in rows.column_names if name not in ACTIONS_ONLY.names]
    if extra:
        yield broken(ADVERBS_HIDDEN, rows, UNLABELLED, f"it holds {', '.join(extra)}")
        return
    yield Verdict(ADVERBS_HIDDEN, True, part=UNLABELLED)
    if split.hidden is not None:
        lost = rows.slice(0, 0)
        if not rows["row_id"].equals(split.hidden["row_id"]):  # as they are in a split that was just drawn
            lost = rows.filter(pc.invert(within(rows["row_id"], split.hidden["row_id"])))
        yield verdict_on(IDS_JOIN, lost, UNLABELLED)


def _survival(split: Split) -> Iterator[Verdict]:
    if not split.eligible:
        return
    promise = f"at least {split.min_survival:.0%} {ROWS_SURVIVE}"
    kept = sum(part.num_rows for part in split.parts.values())
    if kept >= split.min_survival * split.eligible:
        yield Verdict(promise, True)
    else:
        reasons = "; ".join(f"{count:,} because {reason}" for reason, count in split.dropped.items())
        yield Verdict(promise, False, detail=f"only {kept:,} of {split.eligible:,} do (dropped: {reasons})")

"""Print what a run has read, what it has left out, and the dataset that it wrote."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING, Any

from adverb_mining.cli.display import say, table

if TYPE_CHECKING:
    from adverb_mining.dataset.dataset_folder import Dataset

_SHOWN_RECORDS = 3
_COUNTS = ("clips", "rows", "adverbs", "actions", "pairs")

Record = dict[str, Any]


def show_reading(corpus: str, provenance: Record) -> None:
    """Say how many captions of a `corpus` were read and which were not, from its `provenance`."""
    stages = {stage["stage"]: stage for stage in provenance["stages"]}
    say(f"{corpus}: {stages['read']['kept']:,} captions, {stages['mine']['kept']:,} mentions")
    if provenance.get("resumed_captions"):
        say(f"{corpus}: resumed, with {provenance['resumed_captions']:,} sentences already parsed")
    for reason, count in stages["read"]["dropped"].items():
        records = [record for record in provenance["unusable_records"] if record["reason"] == reason]
        places = [f"{record['file']}, {record['record']}" for record in records[:_SHOWN_RECORDS]]
        more = "; ..." if count > _SHOWN_RECORDS else ""
        say(f"{corpus}: {count:,} unusable, {reason}: {'; '.join(places)}{more}")


def show_rare_adverbs(corpus: str, provenance: Record) -> None:
    """Name the adverbs that the antonym filter has set aside in a `corpus`, from its `provenance`."""
    counts = provenance["adverbs_left_out"]
    rare = []
    absent = []
    for adverb, antonym in provenance["antonyms_left_out"].items():
        if counts[adverb] + counts[antonym] == 0:
            absent.append(adverb)
        elif adverb == antonym:
            rare.append(f"{adverb} ({counts[adverb]:,})")
        elif adverb < antonym:
            rare.append(_with_antonym(adverb, counts[adverb], antonym, counts[antonym]))
    if rare:
        why = f"the adverb or its antonym has under {provenance['min_rows']} rows"
        say(f"{corpus}: set aside, as {why}: {', '.join(rare)}")
    if absent:
        say(f"{corpus}: no rows of {', '.join(absent)}")


def show_dataset(dataset: Dataset) -> None:
    """Print the splits and the corpora of a `dataset`, after all that a user has to know of them."""
    for corpus, provenance in dataset.corpora.items():
        if provenance.get("only_clips"):
            _show_restriction(corpus, provenance)
    _show_left_out(dataset.splits)
    for name, split in dataset.splits.items():
        for note in split.get("notes", ()):
            say(f"{name}: {note}")
    for name, reason in dataset.skipped_splits.items():
        say(f"Skipped {name}: {reason}")
    say(f"Report: {dataset.report}")
    if dataset.splits:
        header = ["Split", "Train", "Validation", "Unlabelled", "Test", "Dropped"]
        table(f"Splits in {dataset.folder / 'splits'}", header, map(_split_row, dataset.splits.items()))
    lines = []
    for name, provenance in dataset.corpora.items():
        lines.append((name, *map(provenance["summary"].get, _COUNTS)))
    table(f"Annotations in {dataset.folder / 'annotations'}", ["Dataset", *map(str.title, _COUNTS)], lines)


def _split_row(named: tuple[str, Record]) -> tuple[Any, ...]:
    name, split = named
    dropped = sum(split["dropped"].values()) + sum(split.get("unused", {}).values())
    return name, *split["rows"].values(), dropped


def _show_restriction(corpus: str, provenance: Record) -> None:
    """The two stages are the last restriction, and the antonym filter after it."""
    stages = {stage["stage"]: stage for stage in provenance.get("stages_before_splitting") or provenance["stages"]}
    clips = stages["clips"]
    rare = stages["rare adverbs"]
    absent = sum(clips["dropped"].values())
    say(
        f"{corpus}: --only-clips kept {rare['kept']:,} of {clips['kept'] + absent:,} rows. {absent:,} are of other "
        f"clips, and {sum(rare['dropped'].values()):,} of adverbs that are too rare without them"
    )
    missing = provenance.get("missing_clips")
    if missing is not None:  # an earlier release did not count them
        say(f"{corpus}: {missing:,} annotated {'clip is' if missing == 1 else 'clips are'} missing")


def _show_left_out(splits: dict[str, Record]) -> None:
    """Name each split's missing adverbs, except where it only repeats the split that it is derived from."""
    shown: dict[str, Record] = {}
    for name, split in splits.items():
        left_out = split.get("adverbs_left_out", {})
        if any(name.startswith(f"{base}-") and left_out.items() <= known.items() for base, known in shown.items()):
            continue
        shown[name] = left_out
        by_reason = defaultdict(list)
        for adverb, entry in left_out.items():
            if entry["antonym"] not in left_out:  # it is unpaired, or cleaning took one side
                by_reason[entry["reason"]].append(f"{adverb} ({entry['rows']:,})")
            elif adverb < entry["antonym"]:
                pair = _with_antonym(adverb, entry["rows"], entry["antonym"], entry["antonym_rows"])
                by_reason[entry["reason"]].append(pair)
        for reason, pairs in by_reason.items():
            say(f"{name}: left out where {reason}: {', '.join(pairs)}")


def _with_antonym(adverb: str, rows: int, antonym: str, antonym_rows: int) -> str:
    return f"{adverb} ({rows:,}) and {antonym} ({antonym_rows:,})"

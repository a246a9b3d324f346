"""The rows that a run trains and validates on. The action-only part's adverbs never get this far."""

import hashlib
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from adverb_mining.baseline.settings import ACTION_MODIFIERS, FIXMATCH, LAST, TCL, Settings
from adverb_mining.baseline.stores import RunStores
from adverb_mining.dataset.annotations import joined, videos
from adverb_mining.dataset.codes import Mask, encode, grouped
from adverb_mining.dataset.scoring.labels import ACTION, ADVERB, Labels, codes
from adverb_mining.dataset.scoring.paired import PairedGroups
from adverb_mining.dataset.splits.split import CONTRAST, SEEN, Split
from adverb_mining.defaults import PAIRED_ACCURACY
from adverb_mining.errors import InputError
from adverb_mining.schema import ACTIONS_ONLY, TEST, TRAIN, UNLABELLED, VALIDATION, conform

VALIDATION_SHARE = 0.1
VIEWS = {FIXMATCH: ("weak", "strong"), TCL: ("fast",)}
"""The views that a method needs of the action-only clips."""


@dataclass(frozen=True)
class TrainingData:
    """All that a run trains on.

    Attributes:
        split: The split as it was read.
        stores: The stores of its features.
        settings: The settings, with every default filled in.
        labels: The split's actions and adverbs.
        parts: The rows of each part that the run uses.
        missing: How many rows of each part were left out for having no features.
        carved: Whether the validation rows were taken from the training part.
    """

    split: Split
    stores: RunStores
    settings: Settings
    labels: Labels
    parts: dict[str, pa.Table]
    missing: dict[str, int]
    carved: bool

    def fingerprint(self) -> str:
        """Return a hash of the labels and the rows. Runs store it, so the text that is hashed must not change."""
        labels = f"Labels(actions={self.labels.actions!r}, antonyms={self.labels.antonyms!r})"
        digest = hashlib.sha256(labels.encode())
        for part, rows in self.parts.items():
            columns = ["clip_id", ACTION]
            if part != UNLABELLED:
                columns.append(ADVERB)
            lines = [part, *joined(rows, *columns).to_pylist()]
            digest.update("\n".join(lines).encode())
        return digest.hexdigest()


def prepare_data(split: Split, stores: RunStores, settings: Settings, skip_missing: bool = False) -> TrainingData:
    """Choose the rows, complete the settings, and refuse now whatever would stop the run later.

    Args:
        split: The split to train on.
        stores: The stores of its features.
        settings: The settings as the user gave them.
        skip_missing: Whether to leave out the rows whose clips have no features.
    """
    labels = Labels.of(split)
    parts = dict(split.parts)
    parts[UNLABELLED] = conform(parts[UNLABELLED], ACTIONS_ONLY)
    for part in (TRAIN, TEST):
        if not len(parts[part]):
            raise InputError(f"{split.name}: the {part} part has no rows. Give another split.")

    has_unlabelled = len(parts[UNLABELLED]) > 0
    ratio = 1
    if split.task in (SEEN, CONTRAST):
        ratio = max(1, round(len(parts[UNLABELLED]) / len(parts[TRAIN])))
    settings = settings.completed(has_unlabelled, ratio, antonym_pairs=len(labels.adverbs) // 2)
    if settings.method == ACTION_MODIFIERS:
        parts[UNLABELLED] = ACTIONS_ONLY.empty_table()
    elif not has_unlabelled:
        raise InputError(
            f"{split.name}: has no action-only rows, which {settings.method} learns from. "
            f'Give a split that has some, or `method="{ACTION_MODIFIERS}"`.'
        )

    parts, missing = stores.rows_with_features(parts, skip_missing)
    if not settings.simulate_views:
        _check_views(stores, parts[UNLABELLED], settings.method)
    carved = len(parts[VALIDATION]) == 0 and settings.select != LAST
    if carved:
        parts |= _carve_validation(parts, labels, split.name)
    if settings.select == PAIRED_ACCURACY and not len(PairedGroups(parts[VALIDATION], labels)):
        raise InputError(
            f"{split.name}: no action has validation rows of both an adverb and its antonym, so there is no paired "
            "accuracy to choose an epoch by. Give another `select`."
        )
    return TrainingData(split, stores, settings, labels, parts, missing, carved)


def _check_views(stores: RunStores, unlabelled: pa.Table, method: str) -> None:
    needed = VIEWS.get(method, ())
    for number in np.unique(stores.locate(unlabelled, UNLABELLED)):
        store = stores.stores[number]
        lacking = [view for view in needed if view not in store.views]
        if lacking:
            raise InputError(
                f"{store.folder}: has no {' or '.join(lacking)} view, which {method} needs. Make the features again "
                f'with `views="{",".join(needed)}"`, or train with `simulate_views=True`.'
            )


def _carve_validation(parts: dict[str, pa.Table], labels: Labels, split_name: str) -> dict[str, pa.Table]:
    """Return the parts that change when some training videos move to validation."""
    rows = parts[TRAIN]
    held_out = _hold_out_videos(rows, labels)
    if not held_out.any():
        raise InputError(
            f'{split_name}: too few training videos to hold any out for validation. Train with `select="{LAST}"`.'
        )
    validation = rows.filter(held_out)
    unlabelled = parts[UNLABELLED]
    of_other_videos = codes(videos(unlabelled), videos(validation).combine_chunks()) < 0
    if of_other_videos.any():
        unlabelled = unlabelled.filter(of_other_videos)
    return {TRAIN: rows.filter(~held_out), VALIDATION: validation, UNLABELLED: unlabelled}


def _hold_out_videos(rows: pa.Table, labels: Labels) -> Mask:
    """Mark the rows of whole videos, but never an adverb's last rows. Every seed and method gets the same ones."""
    video_codes, video_ids = encode(videos(rows))
    rows_of_video = grouped(video_codes, np.arange(len(rows)))
    adverbs = labels.adverb_codes(rows)
    rows_left = np.bincount(adverbs)
    held_out = np.zeros(len(rows), bool)
    still_wanted = VALIDATION_SHARE * len(rows)
    for video in np.random.RandomState(0).permutation(len(video_ids)):
        members = rows_of_video[video]
        left_without_it = rows_left - np.bincount(adverbs[members], minlength=len(rows_left))
        keeps_every_adverb = left_without_it[adverbs[members]].all()
        if keeps_every_adverb and len(members) <= len(rows) / 2:
            held_out[members] = True
            rows_left = left_without_it
            still_wanted -= len(members)
        if still_wanted <= 0:
            break
    return held_out

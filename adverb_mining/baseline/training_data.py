"""The rows that a run trains and validates on. The action-only part's adverbs never get this far."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from adverb_mining.baseline.clip_features import FeatureLoader
from adverb_mining.baseline.examples import TrainingSet
from adverb_mining.baseline.models import model_class
from adverb_mining.baseline.settings import LAST, Settings
from adverb_mining.baseline.stores import RunStores
from adverb_mining.dataset.annotations import joined, videos
from adverb_mining.dataset.codes import Mask, encode, grouped
from adverb_mining.dataset.scoring.labels import ACTION, ADVERB, Labels, codes
from adverb_mining.dataset.scoring.paired import PairedGroups
from adverb_mining.dataset.splits.split import Split
from adverb_mining.defaults import PAIRED_ACCURACY, PAPER_METRIC
from adverb_mining.errors import InputError
from adverb_mining.schema import ACTIONS_ONLY, TEST, TRAIN, UNLABELLED, VALIDATION, conform

VALIDATION_SHARE = 0.1
_MAP = "map_macro"
_ANTONYM_METRICS = ("antonym_accuracy", PAPER_METRIC)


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

    @cached_property
    def loader(self) -> FeatureLoader:
        """Finds the rows' features."""
        return FeatureLoader(self.stores, self.settings.window)

    def examples(self) -> TrainingSet:
        """Return the rows that the model may see, as it reads them."""
        views = model_class(self.settings.method).views(self.settings)
        return TrainingSet(self.parts, self.labels, self.loader, views)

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


def prepare_data(split: Split, stores: RunStores, given: Settings, skip_missing: bool = False) -> TrainingData:
    """Choose the rows, complete the settings, and refuse now whatever would stop the run later.

    Args:
        split: The split to train on.
        stores: The stores of its features.
        given: The method, and the settings that the user gave.
        skip_missing: Whether to leave out the rows whose clips have no features.
    """
    labels = Labels.of(split)
    parts = dict(split.parts)
    for part in (TRAIN, TEST):
        if not len(parts[part]):
            raise InputError(f"{split.name}: the {part} part has no rows. Give another split.")
    if len(labels.adverbs) == 1:
        raise InputError(f"{split.name}: has only the adverb {labels.adverbs[0]!r}. Give a split with at least two.")

    model = model_class(given.method)
    settings = model.completed(given, split, labels)
    if model.reads_action_only:
        parts[UNLABELLED] = conform(parts[UNLABELLED], ACTIONS_ONLY)
    else:
        parts[UNLABELLED] = ACTIONS_ONLY.empty_table()
    parts, missing = stores.rows_with_features(parts, skip_missing)
    _check_views(stores, parts[UNLABELLED], settings.method, model.views(settings))

    chooses_epoch = settings.select not in (None, LAST)
    carved = chooses_epoch and len(parts[VALIDATION]) == 0
    if carved:
        parts |= carved_parts(parts, labels, split.name, fix=f'Train with `select="{LAST}"`')
    lack = _lack_for(settings.select, parts[VALIDATION], labels)
    if lack and given.select:
        raise InputError(f"{split.name}: {lack} to choose an epoch by. Give another `select`.")
    if lack:
        settings = replace(settings, select=_MAP)
    return TrainingData(split, stores, settings, labels, parts, missing, carved)


def _lack_for(metric: str | None, validation: pa.Table, labels: Labels) -> str | None:
    """Say why the validation rows do not have a metric, or return None if they have it."""
    if metric == PAIRED_ACCURACY and not len(PairedGroups(validation, labels)):
        return "no action has validation rows of both an adverb and its antonym, so there is no paired accuracy"
    if metric in _ANTONYM_METRICS and not labels.has_antonym[labels.adverb_codes(validation)].any():
        return "no validation row has an adverb with an antonym, so there is no antonym accuracy"
    return None


def _check_views(stores: RunStores, unlabelled: pa.Table, method: str, needed: tuple[str, ...]) -> None:
    for number in np.unique(stores.locate(unlabelled, UNLABELLED)):
        store = stores.stores[number]
        lacking = [view for view in needed if view not in store.views]
        if lacking:
            raise InputError(
                f"{store.folder}: has no {' or '.join(lacking)} view, which {method} needs. Make the features again "
                f'with `views="{",".join(needed)}"`, or train with `simulate_views=True`.'
            )


def carved_parts(parts: dict[str, pa.Table], labels: Labels, split_name: str, fix: str) -> dict[str, pa.Table]:
    """Return the parts that change when some training videos move to validation, or say the `fix` for too few."""
    rows = parts[TRAIN]
    held_out = _hold_out_videos(rows, labels)
    if not held_out.any():
        raise InputError(f"{split_name}: too few training videos to hold any out for validation. {fix}.")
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

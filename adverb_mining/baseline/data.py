"""The rows that a run trains and validates on. The action-only part's adverbs never get this far."""

import hashlib
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from adverb_mining.baseline.labels import ACTION, ADVERB, Labels, codes
from adverb_mining.baseline.settings import ACTION_MODIFIERS, FIXMATCH, LAST, TCL, Settings
from adverb_mining.baseline.stores import Stores
from adverb_mining.dataset.annotations import joined, videos
from adverb_mining.dataset.codes import encode, grouped
from adverb_mining.dataset.splits.split import SEEN, Split
from adverb_mining.errors import InputError
from adverb_mining.schema import ACTIONS_ONLY, TEST, TRAIN, UNLABELLED, VALIDATION, conform

VALIDATION_SHARE = 0.1
VIEWS = {FIXMATCH: ("weak", "strong"), TCL: ("fast",)}
"""The views that a method needs of the action-only clips."""


@dataclass(frozen=True)
class Data:
    settings: Settings
    labels: Labels
    parts: dict[str, pa.Table]
    missing: dict[str, int]
    carved: bool

    def fingerprint(self) -> str:
        digest = hashlib.sha256(repr(self.labels).encode())
        for part, rows in self.parts.items():
            columns = ["clip_id", ACTION, *[ADVERB] * (part != UNLABELLED)]
            digest.update("\n".join([part, *joined(rows, *columns).to_pylist()]).encode())
        return digest.hexdigest()


def prepare(split: Split, stores: Stores, settings: Settings, skip_missing: bool = False) -> Data:
    """Complete the settings, and refuse now whatever would stop the run later."""
    labels = Labels.of(split)
    parts = split.parts | {UNLABELLED: conform(split.parts[UNLABELLED], ACTIONS_ONLY)}
    if empty := [part for part in (TRAIN, TEST) if not len(parts[part])]:
        raise InputError(f"{split.name}: the {empty[0]} part has no rows. Give another split.")
    ratio = max(1, round(len(parts[UNLABELLED]) / len(parts[TRAIN]))) if split.task == SEEN else 1
    settings = settings.completed(len(parts[UNLABELLED]) > 0, ratio, len(labels.adverbs) // 2)
    if settings.method == ACTION_MODIFIERS:
        parts[UNLABELLED] = ACTIONS_ONLY.empty_table()
    elif not len(parts[UNLABELLED]):
        raise InputError(
            f"{split.name}: has no action-only rows, which {settings.method} learns from. "
            f"Give a split that has some, or --method {ACTION_MODIFIERS}."
        )
    parts, missing = stores.present(parts, skip_missing)
    if not settings.simulate_views:
        _check_views(stores, parts[UNLABELLED], settings.method)
    if carved := not len(parts[VALIDATION]) and settings.select != LAST:
        parts |= _carve(parts, labels, split.name)
    return Data(settings, labels, parts, missing, carved)


def _check_views(stores: Stores, rows: pa.Table, method: str) -> None:
    for store in (stores.stores[number] for number in np.unique(stores.locate(rows, UNLABELLED))):
        if lacking := [view for view in VIEWS.get(method, ()) if view not in store.views]:
            raise InputError(
                f"{store.folder}: has no {' or '.join(lacking)} view, which {method} needs. Make the features again "
                f"with --views {','.join(VIEWS[method])}, or train with --simulate-views."
            )


def _carve(parts: dict[str, pa.Table], labels: Labels, name: str) -> dict[str, pa.Table]:
    """Move whole videos to validation, never an adverb's last rows. Every seed and method gets the same ones."""
    rows = parts[TRAIN]
    (video, names), adverb = encode(videos(rows)), labels.adverb_codes(rows)
    left, by_video = np.bincount(adverb), grouped(video, np.arange(len(rows)))
    taken, wanted = np.zeros(len(rows), bool), VALIDATION_SHARE * len(rows)
    for one in np.random.RandomState(0).permutation(len(names)):
        own = by_video[one]
        rest = left - np.bincount(adverb[own], minlength=len(left))
        if rest[adverb[own]].all() and len(own) <= len(rows) / 2:
            taken[own], left, wanted = True, rest, wanted - len(own)
        if wanted <= 0:
            break
    if not taken.any():
        raise InputError(f"{name}: too few training videos to hold any out for validation. Train with --select last.")
    apart = codes(videos(parts[UNLABELLED]), videos(rows.filter(taken)).combine_chunks()) < 0
    unlabelled = parts[UNLABELLED].filter(apart) if apart.any() else parts[UNLABELLED]
    return {TRAIN: rows.filter(~taken), VALIDATION: rows.filter(taken), UNLABELLED: unlabelled}

"""The feature stores of a run: the source's, and perhaps another for the target."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.baseline.labels import codes
from adverb_mining.dataset.codes import Codes
from adverb_mining.dataset.splits.split import Split
from adverb_mining.errors import InputError
from adverb_mining.resources import Source
from adverb_mining.schema import TEST, TRAIN, UNLABELLED, VALIDATION
from adverb_mining.video.store import FeatureStore, open_store


@dataclass(frozen=True)
class Stores:
    stores: list[FeatureStore]
    target_corpora: Collection[str] = ()

    @classmethod
    def open(cls, features: Source, target_features: Source | None = None, split: Split | None = None) -> "Stores":
        stores = [open_store(folder) for folder in (features, target_features) if folder is not None]
        targets = pc.unique(split.parts[TEST]["corpus"]).to_pylist() if split and len(split.corpora) > 1 else ()
        opened = cls(stores, targets)
        opened.check_like(opened.kind, stores[0].folder)
        return opened

    @property
    def clip_ids(self) -> list[str]:
        return list(dict.fromkeys(clip_id for store in self.stores for clip_id in store.clip_ids))

    @property
    def kind(self) -> dict[str, Any]:
        return _kind(self.stores[0])

    def check_like(self, kind: Mapping[str, Any], owner: object) -> None:
        """Vectors of the same width from another encoder would give nonsense, and no error."""
        for store in self.stores:
            own, fix = _kind(store), "Give features that were made in the same way."
            if (found := _named(own["streams"])) != (wanted := _named(kind["streams"])):
                raise InputError(f"{store.folder}: has the streams {found}, but {owner} has {wanted}. {fix}")
            if own["extraction"] and kind.get("extraction") and own["extraction"] != kind["extraction"]:
                raise InputError(f"{store.folder}: has another encoder or extraction method than {owner}. {fix}")

    def locate(self, rows: pa.Table, part: str) -> Codes:
        """Return the store of each row's clip, or -1. Where both have the id, the target's rows get the target's."""
        in_source, in_target = (codes(rows["clip_id"], self.stores[end].clip_ids) >= 0 for end in (0, -1))
        is_target = np.full(len(rows), part not in (TRAIN, VALIDATION))
        if self.target_corpora:
            is_target |= codes(rows["corpus"], list(self.target_corpora)) >= 0
        return np.select([in_target & (is_target | ~in_source), in_source], [len(self.stores) - 1, 0], -1)

    def present(self, parts: Mapping[str, pa.Table], skip_missing: bool) -> tuple[dict[str, pa.Table], dict[str, int]]:
        """Return the rows that have features, and how many of each part have none."""
        found = {part: self.locate(rows, part) >= 0 for part, rows in parts.items()}
        missing = {part: int((~mask).sum()) for part, mask in found.items() if not mask.all()}
        emptied = [part for part in missing if not found[part].any()]
        if missing and (emptied or not skip_missing):
            counts = ", ".join(f"{count:,} of {len(parts[part]):,} {part} rows" for part, count in missing.items())
            first = (emptied or list(missing))[0]
            examples = pc.unique(parts[first]["clip_id"].filter(~found[first]))[:3].to_pylist()
            fix = "" if emptied else ", or leave those rows out with --skip-missing"
            if first in (UNLABELLED, TEST) and emptied and len(self.stores) == 1:
                fix = ", or give the target's with --target-features"
            raise InputError(
                f"{' and '.join(str(store.folder) for store in self.stores)}: no features for {counts} "
                f"(such as {', '.join(examples)}). Add them with `adverb-mining features`{fix}."
            )
        return {part: rows.filter(found[part]) for part, rows in parts.items()}, missing


def _kind(store: FeatureStore) -> dict[str, Any]:
    """Imported features do not say how they were extracted."""
    settings = store.record.get("settings", {})
    extraction = {name: settings[name] for name in ("method", "encoder") if name in settings}
    return {"streams": store.streams, "extraction": extraction}


def _named(streams: Mapping[str, int]) -> str:
    return " + ".join(f"{name} ({width})" for name, width in streams.items())

"""The feature stores of a run: the source's, and perhaps another for the target domain."""

import hashlib
import json
import zlib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.dataset.annotations import ambiguous_clips
from adverb_mining.dataset.codes import Codes, Mask
from adverb_mining.dataset.scoring.labels import codes
from adverb_mining.dataset.splits.split import Split
from adverb_mining.errors import InputError
from adverb_mining.io.output_folder import read_manifest
from adverb_mining.resources import Source
from adverb_mining.schema import TEST, TRAIN, UNLABELLED, VALIDATION
from adverb_mining.video.store import FeatureStore, open_store

REQUESTED = "requested"
"""The name, in place of a part's, of rows that come from no split."""
_EXAMPLES = 3


@dataclass(frozen=True)
class RunStores:
    """One or two feature stores whose vectors were made in the same way. The first is the source's."""

    stores: list[FeatureStore]
    target_corpora: Collection[str] = ()
    is_pooled: bool = False
    """Whether the split trains and tests on the same several corpora, and so has no target."""
    split_ids: dict[str, list[str | None]] = field(default_factory=dict)
    """For each clip of the split, its id in each store. Two parts' paths may lay claim to one file."""

    @classmethod
    def open(
        cls,
        features: Source,
        target_features: Source | None = None,
        split: Split | None = None,
    ) -> "RunStores":
        """Open the stores, and refuse two that are unlike.

        Args:
            features: The source's store.
            target_features: The target's store, if it is another.
            split: The split that will be read. If it has several corpora and is not pooled, those of its test part
                are the target.
        """
        stores = [open_store(features)]
        if target_features is not None:
            stores.append(open_store(target_features))
        target_corpora = []
        is_pooled = False
        if split and len(split.corpora) > 1:
            trained = pc.unique(split.parts[TRAIN]["corpus"]).to_pylist()
            tested = pc.unique(split.parts[TEST]["corpus"]).to_pylist()
            is_pooled = len(set(trained) & set(tested)) > 1
            if is_pooled:
                _refuse_shared_clip_ids(split)
            else:
                target_corpora = tested
        opened = cls(stores, target_corpora, is_pooled, _split_ids(split, stores))
        opened.check_like(opened.source.streams, extraction_of(opened.source), opened.source.folder)
        return opened

    @property
    def source(self) -> FeatureStore:
        """The source's store."""
        return self.stores[0]

    @property
    def clip_ids(self) -> list[str]:
        """The clips of all the stores, each once."""
        clip_ids: dict[str, None] = {}
        for store in self.stores:
            clip_ids.update(dict.fromkeys(store.clip_ids))
        return list(clip_ids)

    def check_like(self, streams: Mapping[str, int], extraction: Mapping[str, Any], owner: object) -> None:
        """Raise an error unless every store has the streams and the extraction that `owner` has."""
        fix = "Give features that were made in the same way."
        expected = _stream_names(streams)
        for store in self.stores:
            actual = _stream_names(store.streams)
            if actual != expected:
                raise InputError(f"{store.folder}: has the streams {actual}, but {owner} has {expected}. {fix}")
            # Vectors of the same width from another encoder would give nonsense, and no error.
            own_extraction = extraction_of(store)
            if own_extraction and extraction and own_extraction != extraction:
                raise InputError(f"{store.folder}: has another encoder or extraction method than {owner}. {fix}")

    def stored_ids(self, number: int, clip_ids: Iterable[str]) -> dict[str, str]:
        """Return the id that the store of this `number` has for each of some rows' `clip_ids`, if it has one."""
        found = {}
        others = []
        for clip_id in clip_ids:
            if clip_id in self.split_ids:
                found[clip_id] = self.split_ids[clip_id][number]
            else:
                others.append(clip_id)
        return {clip_id: stored for clip_id, stored in found.items() if stored} | self.stores[number].find(others)

    def locate(self, rows: pa.Table, part: str) -> Codes:
        """Return the number of the store that holds the clip of each of a part's rows, or -1.

        Where both stores have the id, the target's rows get the target's store, and all others the source's.
        """
        target = len(self.stores) - 1
        clip_ids = pc.unique(rows["clip_id"]).to_pylist()
        in_source = codes(rows["clip_id"], list(self.stored_ids(0, clip_ids))) >= 0
        in_target = codes(rows["clip_id"], list(self.stored_ids(target, clip_ids))) >= 0
        is_target = np.full(len(rows), part not in (TRAIN, VALIDATION) and not self.is_pooled)
        if self.target_corpora:
            is_target |= codes(rows["corpus"], list(self.target_corpora)) >= 0
        from_target = in_target & (is_target | ~in_source)
        return np.select([from_target, in_source], [target, 0], -1)

    def clip_checksums(self, parts: Mapping[str, pa.Table]) -> list[dict[str, int]]:
        """Return, for each store, the checksum of each clip that the parts find in it."""
        clip_ids: list[set[str]] = [set() for _ in self.stores]
        for part, rows in parts.items():
            for number, clip_id in zip(self.locate(rows, part), rows["clip_id"].to_pylist(), strict=True):
                if number >= 0:
                    clip_ids[number].add(clip_id)
        checksums = []
        for number, store in enumerate(self.stores):
            checksums.append(checksums_of(store, self.stored_ids(number, sorted(clip_ids[number]))))
        return checksums

    def vectors_hash(self, split: Split) -> str:
        """Return a hash of the vectors that every method reads: those of a split's labelled and test clips."""
        checksums = self.clip_checksums({part: split.parts[part] for part in (TRAIN, VALIDATION, TEST)})
        return hashlib.sha256(json.dumps(checksums).encode()).hexdigest()

    def rows_with_features(
        self, parts: Mapping[str, pa.Table], skip_missing: bool
    ) -> tuple[dict[str, pa.Table], dict[str, int]]:
        """Return each part's rows that have features, and how many have none.

        Args:
            parts: The rows of each part.
            skip_missing: Whether rows may lack features. A part that would be left empty is an error even so.
        """
        present = {}
        missing = {}
        for part, rows in parts.items():
            present[part] = self.locate(rows, part) >= 0
            if not present[part].all():
                missing[part] = int((~present[part]).sum())
        emptied = [part for part in missing if not present[part].any()]

        if emptied:
            fix = ""
            if emptied[0] in (UNLABELLED, TEST) and len(self.stores) == 1 and not self.is_pooled:
                fix = ", or give the target's with `target_features`"
            examples = _absent_clips(parts[emptied[0]], present[emptied[0]])
            raise self._no_features(parts, missing, examples, fix)
        if missing and not skip_missing:
            first = next(iter(missing))
            examples = _absent_clips(parts[first], present[first])
            raise self._no_features(parts, missing, examples, ", or leave those rows out with `skip_missing=True`")
        return {part: rows.filter(present[part]) for part, rows in parts.items()}, missing

    def _no_features(
        self, parts: Mapping[str, pa.Table], missing: Mapping[str, int], examples: list[str], other_fix: str
    ) -> InputError:
        folders = " and ".join(str(store.folder) for store in self.stores)
        counts = ", ".join(f"{count:,} of {len(parts[part]):,} {part} rows" for part, count in missing.items())
        return InputError(
            f"{folders}: no features for {counts} (such as {', '.join(examples)}). "
            f"Add them with 'adverb-mining features'{other_fix}."
        )


def _split_ids(split: Split | None, stores: list[FeatureStore]) -> dict[str, list[str | None]]:
    if split is None or not any(store.paths for store in stores):
        return {}
    clip_ids = []
    for rows in split.parts.values():
        clip_ids += pc.unique(rows["clip_id"]).to_pylist()
    by_store = [store.find(clip_ids) for store in stores]
    return {clip_id: [found.get(clip_id) for found in by_store] for clip_id in clip_ids}


def checksums_of(store: FeatureStore, stored_ids: Mapping[str, str]) -> dict[str, int]:
    """Return a checksum of each clip's vectors in a `store`, given its id there. Adding other clips changes none."""
    vectors = np.asarray(store.vectors())
    spans = zip(stored_ids, *store.spans(stored_ids.values()), strict=True)
    return {clip_id: zlib.crc32(vectors[start : start + length].data) for clip_id, start, length in spans}


def file_hashes(store: FeatureStore) -> dict[str, str] | None:
    """Return the hashes that a store's manifest has for its files."""
    return (read_manifest(store.folder) or {}).get("files")


def extraction_of(store: FeatureStore) -> dict[str, Any]:
    """Return the method and the encoder that made a store's vectors. Imported features do not say."""
    settings = store.record.get("settings", {})
    return {name: settings[name] for name in ("method", "encoder") if name in settings}


def _refuse_shared_clip_ids(split: Split) -> None:
    """A store knows a clip by its id alone, so two corpora's clips of one id would get the same vectors."""
    columns = ["corpus", "clip_id", "youtube_id"]
    shared = ambiguous_clips(pa.concat_tables(part.select(columns) for part in split.parts.values()))
    if len(shared):
        clip = shared.slice(0, 1).to_pylist()[0]
        raise InputError(
            f"{split.name}: {clip['corpus_min']} and {clip['corpus_max']} each have a clip {clip['clip_id']!r}, of "
            "different videos, and a feature store cannot tell them apart. Give each corpus its own clip ids."
        )


def _absent_clips(rows: pa.Table, present: Mask) -> list[str]:
    return pc.unique(rows["clip_id"].filter(~present))[:_EXAMPLES].to_pylist()


def _stream_names(streams: Mapping[str, int]) -> str:
    return " + ".join(f"{name} ({width})" for name, width in streams.items())

"""Keep a store's clips apart from their namesakes, as files come and go between runs."""

from collections.abc import Mapping
from typing import NamedTuple, TypeVar

from adverb_mining.clips.clip_names import is_named_by_id, name_of, qualified_name, report_qualified
from adverb_mining.clips.folder_listing import ListedFile, listed_at
from adverb_mining.video.store import FeatureStore

Value = TypeVar("Value")


class Naming(NamedTuple):
    """Which ids change when a folder's clips join a store."""

    joining: dict[str, str]
    """The store's id for each of the folder's."""
    kept: dict[str, str]
    """The new id of each stored clip whose file is gone, and whose name another file now has."""
    superseded: set[str]
    """The stored clips whose id no longer means the file that they came from."""


def name_clips(files: Mapping[str, ListedFile], checksums: Mapping[str, str], store: FeatureStore | None) -> Naming:
    """Name a folder's `files`, which have these `checksums`, as if those that a `store` came from were still there."""
    joining = {clip_id: clip_id for clip_id in files}
    if store is None:
        return Naming(joining, {}, set())
    names = {clip_id: name_of(file) for clip_id, file in files.items()}
    by_place = {qualified_name(file): clip_id for clip_id, file in files.items()}
    by_content = {(names[clip_id], checksum): clip_id for clip_id, checksum in checksums.items()}
    present = set(names.values())
    successors = {}  # the file that a stored clip's has become, by being replaced or moved
    gone = {}
    for stored_id, place in store.paths.items():
        earlier = listed_at(store.folder, place)
        checksum = store.sources.get(stored_id, "")
        successor = by_place.get(qualified_name(earlier)) or by_content.get((name_of(earlier), checksum))
        # An imported clip has no checksum, so a new file of its id replaces it wherever that lies.
        if not successor and not checksum and stored_id in files and qualified_name(files[stored_id]) not in store:
            successor = stored_id
        if successor:
            successors[stored_id] = successor
        elif name_of(earlier) in present:
            gone[stored_id] = earlier
    shared = set(map(name_of, gone.values()))
    for clip_id, file in files.items():
        if names[clip_id] in shared and not is_named_by_id(file):
            joining[clip_id] = qualified_name(file)
    superseded = {stored_id for stored_id, clip_id in successors.items() if joining[clip_id] != stored_id}
    # A download's clips, and an earlier release's, have no paths.
    superseded |= {name for name in present - set(joining.values()) if name in store and name not in store.paths}
    new_ids = {stored_id: qualified_name(file) for stored_id, file in gone.items() if stored_id != qualified_name(file)}
    report_qualified([*new_ids.values(), *(new for old, new in joining.items() if old != new)])
    return Naming(joining, new_ids, superseded)


def renamed(by_id: Mapping[str, Value], new_ids: Mapping[str, str]) -> dict[str, Value]:
    """Return what some clips have `by_id` under their `new_ids`, where they have any, and in order of those."""
    by_new_id = {new_ids.get(clip_id, clip_id): value for clip_id, value in by_id.items()}
    return {clip_id: by_new_id[clip_id] for clip_id in sorted(by_new_id)}

"""Find a clip of a feature store by its id, or by the path of the file that its vectors came from."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from adverb_mining.clips.clip_names import is_named_by_id
from adverb_mining.clips.folder_listing import ListedFile, listed_at
from adverb_mining.clips.path_index import PathIndex, Refusal
from adverb_mining.errors import InputError


class StoredNames:
    """The names that a store's clips answer to.

    Args:
        folder: The store's folder.
        clip_ids: Its clips, in the order of the rows.
        paths: The place of each clip's file within the folder that it was read from, if the user named that file.

    Attributes:
        refusals: Why some names get no clip, although one comes close.
    """

    def __init__(self, folder: Path, clip_ids: Sequence[str], paths: Mapping[str, str]) -> None:
        self._folder = folder
        self._paths = paths
        self._judged: set[str] = set()
        self._positions = {clip_id: position for position, clip_id in enumerate(clip_ids)}
        self.refusals: dict[str, Refusal] = {}

    def present(self, names: Iterable[str]) -> list[str]:
        """Return those of some `names` that have a clip. Give all of a table's at once, as a verdict is final."""
        names = list(names)
        unknown = {name for name in names if name not in self._positions and name not in self._judged}
        if unknown and self._paths:
            self._judged |= unknown
            for name, found in self._index.find(names).items():
                if name not in unknown:
                    continue
                if isinstance(found, Refusal):
                    self.refusals[name] = found
                else:
                    self._positions[name] = self._positions[self._ids[found]]
        return [name for name in names if name in self._positions]

    def positions_of(self, names: Iterable[str]) -> list[int]:
        """Return the position of the clip of each of some `names`, or raise an error if one has none."""
        names = list(names)
        self.present(names)
        try:
            return [self._positions[name] for name in names]
        except KeyError as error:
            refusal = self.refusals.get(error.args[0])
            advice = f"Name it otherwise: {refusal.reason}" if refusal else "To add it, run 'adverb-mining features'"
            raise InputError(f"{self._folder}: has no clip {error}. {advice}.") from None

    @cached_property
    def _ids(self) -> dict[ListedFile, str]:
        return {listed_at(self._folder, place): clip_id for clip_id, place in self._paths.items()}

    @cached_property
    def _index(self) -> PathIndex:
        return PathIndex(self._folder, self._ids)


def paths_to_store(files: Mapping[str, ListedFile]) -> dict[str, str]:
    """Return the `paths` of a store, given each clip's file in `files`."""
    return {clip_id: file.place for clip_id, file in files.items() if not is_named_by_id(file)}

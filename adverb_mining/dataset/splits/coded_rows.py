"""Annotations with their videos and labels as integer codes, which the splitting works on."""

from collections.abc import Mapping
from copy import copy
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.dataset.annotations import videos
from adverb_mining.dataset.codes import Codes, Mask, encode, occurring, renumber
from adverb_mining.dataset.splits.split import TooSmall
from adverb_mining.schema import VALIDATION


class CodedRows:
    """A table of annotations, with a code for each row's video, action, adverb, pair, axis and unit.

    A pair is an action with an adverb. An axis is an adverb together with its antonym. A unit is an action
    with an axis, such as "cut slowly" with "cut quickly". Codes follow the order of the rows, so the caller sorts
    those first.
    """

    def __init__(self, rows: pa.Table, antonyms: Mapping[str, str]) -> None:
        if not rows.num_rows:
            raise TooSmall("the corpus has no annotations")
        self.rows = rows
        self.antonyms = antonyms
        self.action, self.action_names = encode(rows["clustered_action"])
        self.adverb, self.adverb_names = encode(rows["clustered_adverb"])
        self.action_count = len(self.action_names)
        self.adverb_count = len(self.adverb_names)
        self.pair = renumber(self.action * self.adverb_count + self.adverb)
        self.pair_count = self.pair.max() + 1

        # An axis is named after whichever of its two adverbs sorts first.
        axis_names = [min(adverb, antonyms.get(adverb, adverb)) for adverb in self.adverb_names.to_pylist()]
        axis_of_adverb, _ = encode(pa.array(axis_names, pa.string()))
        self.axis = axis_of_adverb[self.adverb]

        row_of_pair = np.zeros(self.pair_count, np.int64)
        row_of_pair[self.pair] = np.arange(len(self.pair))
        self.action_of_pair = self.action[row_of_pair]
        self.adverb_of_pair = self.adverb[row_of_pair]
        self.unit_of_pair = renumber(self.action_of_pair * len(axis_names) + self.axis[row_of_pair])
        self.unit = self.unit_of_pair[self.pair]
        self.unit_count = self.unit_of_pair.max() + 1

    @cached_property
    def video(self) -> Codes:
        """The code of each row's video."""
        codes, _ = encode(videos(self.rows))
        return codes

    @property
    def video_count(self) -> int:
        """The number of videos."""
        return int(self.video.max()) + 1

    def __len__(self) -> int:
        return self.rows.num_rows

    def at(self, places: Codes) -> "CodedRows":
        """Return only the rows at these `places`, with the codes that they have here."""
        part = copy(self)
        part.rows = self.rows.take(places)
        for name in ("video", "action", "adverb", "pair", "axis", "unit"):
            setattr(part, name, getattr(self, name)[places])
        return part

    def in_division(self, division: str) -> Mask:
        """Return which rows the corpus itself puts in this `division`."""
        return np.asarray(pc.equal(self.rows["division"], division).fill_null(False))

    def own_validation(self, among: Mask | None = None) -> Mask:
        """Return the rows that the corpus keeps for validation, of all or `among` some. If it keeps all, none count."""
        among = np.ones(len(self), bool) if among is None else among
        rows = self.in_division(VALIDATION) & among
        return np.zeros(len(rows), bool) if rows[among].all() else rows

    def in_videos_of(self, rows: Mask) -> Mask:
        """Return which rows share a video with any of these `rows`."""
        return occurring(self.video[rows], self.video_count)[self.video]

"""Annotations with their videos and labels as integer codes, which the splitting works on."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.dataset.annotations import videos
from adverb_mining.dataset.codes import Mask, encode, renumber
from adverb_mining.dataset.splits.split import TooSmall


class CodedRows:
    """A table of annotations, with a code for each row's video, action, adverb, pair and axis.

    A pair is an action with an adverb. An axis is an adverb together with its antonym.
    Codes follow the order of the rows, so the caller sorts those first.
    """

    def __init__(self, rows: pa.Table, antonyms: Mapping[str, str]) -> None:
        if not rows.num_rows:
            raise TooSmall("the corpus has no annotations")
        self.rows = rows
        self.antonyms = antonyms
        self.video, _ = encode(videos(rows))
        self.action, action_names = encode(rows["clustered_action"])
        self.adverb, adverb_names = encode(rows["clustered_adverb"])
        self.action_count = len(action_names)
        self.adverb_count = len(adverb_names)
        self.pair = renumber(self.action * self.adverb_count + self.adverb)
        self.pair_count = self.pair.max() + 1

        # An axis is named after whichever of its two adverbs sorts first.
        axis_names = [min(adverb, antonyms.get(adverb, adverb)) for adverb in adverb_names.to_pylist()]
        axis_of_adverb, _ = encode(pa.array(axis_names, pa.string()))
        self.axis = axis_of_adverb[self.adverb]

    def __len__(self) -> int:
        return self.rows.num_rows

    def in_division(self, division: str) -> Mask:
        """Return which rows the corpus itself puts in this `division`."""
        return np.asarray(pc.equal(self.rows["division"], division).fill_null(False))

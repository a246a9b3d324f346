"""Annotations with their keys as numbers, which the splitting works on."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.dataset.annotations import videos
from adverb_mining.dataset.codes import Mask, encode, renumber


class Coded:
    """Codes follow the order of the rows, so the caller sorts those first."""

    def __init__(self, rows: pa.Table, antonyms: Mapping[str, str]) -> None:
        self.rows, self.antonyms = rows, antonyms
        self.video, _ = encode(videos(rows))
        self.action, _ = encode(rows["clustered_action"])
        self.adverb, self.adverb_names = encode(rows["clustered_adverb"])
        self.pair = renumber(self.action * len(self.adverb_names) + self.adverb)
        axes = [min(adverb, antonyms.get(adverb, adverb)) for adverb in self.adverb_names.to_pylist()]
        self.axis = encode(pa.array(axes, pa.string()))[0][self.adverb]
        """One number for an adverb and its antonym."""

    def __len__(self) -> int:
        return self.rows.num_rows

    def in_division(self, division: str) -> Mask:
        return np.asarray(pc.equal(self.rows["division"], division).fill_null(False))

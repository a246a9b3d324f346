"""Pseudo-Label (Lee, 2013), as Doughty and Snoek compare with it."""

from collections.abc import Mapping
from typing import Any, ClassVar

from adverb_mining.baseline.models.pseudo_adverbs import PseudoAdverbs


class PseudoLabel(PseudoAdverbs):
    """Trains on the one likeliest adverb of each action-only clip, with no threshold."""

    defaults: ClassVar[Mapping[str, Any]] = {**PseudoAdverbs.defaults, "picks": 1, "threshold": "none"}


MODEL = PseudoLabel

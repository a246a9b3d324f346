"""A run's rows as a model learns from them. The test part and the action-only part's adverbs are not among them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from adverb_mining.baseline.clip_features import ClipFeatures, FeatureLoader
from adverb_mining.dataset.annotations import videos
from adverb_mining.dataset.codes import Codes, encode
from adverb_mining.dataset.scoring.labels import ACTION, Labels
from adverb_mining.dataset.scoring.metrics import Floats, ScoredRows
from adverb_mining.dataset.scoring.paired import Comparisons, PairedGroups
from adverb_mining.defaults import PAIRED_ACCURACY
from adverb_mining.schema import TRAIN, UNLABELLED, VALIDATION


@dataclass(frozen=True)
class Examples:
    """Some rows of one part. A clip with several adverbs has a row for each.

    Attributes:
        clips: Each row's clip.
        actions: The code of each row's action.
        adverbs: The code of each row's adverb, or -1 for an action-only row.
        videos: A number for each row's video, which is the same in every part.
        views: The clips in each further view that the model asked for.
    """

    clips: ClipFeatures
    actions: Codes
    adverbs: Codes
    videos: Codes
    views: Mapping[str, ClipFeatures]

    def __len__(self) -> int:
        return len(self.clips)

    def __getitem__(self, rows: Codes) -> "Examples":
        views = {view: clips[rows] for view, clips in self.views.items()}
        return Examples(self.clips[rows], self.actions[rows], self.adverbs[rows], self.videos[rows], views)


class TrainingSet:
    """The examples of the parts that a model may see.

    Args:
        parts: The rows of each part.
        labels: The actions and the adverbs.
        loader: Finds the rows' features.
        views: The further views that the action-only rows need.

    Attributes:
        train: The labelled rows.
        validation: The validation rows, which may be none.
        action_only: The action-only rows, which may be none.
        validation_actions: The name of each validation row's action.
    """

    def __init__(
        self, parts: Mapping[str, pa.Table], labels: Labels, loader: FeatureLoader, views: Sequence[str]
    ) -> None:
        names = (TRAIN, VALIDATION, UNLABELLED)
        every_row = pa.concat_tables(parts[part].select(["youtube_id", "clip_id"]) for part in names)
        video_codes, _ = encode(videos(every_row))
        ends = np.cumsum([len(parts[part]) for part in names])

        examples = {}
        for part, its_videos in zip(names, np.split(video_codes, ends[:-1]), strict=True):
            rows = parts[part]
            if part == UNLABELLED:
                adverbs = np.full(len(rows), -1)
                its_views = {view: loader.of_rows(rows, part, view) for view in views}
            else:
                adverbs = labels.adverb_codes(rows)
                its_views = {}
            actions = labels.action_codes(rows)
            examples[part] = Examples(loader.of_rows(rows, part), actions, adverbs, its_videos, its_views)
        self.train = examples[TRAIN]
        self.validation = examples[VALIDATION]
        self.action_only = examples[UNLABELLED]
        self.validation_actions: list[str] = parts[VALIDATION][ACTION].to_pylist()
        self._groups = PairedGroups(parts[VALIDATION], labels)

    def validate(self, scores: Floats) -> dict[str, float]:
        """Return the metrics of scores for the validation rows."""
        return metrics_of(scores, self._groups)


def metrics_of(scores: Floats, groups: PairedGroups) -> dict[str, float]:
    """Return the metrics of `scores` for the rows of some `groups`. Paired accuracy is there only if there is one."""
    labels = groups.labels
    metrics = ScoredRows(scores, labels.adverb_codes(groups.rows), labels.opposite).metrics()
    paired_accuracy = Comparisons(groups, groups.margins(scores)).accuracy()
    if paired_accuracy is None:
        return metrics
    return {PAIRED_ACCURACY: paired_accuracy} | metrics

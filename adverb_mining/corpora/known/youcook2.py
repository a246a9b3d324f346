"""YouCook2: `{database: {<youtube id>: {subset, annotations: [{id, segment, sentence}]}}}`."""

from collections.abc import Iterator

from adverb_mining.corpora.corpus import Clip, Corpus, Unusable, two_times
from adverb_mining.io.user_file import File
from adverb_mining.schema import TEST, TRAIN

# The test captions were never released, so the field tests on validation.
_DIVISIONS = {"training": TRAIN, "validation": TEST, "testing": TEST}


def recognises(file: File) -> bool:
    """Whether a `file` is one of those of YouCook2."""
    videos = file.json.get("database") if isinstance(file.json, dict) else None
    if not isinstance(videos, dict):
        return False
    return any(isinstance(video, dict) and "recipe_type" in video for video in videos.values())


def read(file: File) -> Iterator[Clip | Unusable]:
    """Yield each clip of a `file` with its captions."""
    for video_id, video in file.json["database"].items():
        match video:
            case {"subset": str(subset), "annotations": list(steps)} if subset in _DIVISIONS:
                for number, step in enumerate(steps):
                    fields = step if isinstance(step, dict) else {}
                    span = two_times(fields.get("segment"))
                    yield Clip(f"{video_id}_{number}", video_id, *span, _DIVISIONS[subset], [fields.get("sentence")])
            case _:
                yield Unusable(video_id, "needs a known subset and a list of annotations")


CORPUS = Corpus(
    "youcook2",
    "YouCook2",
    "none stated in its file",
    "Zhou et al., 2018",
    recognises,
    read,
    clip_ids=r".{11}_\d+",
    on_youtube=True,
)

"""MSR-VTT: `{videos: [...], sentences: [...]}`, in two zipped files or one merged file."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from adverb_mining.corpora.corpus import Clip, Corpus, Unusable
from adverb_mining.corpora.youtube import youtube_id
from adverb_mining.io.downloads import Mirror, Remote
from adverb_mining.io.user_file import File
from adverb_mining.schema import TEST, TRAIN, VALIDATION

# The original site's domain was sold, so it must never be a mirror.
_FOLDER = (
    "https://raw.githubusercontent.com/WingsBrokenAngel/MSR-VTT-DataCleaning"
    "/f74c5712809535df60db5c56c3e81efb44f81d89/clean_process"
)
_SHA256 = {
    "train_val_annotation.zip": "ce2d97dd82d03e018c6f9ee69c96eb784397d1c83f734fdb8c17aafa5e27da31",
    "test_videodatainfo.json.zip": "0871bbe19dc9c13edeef4af5d7be39600a2e2b7d967e0206bb5911d633af24a0",
}
_DIVISIONS = {"train": TRAIN, "validate": VALIDATION, "test": TEST}


def recognises(file: File) -> bool:
    """Whether a `file` is one of those of MSR-VTT."""
    document = file.json
    return isinstance(document, dict) and all(isinstance(document.get(key), list) for key in ("videos", "sentences"))


def read(file: File) -> Iterator[Clip | Unusable]:
    """Yield each clip of a `file` with its captions."""
    captions = defaultdict(list)
    for number, sentence in enumerate(file.json["sentences"], 1):
        if isinstance(sentence, dict) and isinstance(sentence.get("video_id"), str):
            captions[sentence["video_id"]].append(sentence.get("caption"))
        else:
            yield Unusable(f"sentence {number}", "no video_id")
    listed = set()
    for number, video in enumerate(file.json["videos"], 1):
        clip = _clip(video, captions)
        if clip:
            listed.add(clip.clip_id)
            yield clip
        else:
            yield Unusable(f"video {number}", "needs a video_id, a YouTube url and a known split")
    for clip_id in sorted(captions.keys() - listed):
        yield Unusable(clip_id, "sentences of a video that is not listed")


def _clip(video: Any, captions: dict[str, list[Any]]) -> Clip | None:
    match video:
        case {"video_id": str(clip_id), "url": str(url), "split": str(split)} if split in _DIVISIONS:
            video_id = youtube_id(url)
            if video_id:
                start = video.get("start time")
                return Clip(clip_id, video_id, start, video.get("end time"), _DIVISIONS[split], captions[clip_id])
    return None


CORPUS = Corpus(
    name="msr-vtt",
    title="MSR-VTT",
    licence="none stated",
    citation="Xu et al., CVPR 2016",
    remotes=tuple(Remote(name, "sha256", digest, (Mirror(f"{_FOLDER}/{name}"),)) for name, digest in _SHA256.items()),
    recognises=recognises,
    read=read,
    clip_ids=r"video\d{1,4}",
    on_youtube=True,
)

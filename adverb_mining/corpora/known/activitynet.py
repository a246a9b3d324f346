"""ActivityNet Captions: `{"v_<youtube id>": {timestamps, sentences}}`, one file for each division."""

from collections.abc import Iterator

from adverb_mining.corpora.corpus import Clip, Corpus, Unusable, division_from_name, is_time, two_times
from adverb_mining.io.downloads import Mirror, Remote
from adverb_mining.io.user_file import File
from adverb_mining.schema import TEST, TRAIN

_FOLDER = (
    "https://raw.githubusercontent.com/JaywongWang/DenseVideoCaptioning"
    "/db31ca2b597840494eee31547d3bf3215a995846/dataset/ActivityNet_Captions"
)
_OFFICIAL_ZIP = "https://cs.stanford.edu/people/ranjaykrishna/densevid/captions.zip"
_SHA256 = {
    "train.json": "704536b2779011c1a729c927ae30e39ea9c90c38557836bbe969499917243d69",
    "val_1.json": "466aaccb9ebe45c6db4c98488a4ddbeb5b22faffe62e1bbce81222c14fc29e1c",
    "val_2.json": "08fe56568bc92dd02a6150fe1094457a5f2ac72975b8778a922bc9a65aa7f0e9",
}


def recognises(file: File) -> bool:
    """Whether a `file` is one of those of ActivityNet Captions."""
    document = file.json
    return isinstance(document, dict) and any(
        key.startswith("v_") and isinstance(video, dict) and "sentences" in video for key, video in document.items()
    )


def read(file: File) -> Iterator[Clip | Unusable]:
    """Yield each clip of a `file` with its captions."""
    # The test captions were never released, so the field tests on val_1 and val_2.
    division = division_from_name(file, {"train": TRAIN, "val": TEST, "test": TEST})
    for key, video in file.json.items():
        match video:
            case {"timestamps": list(spans), "sentences": list(sentences)} if len(spans) == len(sentences):
                for number, (span, sentence) in enumerate(zip(spans, sentences, strict=True), 1):
                    start, end = two_times(span)
                    if is_time(start) and is_time(end):
                        clip_id = f"{key}_{int(start)}_{int(end)}"
                        yield Clip(clip_id, key.removeprefix("v_"), start, end, division, [sentence])
                    else:
                        yield Unusable(f"{key} sentence {number}", "span is not two numbers")
            case _:
                yield Unusable(key, "needs as many timestamps as sentences")


CORPUS = Corpus(
    name="activitynet",
    title="ActivityNet",
    licence="none stated",
    citation="Krishna et al., ICCV 2017",
    remotes=tuple(
        Remote(name, "sha256", digest, (Mirror(f"{_FOLDER}/{name}"), Mirror(_OFFICIAL_ZIP, zipped=True)))
        for name, digest in _SHA256.items()
    ),
    recognises=recognises,
    read=read,
    clip_ids=r"v_.{11}_\d+_\d+",
    on_youtube=True,
)

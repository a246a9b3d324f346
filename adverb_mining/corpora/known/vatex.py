"""VATEX: `[{videoID, enCap: [...]}]`, one file for each division."""

import re
from collections.abc import Iterator

from adverb_mining.corpora.corpus import Clip, Corpus, Unusable, division_from_name
from adverb_mining.io.downloads import Mirror, Remote
from adverb_mining.io.user_file import File
from adverb_mining.schema import TEST, TRAIN, VALIDATION

_FOLDERS = (
    "https://raw.githubusercontent.com/Kamino666/vatex-downloader/e19c8c4fde7a75af4d69e09e2525ed4349ed5291",
    "https://raw.githubusercontent.com/shiyida2077/vatex-download-tool/a82b2b1f49cd026f34d78bd74bd8ec71c4ce2537",
    "https://raw.githubusercontent.com/MikeWangWZHL/VidIL/a8ec9faf63dc003fb541b8c9e552774cbe9483f2"
    "/shared_datasets/Vatex/official_ann",
    "https://eric-xw.github.io/vatex-website/data",
)
_GIT_BLOBS = {
    "vatex_training_v1.0.json": "3e241624b917c317368c5cda3ed9f6f612532ace",
    "vatex_validation_v1.0.json": "98f4207d1fa56d018ca7e6083da060e61a5b976f",
    "vatex_public_test_english_v1.1.json": "21e2c1e43bd7904a997a9e05ac15f371382dfbcf",
}
# Anchored at the end, because a YouTube id can itself hold underscores and digits.
_CLIP_ID = re.compile(r"(.+)_([0-9]{1,9})_([0-9]{1,9})")


def recognises(file: File) -> bool:
    """Whether a `file` is one of those of VATEX."""
    document = file.json
    return isinstance(document, list) and any(isinstance(entry, dict) and "enCap" in entry for entry in document)


def read(file: File) -> Iterator[Clip | Unusable]:
    """Yield each clip of a `file` with its captions."""
    division = division_from_name(file, {"train": TRAIN, "val": VALIDATION, "test": TEST})
    for number, entry in enumerate(file.json, 1):
        clip_id = _CLIP_ID.fullmatch(str(entry.get("videoID"))) if isinstance(entry, dict) else None
        if clip_id:
            video, start, end = clip_id.groups()
            yield Clip(clip_id[0], video, int(start), int(end), division, entry.get("enCap"))
        else:
            yield Unusable(f"entry {number}", "videoID is not <youtube id>_<start>_<end>")


def _remote(name: str) -> Remote:
    mirrors = tuple(Mirror(f"{folder}/{name}") for folder in _FOLDERS)
    return Remote(name, "git-sha1", _GIT_BLOBS[name], mirrors)


CORPUS = Corpus(
    name="vatex",
    title="VATEX",
    licence="CC BY 4.0",
    citation="Wang et al., ICCV 2019",
    remotes=tuple(map(_remote, _GIT_BLOBS)),
    recognises=recognises,
    read=read,
    clip_ids=r".{11}_\d{6}_\d{6}",
    on_youtube=True,
)

"""What a file's name and folder say of its rows: their video, their language and their division."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from adverb_mining.corpora.video_ids import MEDIA_FILE, TITLED
from adverb_mining.io.tables.memory import MemoryTable
from adverb_mining.io.user_file import File
from adverb_mining.schema import DIVISIONS

_ENGLISH = "en|eng|english"
_OTHER_LANGUAGES = (
    "ara|ben|ces|chi|chs|cht|cze|dan|deu|dut|ell|fas|fil|fin|fra|fre|ger|gre|heb|hin|hun|ind|ita|jpn|kor|nld|nor|per|"
    "pol|por|ron|rum|rus|spa|swe|tam|tha|tur|ukr|und|urd|vie|zho|arabic|chinese|czech|danish|dutch|finnish|french|"
    "german|greek|hebrew|hindi|hungarian|indonesian|italian|japanese|korean|norwegian|persian|polish|portuguese|"
    "romanian|russian|spanish|swedish|thai|turkish|ukrainian|vietnamese|deutsch|espa.ol|fran.ais"
)
_LANGUAGE = rf"(?P<language>{_ENGLISH}|{_OTHER_LANGUAGES}|[a-z]{{2}})(?:[-_][a-z0-9]+)*(?: ?\(.*\))?"
_QUALIFIER = r"auto|asr|cc|sdh|forced|default|orig|manual|whisper|transcript|captions?|subs?|subtitles?"
_DOTTED_TAG = re.compile(rf"(?i)(?P<rest>.+)\.(?:{_QUALIFIER}|{_LANGUAGE})")
_LOOSE_TAG = re.compile(
    rf"(?i)(?P<rest>.+?)[-_ ]+[(\[]?(?P<language>{_ENGLISH}|{_OTHER_LANGUAGES}|de|es|fr|ja|pt|ru|zh)"
    r"(?:[-_][a-z]{2})?[)\]]?"
)
_TAG_FOLDER = re.compile(rf"(?i){_QUALIFIER}|srt|vtt|json3?|tsv|{_LANGUAGE}")
_COLLECTION_WORDS = {
    *("all", "annotation", "annotations", "batch", "caption", "captions", "chunk", "data", "export", "file", "of"),
    *("metadata", "part", "set", "shard", "sheet", "split", *DIVISIONS),
}


@dataclass(frozen=True)
class Label:
    """What one file's place in its source says."""

    name: str
    """Its path within the source."""
    video: str
    """The video, should the file hold just one."""
    is_foreign: bool = False
    is_collection: bool = False
    """Whether the name is that of a part of a corpus, such as train.csv or part-003.csv, and so of no video."""
    division: str | None = None


def labels_of(files: Sequence[File], source: Path) -> list[Label]:
    """Label each of the `files` of a `source`. Their names are judged together, since one alone may mislead."""
    paths = [PurePosixPath(relative_name(file, source)) for file in files]
    untagged = _without_loose_tags([_without_tags(file.stem) for file in files])
    videos = _with_folders([video for video, _ in untagged], paths)
    stem_divisions = _divisions_among([file.stem for file in files])
    folder_divisions = _divisions_among([str(path.parent) for path in paths])
    labels = []
    for file, path, video, (_, language) in zip(files, paths, videos, untagged, strict=True):
        is_collection = file.stem in stem_divisions or is_collection_name(video)
        division = division_in(file.stem) if is_collection and len(files) > 1 else None
        division = _folder_division(path) or division or folder_divisions.get(str(path.parent))
        is_foreign = not re.fullmatch(f"(?i){_ENGLISH}|", language)
        labels.append(Label(str(path), video, is_foreign, is_collection, division))
    return labels


def relative_name(file: File, source: Path) -> str:
    """The path of a `file` within its zip or its `source` folder."""
    if isinstance(file, MemoryTable):
        return file.name
    if file.member:
        return file.member.filename
    return file.path.name if file.path == source else file.path.relative_to(source).as_posix()


def division_in(name: str) -> str | None:
    """The division that the words of a `name` give, if they give just one."""
    divisions = {DIVISIONS[word] for word in _words(name) if word in DIVISIONS}
    return divisions.pop() if len(divisions) == 1 else None


def is_collection_name(name: str) -> bool:
    """Whether a `name` has words, and only such as name a part of a corpus."""
    words = _words(name)
    return bool(words) and _COLLECTION_WORDS.issuperset(words)


def is_division_folder(name: str) -> bool:
    """Whether a folder of this `name`, such as `train` or `val_set`, holds one division."""
    return _folder_division(PurePosixPath(name, "file")) is not None


def _words(name: str) -> list[str]:
    return re.findall("[a-z]+", re.sub(r"(?<=[a-z])(set|data)\b", r" \1", name.lower().replace("_", " ")))


def _divisions_among(names: Sequence[str]) -> dict[str, str | None]:
    """The division of each name that has one. "how to train a dog" has none, unless the names beside it do too."""
    divisions = {name: division_in(name) for name in names}
    if len(divisions) > 1 and all(divisions.values()):
        return divisions
    rests = {}
    siblings = defaultdict(set)
    for name, division in divisions.items():
        rests[name] = " ".join(word for word in _words(name) if word not in DIVISIONS)
        siblings[rests[name]].add(division)
    return {name: division for name, division in divisions.items() if division and len(siblings[rests[name]]) > 1}


def _folder_division(path: PurePosixPath) -> str | None:
    for folder in reversed(path.parent.parts):
        if is_collection_name(re.sub(r"(?i)videos?|clips?|subtitles?", "", folder)) and division_in(folder):
            return division_in(folder)
    return None


def _without_tags(stem: str) -> tuple[str, str]:
    """The video and the language of a stem such as `talk.en_US.forced`, or `Title [id].en` from yt-dlp."""
    language = ""
    tag = _DOTTED_TAG.fullmatch(stem)
    while tag:
        stem = tag["rest"]
        language = tag["language"] or language
        tag = _DOTTED_TAG.fullmatch(stem)
    video = MEDIA_FILE.fullmatch(stem)
    stem = video[1] if video else stem
    titled = TITLED.fullmatch(stem)
    return titled[1] if titled else stem, language


def _without_loose_tags(named: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """`talk_en` may be a video's whole name, so its tag goes only if another file is of `talk` too."""
    tags = [_LOOSE_TAG.fullmatch(video) for video, _ in named]
    bases = Counter(tag["rest"] if tag else video for tag, (video, _) in zip(tags, named, strict=True))
    untagged = []
    for tag, whole in zip(tags, named, strict=True):
        untagged.append((tag["rest"], tag["language"]) if tag and bases[tag["rest"]] > 1 else whole)
    return untagged


def _with_folders(videos: list[str], paths: list[PurePosixPath]) -> list[str]:
    """Files of one name in different folders are different videos, unless a folder only sorts them."""
    folders = [_telling_folder(path) for path in paths]
    folders_of = defaultdict(set)
    for video, folder in zip(videos, folders, strict=True):
        folders_of[video].add(folder)
    qualified = []
    for video, folder in zip(videos, folders, strict=True):
        qualified.append(f"{folder}/{video}" if folder and len(folders_of[video]) > 1 else video)
    return qualified


def _telling_folder(path: PurePosixPath) -> str:
    parts = [part for part in path.parent.parts if not _TAG_FOLDER.fullmatch(part) and not is_division_folder(part)]
    return "/".join(parts)

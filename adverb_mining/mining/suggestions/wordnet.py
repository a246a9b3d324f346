"""Open WordNet through nltk: from a folder, or fetched on first use."""

import io
import warnings
import zipfile
from pathlib import Path
from typing import IO

import nltk
from nltk.corpus.reader.wordnet import WordNetCorpusReader

from adverb_mining.errors import InputError
from adverb_mining.io.downloads import Mirror, Remote, cache_folder, fetch
from adverb_mining.progress import Progress

REMOTE = Remote(
    "wordnet.zip",
    "sha256",
    "cbda5ea6eef7f36a97a43d4a75f85e07fccbb4f23657d27b4ccbc93e2646ab59",
    (Mirror("https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora/wordnet.zip"),),
)
_LEXICOGRAPHER_FILES = 45
_NEEDED = [name for kind in ("noun", "verb", "adj", "adv") for name in (f"index.{kind}", f"data.{kind}", f"{kind}.exc")]


class WordNet(WordNetCorpusReader):
    """The reader, less two things that Debian's WordNet lacks and suggestions do not use."""

    def open(self, file: str) -> IO[str]:
        if file == "lexnames":
            return io.StringIO("".join(f"{number} unused 0\n" for number in range(_LEXICOGRAPHER_FILES)))
        return super().open(file)

    def map_wn(self, version: str = "wordnet") -> None:
        """Only other languages need a map to another version."""


def open_wordnet(folder: Path | None, progress: Progress) -> WordNet:
    folder = folder or _fetched(progress)
    if missing := [name for name in _NEEDED if not (folder / name).is_file()]:
        raise InputError(f"{folder}: has no {missing[0]}. Give --wordnet the folder of WordNet's database files.")
    root = str(folder.resolve())
    if root not in nltk.data.path:
        nltk.data.path.append(root)  # nltk reads only from the folders listed there
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The multilingual functions")
        return WordNet(root, None)


def _fetched(progress: Progress) -> Path:
    folder = cache_folder() / "wordnet"
    (path,) = fetch([REMOTE], folder, progress)
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            unpacked = folder / member.filename
            if not (unpacked.is_file() and unpacked.stat().st_size == member.file_size):
                archive.extract(member, folder)
    return folder / "wordnet"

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
from adverb_mining.resources import Source

_COMMIT = "550b6625bcef1f2abff2ff770a5a0d272c9c6b2a"
REMOTE = Remote(
    "wordnet.zip",
    "sha256",
    "cbda5ea6eef7f36a97a43d4a75f85e07fccbb4f23657d27b4ccbc93e2646ab59",
    (Mirror(f"https://raw.githubusercontent.com/nltk/nltk_data/{_COMMIT}/packages/corpora/wordnet.zip"),),
)
_LEXICOGRAPHER_FILES = 45


class WordNet(WordNetCorpusReader):
    """nltk's reader, less two things that Debian's WordNet lacks and suggestions do not use."""

    def open(self, file: str) -> IO[str]:
        """Open a `file` of the database. The list of lexicographer files is made up."""
        if file == "lexnames":
            lines = [f"{number} unused 0\n" for number in range(_LEXICOGRAPHER_FILES)]
            return io.StringIO("".join(lines))
        return super().open(file)

    def map_wn(self, version: str = "wordnet") -> None:
        """Make no map to another `version` of WordNet, which only other languages need."""


def open_wordnet(source: Source | None, progress: Progress) -> WordNet:
    """Return a reader of WordNet.

    Args:
        source: The folder of WordNet's database files, or None for the copy in the cache.
        progress: Is told of the download, if there is one.
    """
    folder = Path(source).expanduser() if source else _fetch_wordnet(progress)
    _check_database(folder)
    root = str(folder.resolve())
    if root not in nltk.data.path:
        nltk.data.path.append(root)  # nltk reads only from the folders listed there
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The multilingual functions")
        return WordNet(root, None)


def _check_database(folder: Path) -> None:
    for kind in ("noun", "verb", "adj", "adv"):
        for name in (f"index.{kind}", f"data.{kind}", f"{kind}.exc"):
            if not (folder / name).is_file():
                raise InputError(f"{folder}: has no {name}. Give `wordnet` the folder of WordNet's database files.")


def _fetch_wordnet(progress: Progress) -> Path:
    """Return the folder of the cached database, once it is downloaded and unpacked."""
    folder = cache_folder() / "wordnet"
    (path,) = fetch([REMOTE], folder, progress)
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            unpacked = folder / member.filename
            is_whole = unpacked.is_file() and unpacked.stat().st_size == member.file_size
            if not is_whole:
                archive.extract(member, folder)
    return folder / "wordnet"

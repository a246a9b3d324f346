"""Name the splits of a folder, so that each can be a folder of a dataset."""

from collections import Counter
from pathlib import Path

from adverb_mining.corpora.known import CORPORA
from adverb_mining.corpora.sources import slug
from adverb_mining.dataset.published.conversion import split_name
from adverb_mining.dataset.splits.split import SEEN, UNSEEN_COMPOSITIONS, UNSEEN_DOMAINS
from adverb_mining.dataset.splits.split_folder import RECORD, corpus_of
from adverb_mining.schema import TEST

_AUTHORS_TASKS = (SEEN, UNSEEN_COMPOSITIONS, UNSEEN_DOMAINS)


def name_splits(tasks: dict[Path, str], root: Path) -> list[str]:
    """Return a distinct name for each split.

    Args:
        tasks: The task of each split, by its folder.
        root: The folder that holds them all. Namesakes are told apart by their way from it.
    """
    plain_names = [_plain_name(folder.resolve(), task) for folder, task in tasks.items()]
    uses = Counter(name.casefold() for name in plain_names)  # some file systems ignore case
    names = []
    taken = set()
    for folder, plain_name in zip(tasks, plain_names, strict=True):
        stem = plain_name
        if uses[plain_name.casefold()] > 1:
            stem = slug(folder.relative_to(root).as_posix()) or plain_name
        name = stem
        number = 1
        while name.casefold() in taken:
            number += 1
            name = f"{stem}-{number}"
        taken.add(name.casefold())
        names.append(name)
    return names


def _plain_name(folder: Path, task: str) -> str:
    """A split of ours keeps its name, and one in the authors' layout is named as in the release."""
    title = folder.name
    if (folder / RECORD).is_file():
        return title
    names_corpus = title in CORPORA or corpus_of(title, TEST) != title
    if names_corpus and task in _AUTHORS_TASKS:
        return split_name(folder.parent.parent.name, task, title)
    return slug(title) or "split"

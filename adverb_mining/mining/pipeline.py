"""Load a spaCy pipeline, and parse captions with it."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from adverb_mining import resources
from adverb_mining.errors import InputError
from adverb_mining.extras import without_unwanted
from adverb_mining.mining.words import split_words

if TYPE_CHECKING:
    from spacy.tokens import Doc

_BATCH = 256
_MOST_NEW_WORDS = 200_000
_UNUSED = ["ner", "lemmatizer", "senter", "textcat", "entity_linker", "entity_ruler"]


class Pipeline:
    def __init__(self, model: str | None) -> None:
        with without_unwanted():
            import spacy
            from thinc.api import use_ops

        try:
            # numpy's matrix product is about three times as fast as the one that spaCy brings.
            with use_ops("numpy", use_blis=False):
                self._nlp = spacy.load(model or resources.PARSER, exclude=_UNUSED)
        except (OSError, ValueError, ImportError, AttributeError) as error:
            reason = str(error).splitlines()[0]
            raise InputError(f"{model}: spaCy cannot load it ({reason}). Install it, or leave out --model.") from None
        assigned = {field for name in self._nlp.pipe_names for field in self._nlp.get_pipe_meta(name).assigns}
        if "token.dep" not in assigned or not assigned & {"token.tag", "token.pos"}:
            raise InputError(f"{model}: has no tagger or no parser. Give a pipeline with both, or leave out --model.")
        self._known_words = len(self._nlp.vocab)
        self._lower_case = self._nlp.meta.get("name") == "adverb_mining_captions"

    def is_bloated(self) -> bool:
        """spaCy remembers every word that it meets, so a long run has to load the pipeline afresh."""
        return len(self._nlp.vocab) > self._known_words + _MOST_NEW_WORDS

    def parse(self, texts: Iterable[str]) -> Iterator[Doc]:
        """The words are cut here, not by the pipeline, so that their positions are those of the screen."""
        from spacy.tokens import Doc

        words: Iterable[list[str]] = map(split_words, texts)
        if self._lower_case:
            words = ([word.lower() for word in caption] for caption in words)
        return self._nlp.pipe((Doc(self._nlp.vocab, caption) for caption in words), batch_size=_BATCH)


def describe(model: str | None) -> dict[str, str]:
    """Name a pipeline and hash its files, without loading it."""
    spec = find_spec(model) if model and model.isidentifier() else None
    folder = Path(spec.origin).parent if spec and spec.origin else Path(model or resources.PARSER)
    if not (folder / "meta.json").is_file():
        raise InputError(f"{model}: no such spaCy pipeline. Install it, give its folder, or leave out --model.")
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*")):
        if path.is_file() and "__pycache__" not in path.parts:
            with path.open("rb") as file:
                hashlib.file_digest(file, lambda: digest)
    return {"name": folder.resolve().name if model else "bundled", "sha256": digest.hexdigest()}

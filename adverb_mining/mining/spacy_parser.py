"""Parse with a spaCy pipeline of the user's choice."""

import spacy
from spacy.language import Language
from thinc.api import use_ops

from adverb_mining.errors import InputError
from adverb_mining.mining.parse import Doc

BUNDLED_NAME = "adverb_mining_captions"
"""The name in the bundled parser's meta.json. A pipeline of this name expects lower-case text."""
_BATCH_SENTENCES = 256
_MOST_NEW_WORDS = 200_000
_UNUSED_COMPONENTS = ["ner", "lemmatizer", "senter", "textcat", "entity_linker", "entity_ruler"]


class SpacyParser:
    """The pipeline `model`, which must have a tagger and a parser."""

    def __init__(self, model: str) -> None:
        self._model = model
        self._nlp = _load(model)
        self._words_at_start = len(self._nlp.vocab)

    def parse(self, sentences: list[list[str]]) -> list[Doc]:
        """Return the parses of some `sentences`, each given as its words."""
        # spaCy remembers every word that it meets.
        if len(self._nlp.vocab) > self._words_at_start + _MOST_NEW_WORDS:
            self._nlp = _load(self._model)
        unparsed = map(self._unparsed, sentences)
        return [_converted(doc) for doc in self._nlp.pipe(unparsed, batch_size=_BATCH_SENTENCES)]

    def _unparsed(self, words: list[str]) -> spacy.tokens.Doc:
        if self._nlp.meta.get("name") == BUNDLED_NAME:
            words = [word.lower() for word in words]
        return spacy.tokens.Doc(self._nlp.vocab, words)


def _converted(doc: spacy.tokens.Doc) -> Doc:
    tokens = list(doc)
    return Doc(
        texts=[token.text for token in tokens],
        words=[token.lower_ for token in tokens],
        tags=[token.tag_ for token in tokens],
        universal_tags=[token.pos_ for token in tokens],
        relations=[token.dep_ for token in tokens],
        heads=[token.head.i for token in tokens],
    )


def _load(model: str) -> Language:
    try:
        # numpy's matrix product is about three times as fast as the one that spaCy brings.
        with use_ops("numpy", use_blis=False):
            nlp = spacy.load(model, exclude=_UNUSED_COMPONENTS)
    except (OSError, ValueError, ImportError, AttributeError) as error:
        reason = str(error).splitlines()[0]
        raise InputError(f"{model}: spaCy cannot load it ({reason}). Install it, or leave out `model`.") from None
    if not _tags_and_parses(nlp):
        raise InputError(f"{model}: has no tagger or no parser. Give a pipeline with both, or leave out `model`.")
    return nlp


def _tags_and_parses(nlp: Language) -> bool:
    assigned: set[str] = set()
    for component in nlp.pipe_names:
        assigned.update(nlp.get_pipe_meta(component).assigns)
    tags = "token.tag" in assigned or "token.pos" in assigned
    return tags and "token.dep" in assigned

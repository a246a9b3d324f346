import random

import pytest
import spacy

from adverb_mining import resources
from adverb_mining.mining import pipeline, spacy_parser
from adverb_mining.mining.network.parser import NumpyParser
from adverb_mining.mining.pipeline import Pipeline
from adverb_mining.mining.words import split_words

SENTENCES = [
    "A man doesn't run, but he slowly and carefully walks to the number 3.5 mark \u2014 \u201cfor \u20ac5\u201d\u2026",
    "She picks up a cup and then quickly throws it. It breaks and people laugh loudly",
    "A close up is shown of a caf\u00e9 that a possessive agent walks into, uncharacteristically.",
    "",
    "run",
]


def jumbled(count):
    """Nonsense takes a parser down paths that good sentences seldom do."""
    rng = random.Random(0)
    words = " ".join(SENTENCES).split()
    return [" ".join(rng.choices(words, k=rng.randrange(1, 40))) for _ in range(count)]


def describe(doc):
    rows = []
    for word in doc:
        children = [child.i for child in word.children]
        ancestors = [above.i for above in word.ancestors]
        edges = (word.left_edge.i, word.right_edge.i)
        rows.append((word.text, word.tag_, word.dep_, word.head.i, word.is_punct, children, ancestors, edges))
    return rows


def test_the_bundled_parser_gives_the_parses_that_spacy_gives_with_its_weights():
    texts = SENTENCES + jumbled(300)
    nlp = spacy.load(resources.PARSER)
    theirs = nlp.pipe(spacy.tokens.Doc(nlp.vocab, split_words(text.lower())) for text in texts)
    assert list(map(describe, Pipeline(None).parse(texts))) == list(map(describe, theirs))


@pytest.mark.parametrize("model", [None, str(resources.PARSER)])
def test_a_parse_does_not_depend_on_its_batch(model):
    parser = Pipeline(model)
    alone = [describe(next(parser.parse([text]))) for text in SENTENCES]
    assert list(map(describe, parser.parse(SENTENCES))) == alone


def test_batches_are_bounded_by_their_words(monkeypatch):
    sizes = []
    monkeypatch.setattr(pipeline, "_BATCH_WORDS", 100)
    monkeypatch.setattr(NumpyParser, "parse", lambda _, batch: sizes.append(len(batch)) or batch)
    assert len(list(Pipeline(None).parse(["word " * 50] * 4 + ["word " * 2] * 60))) == 64
    assert sizes == [2, 2, 50, 10]


def test_a_long_run_does_not_hoard_words(monkeypatch):
    monkeypatch.setattr(spacy_parser, "_MOST_NEW_WORDS", 10)
    parser = spacy_parser.SpacyParser(str(resources.PARSER))
    parser.parse([[f"gate{number}" for number in range(30)]])
    assert "gate7" in parser._nlp.vocab
    parser.parse([["gate"]])
    assert "gate7" not in parser._nlp.vocab

"""Show how one sentence is mined."""

from dataclasses import dataclass
from typing import NamedTuple

from adverb_mining.corpora.reading import MAX_CAPTION
from adverb_mining.errors import InputError
from adverb_mining.mining.miner import Finding
from adverb_mining.mining.shards import make_job
from adverb_mining.resources import Source


class ParsedWord(NamedTuple):
    text: str
    tag: str
    relation: str
    head: int
    """The position of the word that this one depends on."""
    cluster: str | None


@dataclass(frozen=True)
class Explanation:
    words: list[ParsedWord]
    candidates: list[Finding]
    """Those with no `rejected_by` are the sentence's mentions."""


def explain(
    sentence: str, *, recipe: str = "clean", clusters: Source | None = None, model: Source | None = None
) -> Explanation:
    """Return a sentence's parse, and its candidate pairs, each with the rule that rejects it if one does."""
    if not 0 < len(sentence.strip()) <= MAX_CAPTION:
        raise InputError(f"The sentence has {len(sentence.strip()):,} characters. Give 1 to {MAX_CAPTION:,}.")
    sentence = sentence.encode(errors="replace").decode()
    miner = make_job(recipe, clusters, model).miner()
    vocabulary = miner.recipe.vocabulary
    clusters_of = {form: vocabulary.actions[verb] for form, verb in vocabulary.forms.items()} | vocabulary.adverbs
    (doc,) = miner.pipeline.parse([sentence])
    words = [
        ParsedWord(word.text, word.tag_ or word.pos_, word.dep_, word.head.i, clusters_of.get(word.lower_))
        for word in doc
    ]
    return Explanation(words, miner.judge(doc, miner.screen.objections([sentence])[0]))

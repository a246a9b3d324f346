"""The table of the words that would add most to a vocabulary, each with a proposal.

Every word that could be a verb or an adverb is added on trial, and the sample is mined. So the number of mentions
that a word is said to give is the miner's own, whatever the parser calls the word.
"""

from dataclasses import replace

import pandas as pd

from adverb_mining.mining.shards import MiningJob
from adverb_mining.mining.suggestions.census import ADVERB, FUNCTION_WORD, ROLES, VERB, Census
from adverb_mining.mining.suggestions.proposals import Proposal, Proposer
from adverb_mining.vocabulary.inflection import form_table

_MOST_USES = 0.5
_SOME_USES = 0.05
_ADVERB_ENDINGS = ("ly", "wise", "ward", "wards")


def missing_words(census: Census, job: MiningJob, proposer: Proposer, top: int) -> pd.DataFrame:
    """Return the table that `suggest_clusters` gives.

    Args:
        census: Parses the sample.
        job: The recipe whose vocabulary is checked, and the parser.
        proposer: What proposes a place for each word.
        top: How many adverbs, and how many verbs, to list.
    """
    vocabulary = job.recipe.vocabulary
    uses = census.uses(job)
    uses = uses[~uses.word.isin(list(vocabulary.adverbs))]
    verb_uses = uses[(uses.role == VERB) & ~uses.word.isin(list(vocabulary.forms))]
    verbs = _totals(verb_uses, verb_uses.word.map(proposer.lemma))
    adverbs = _totals(uses, uses.word).loc[_possible_adverbs(uses, proposer)]
    lists = job.miner().lists
    ignored = list(lists["not_worth_suggesting"].union(lists["degree"], vocabulary.actions))
    verbs = verbs.drop(ignored, errors="ignore")
    adverbs = adverbs.drop(ignored, errors="ignore")

    mentions = census.mentions(_with_words(job, list(verbs.index), list(adverbs.index)))
    with_known_verb = mentions[mentions.action.isin(list(vocabulary.actions))]
    with_known_adverb = mentions[mentions.clustered_adverb.isin(list(vocabulary.antonyms))]
    adverbs = _ranked(adverbs, _totals(with_known_verb, with_known_verb.clustered_adverb))
    verbs = _ranked(verbs, _totals(with_known_adverb, with_known_adverb.action))

    rows = []
    for word, count, paired, example in adverbs.head(top).itertuples():
        rows.append((ADVERB, word, count, paired, *proposer.for_adverb(word, adverbs.index), example))
    for word, count, paired, example in verbs.head(top).itertuples():
        rows.append((VERB, word, count, paired, *proposer.for_verb(word), example))
    return pd.DataFrame(rows, columns=["kind", "word", "count", "paired", *Proposal._fields, "example"])


def _possible_adverbs(uses: pd.DataFrame, proposer: Proposer) -> list[str]:
    """Return the words that may be adverbs here, by the parser, by WordNet or by their ending."""
    shares = uses.groupby("word").role.value_counts(normalize=True).unstack().reindex(columns=ROLES).fillna(0)
    shares = shares[shares[FUNCTION_WORD] < _MOST_USES]
    adverbs = set()
    for word, share in zip(shares.index, shares[ADVERB], strict=True):
        parts_of_speech = proposer.parts_of_speech(word)
        if "adverb" in parts_of_speech:
            # WordNet's adverbs include "piano". One that is also a noun or a verb needs a second sign.
            opposites = [antonym for antonym in proposer.adverb_antonyms(word) if antonym in shares.index]
            if opposites or share >= _SOME_USES or parts_of_speech.isdisjoint(["noun", "verb"]):
                adverbs.update([word, *opposites])
        elif share >= _MOST_USES or (not parts_of_speech and word.endswith(_ADVERB_ENDINGS)):
            adverbs.add(word)
    return sorted(adverbs)


def _with_words(job: MiningJob, verbs: list[str], adverbs: list[str]) -> MiningJob:
    """Return the `job` with each new word as a cluster of its own."""
    known = job.recipe.vocabulary
    new_adverbs = {adverb: adverb for adverb in adverbs}
    vocabulary = replace(
        known,
        actions=known.actions | {verb: verb for verb in verbs},
        adverbs=known.adverbs | new_adverbs,
        antonyms=new_adverbs | known.antonyms,
        forms=form_table(verbs, known.irregular) | known.forms,
    )
    return replace(job, recipe=replace(job.recipe, vocabulary=vocabulary))


def _totals(rows: pd.DataFrame, words: pd.Series) -> pd.DataFrame:
    """Return, for each of the `words` of some `rows`, their weight and the first sentence, which is the shortest."""
    return rows.groupby(words.rename("word")).agg(count=("weight", "sum"), example=("sentence", "first"))


def _ranked(uses: pd.DataFrame, mentions: pd.DataFrame) -> pd.DataFrame:
    """Return each word's count, its mentions and an example, those with most mentions first."""
    mentions = mentions.reindex(uses.index)
    table = pd.DataFrame({"count": uses["count"], "paired": mentions["count"].fillna(0)}).round().astype(int)
    table["example"] = mentions.example.fillna(uses.example)
    return table.sort_values(["paired", "count", "word"], ascending=[False, False, True])

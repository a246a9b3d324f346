"""The table of the commonest words that a vocabulary misses, each with a proposal."""

import pandas as pd

from adverb_mining.mining.miner import Miner
from adverb_mining.mining.suggestions.census import ADVERB, VERB, WordUse
from adverb_mining.mining.suggestions.proposals import Proposal, Proposer


def missing_words(uses: list[WordUse], miner: Miner, proposer: Proposer, top: int) -> pd.DataFrame:
    """Return the table that `suggest_clusters` gives.

    Args:
        uses: The uses of unknown words, in order of their captions' length.
        miner: The miner, whose recipe says which words are not worth suggesting.
        proposer: What proposes a place for each word.
        top: How many adverbs, and how many verbs, to list.
    """
    uses = _worth_suggesting(uses, miner, proposer)
    table = _commonest(uses, top)
    corpus_adverbs = {use.word for use in uses if use.kind == ADVERB}
    proposals = []
    for kind, word in zip(table.kind, table.word, strict=True):
        if kind == VERB:
            proposals.append(proposer.for_verb(word))
        else:
            proposals.append(proposer.for_adverb(word, corpus_adverbs))
    counts = table.drop(columns="example")
    return pd.concat([counts, pd.DataFrame(proposals, columns=Proposal._fields), table.example], axis=1)


def _worth_suggesting(uses: list[WordUse], miner: Miner, proposer: Proposer) -> list[WordUse]:
    """Return the uses of words that are worth adding, with each verb in its base form."""
    ignored = miner.lists["not_worth_suggesting"].union(miner.recipe.vocabulary.actions)
    kept = []
    for use in uses:
        if use.kind == VERB:
            use = use._replace(word=proposer.lemma(use.word))
        if use.word not in ignored:
            kept.append(use)
    return kept


def _commonest(uses: list[WordUse], top: int) -> pd.DataFrame:
    """Count each word's uses, and keep the words of each kind that are most often paired."""
    frame = pd.DataFrame(uses, columns=WordUse._fields)
    # The uses are in order of length, so the example is a short caption, and one with a pair if there is any.
    frame = frame.sort_values("paired", ascending=False, kind="stable")
    table = frame.groupby(["kind", "word"], as_index=False).agg(
        count=("word", "size"), paired=("paired", "sum"), example=("caption", "first")
    )
    table = table.sort_values(["kind", "paired", "count", "word"], ascending=[True, False, False, True])
    return table.groupby("kind").head(top).reset_index(drop=True)

"""One sentence's parse and findings, for a person to read."""

from dataclasses import dataclass
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

from adverb_mining.corpora.reading import MAX_CAPTION
from adverb_mining.errors import InputError
from adverb_mining.io.reprs import Result, data_frame
from adverb_mining.mining.miner import Finding, Miner
from adverb_mining.mining.parse import Doc
from adverb_mining.mining.screen import CaptionWording
from adverb_mining.mining.sentences import PAIR_FIELDS, sentences_of_each
from adverb_mining.vocabulary.word_lists import Vocabulary

if TYPE_CHECKING:
    import pandas as pd


class ParsedWord(NamedTuple):
    """One word of a parsed sentence.

    Attributes:
        text: The word, as the parser saw it.
        tag: Its part of speech.
        relation: Its dependency relation to its head.
        head: The position of the word that this one depends on.
        cluster: Its cluster, if it is read as a verb or an adverb of the vocabulary, or as part of one.
    """

    text: str
    tag: str
    relation: str
    head: int
    cluster: str | None


@dataclass(frozen=True)
class Explanation(Result):
    """How one sentence is mined.

    Attributes:
        words: The parse. Each word has its `text`, `tag`, `relation`, `head` (a position in this list) and `cluster`.
        candidates: The verb and adverb pairs. Each has its `action`, `adverb`, `clustered_action`, `clustered_adverb`,
            `rejected_by`, the verb's `position` and its kind of `evidence`. Those with no `rejected_by` are the
            sentence's mentions.
    """

    words: list[ParsedWord]
    candidates: list[Finding]

    def to_pandas(self) -> "pd.DataFrame":
        """Return a row for each candidate."""
        return data_frame(self.candidates, Finding._fields)


def usable_sentence(sentence: str) -> str:
    """Check the length of a `sentence`, and return it with "?" for each character that is not valid Unicode."""
    length = len(sentence.strip())
    if not 0 < length <= MAX_CAPTION:
        raise InputError(f"The sentence has {length:,} characters. Give 1 to {MAX_CAPTION:,}.")
    return sentence.encode(errors="replace").decode()


def explain_sentence(sentence: str, miner: Miner) -> Explanation:
    """Parse a `sentence`, or each sentence of a paragraph, with the `miner`, and judge each of its candidates."""
    (texts,) = sentences_of_each([sentence])
    words: list[ParsedWord] = []
    candidates: dict[object, Finding] = {}
    for doc, wording in zip(miner.pipeline.parse(texts), miner.screen.wordings(texts), strict=True):
        start = len(words)
        words += _parsed_words(doc, wording, miner.recipe.vocabulary, start)
        for finding in miner.judge(doc, wording):
            pair = attrgetter(*PAIR_FIELDS)(finding)
            candidates.setdefault(pair, finding._replace(position=start + finding.position))
    return Explanation(words, list(candidates.values()))


def _parsed_words(doc: Doc, wording: CaptionWording, vocabulary: Vocabulary, start: int) -> list[ParsedWord]:
    """Return the words of one sentence, whose first has the position `start`."""
    cluster_of = vocabulary.action_of_each_form() | vocabulary.adverbs
    read_as = list(doc.words)
    for first, span in wording.spans.items():
        read_as[first : first + span.length] = [span.word] * span.length
    words = []
    for token in doc:
        tag = token.tag_ or token.pos_
        words.append(ParsedWord(token.text, tag, token.dep_, start + token.head.i, cluster_of.get(read_as[token.i])))
    return words

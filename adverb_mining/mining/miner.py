"""Find the verb and adverb pairs of a list of captions: screen, parse, attach, judge."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from adverb_mining.mining.claims import manner_claims
from adverb_mining.mining.folding import fold_parse
from adverb_mining.mining.parse import Doc
from adverb_mining.mining.pipeline import Pipeline, load_pipeline
from adverb_mining.mining.rulebook import Rulebook
from adverb_mining.mining.screen import CaptionWording, Screen
from adverb_mining.mining.syntax import RuleLists
from adverb_mining.vocabulary.recipe import Recipe


class Finding(NamedTuple):
    """A verb and its adverb in one caption, with the rules' verdict on them.

    Attributes:
        action: The verb, in its base form.
        adverb: The adverb, or the other words that say how, in lower case.
        clustered_action: The verb's cluster.
        clustered_adverb: The adverb's cluster.
        rejected_by: The first rule that objects, or None if the pair is a mention.
        position: The verb's position among the caption's words.
        evidence: How the caption says the manner: by an "adverb", a "phrase", an "adjective" or the "verb" itself.
    """

    action: str
    adverb: str
    clustered_action: str
    clustered_adverb: str
    rejected_by: str | None
    position: int
    evidence: str


class Miner:
    """A recipe and a parser, ready to mine captions. The parser loads on first use.

    The recipe's rules for speech apply only if the captions are `spoken`.
    """

    def __init__(self, recipe: Recipe, model: str | None = None, *, spoken: bool = False) -> None:
        self.recipe = recipe
        self.screen = Screen(recipe)
        self.lists = RuleLists(recipe)
        self._rulebook = Rulebook(recipe, self.lists, spoken=spoken)
        self._model = model

    @cached_property
    def pipeline(self) -> Pipeline:
        """The parser."""
        return load_pipeline(self._model)

    def mine(self, texts: Sequence[str], *, keep_rejected: bool = False) -> Iterator[tuple[int, Finding]]:
        """Parse every caption, and yield each finding with the number of its caption.

        Args:
            texts: The captions.
            keep_rejected: Whether to yield the findings that a rule rejects too.
        """
        wordings = self.screen.wordings(texts)
        for number, doc in enumerate(self.pipeline.parse(texts)):
            for finding in self.judge(doc, wordings[number]):
                if keep_rejected or not finding.rejected_by:
                    yield number, finding

    def judge(self, doc: Doc, wording: CaptionWording) -> list[Finding]:
        """Return the distinct findings of one caption.

        Args:
            doc: The caption's parse.
            wording: What the screen found in it.
        """
        vocabulary = self.recipe.vocabulary
        parse = fold_parse(doc, wording.spans, vocabulary)
        objections = [wording.objections.get(origin) for origin in parse.origins]
        findings: dict[tuple[str, str, str | None], Finding] = {}
        for claim in manner_claims(parse, wording, self.recipe, self.lists):
            finding = Finding(
                action=vocabulary.forms[claim.action.lower_],
                adverb=claim.manner.text.lower(),
                clustered_action=self._rulebook.action_cluster(claim),
                clustered_adverb=vocabulary.adverbs[claim.adverb],
                rejected_by=self._rulebook.first_objection(claim, objections),
                position=parse.origins[claim.action.i],
                evidence=claim.evidence,
            )
            findings.setdefault((finding.action, finding.adverb, finding.rejected_by), finding)
        return list(findings.values())

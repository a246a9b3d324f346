"""Find the verb and adverb pairs of a list of captions: screen, parse, attach, judge."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from adverb_mining.errors import InputError
from adverb_mining.mining.attachment import parsed_verb, repaired_verb
from adverb_mining.mining.parse import Doc, Token
from adverb_mining.mining.pipeline import Pipeline
from adverb_mining.mining.rules import PARSE_RULES
from adverb_mining.mining.screen import IDLE_PARTICLE, Screen
from adverb_mining.mining.syntax import Candidate, RuleLists
from adverb_mining.schema import ADVERB_EVIDENCE
from adverb_mining.vocabulary.recipe import Recipe


class Finding(NamedTuple):
    """A verb and its adverb in one caption, with the rules' verdict on them.

    Attributes:
        action: The verb, in its base form.
        adverb: The adverb, in lower case.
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
    """A recipe and a parser, ready to mine captions. The parser loads on first use."""

    def __init__(self, recipe: Recipe, model: str | None = None) -> None:
        _check_rule_names(recipe)
        self.recipe = recipe
        self.screen = Screen(recipe)
        self.lists = RuleLists(recipe)
        self._model = model

    @cached_property
    def pipeline(self) -> Pipeline:
        """The parser."""
        return Pipeline(self._model)

    def mine(self, texts: Sequence[str], *, keep_rejected: bool = False) -> Iterator[tuple[int, Finding]]:
        """Parse every caption, and yield each finding with the number of its caption.

        Args:
            texts: The captions.
            keep_rejected: Whether to yield the findings that a rule rejects too.
        """
        objections = self.screen.objections(texts)
        for number, doc in enumerate(self.pipeline.parse(texts)):
            for finding in self.judge(doc, objections[number]):
                if keep_rejected or not finding.rejected_by:
                    yield number, finding

    def judge(self, doc: Doc, objections: dict[int, str]) -> list[Finding]:
        """Return the distinct findings of one caption.

        Args:
            doc: The caption's parse.
            objections: The screen's objections to its words.
        """
        vocabulary = self.recipe.vocabulary
        findings: dict[tuple[str, str, str | None], Finding] = {}
        for candidate in self._candidates(doc):
            action = vocabulary.forms[candidate.verb.lower_]
            adverb = candidate.adverb.lower_
            rule = self._first_objection(candidate, objections)
            finding = Finding(
                action=action,
                adverb=adverb,
                clustered_action=vocabulary.actions[action],
                clustered_adverb=vocabulary.adverbs[adverb],
                rejected_by=rule,
                position=candidate.verb.i,
                evidence=ADVERB_EVIDENCE,
            )
            findings.setdefault((action, adverb, rule), finding)
        return list(findings.values())

    def _candidates(self, doc: Doc) -> Iterator[Candidate]:
        """Yield each adverb of the vocabulary that belongs to a verb of the vocabulary."""
        adverbs = self.recipe.vocabulary.adverbs
        for position, word in enumerate(doc.words):
            if word in adverbs:
                adverb = doc[position]
                verb = self._verb_of(adverb)
                if verb is not None and verb.lower_ in self.recipe.vocabulary.forms:
                    yield Candidate(verb, adverb)

    def _verb_of(self, adverb: Token) -> Token | None:
        if self.recipe.repair_parses:
            return repaired_verb(adverb, self.lists)
        return parsed_verb(adverb)

    def _first_objection(self, candidate: Candidate, objections: dict[int, str]) -> str | None:
        by_wording = (objections.get(candidate.verb.i), objections.get(candidate.adverb.i))
        for rule in self.recipe.rules:
            if rule in by_wording:
                return rule
            if rule in PARSE_RULES and PARSE_RULES[rule](candidate, self.lists):
                return rule
        return None


def _check_rule_names(recipe: Recipe) -> None:
    known = [*recipe.phrases, IDLE_PARTICLE, *PARSE_RULES]
    for rule in recipe.rules:
        if rule not in known:
            raise InputError(f"Recipe {recipe.name}: no rule is named {rule}. Choose from {', '.join(known)}.")

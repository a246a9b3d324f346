"""The pairs that a parsed caption may be making, before any rule judges them."""

from collections.abc import Iterator
from typing import NamedTuple

from adverb_mining.mining.attachment import parsed_verb, repaired_verb
from adverb_mining.mining.folding import FoldedParse
from adverb_mining.mining.parse import Token
from adverb_mining.mining.screen import CaptionWording
from adverb_mining.mining.syntax import MAX_LINKS, RuleLists, children, has_child, is_noun, is_verb, word_at
from adverb_mining.schema import ADJECTIVE_EVIDENCE, ADVERB_EVIDENCE, VERB_EVIDENCE
from adverb_mining.vocabulary.recipe import Recipe

_NO_WORDS: frozenset[str] = frozenset()


class MannerClaim(NamedTuple):
    """An action, and the words that say how it is done.

    Attributes:
        action: The verb, or a noun that names an action.
        verb: The verb whose negation would deny it: the action itself, or the "gives" of "gives it a push".
        manner: The token that says how. It is the verb, if the verb carries the manner.
        adverb: The adverb of the vocabulary that this token stands for.
        evidence: The kind of evidence.
    """

    action: Token
    verb: Token
    manner: Token
    adverb: str
    evidence: str


def manner_claims(
    parse: FoldedParse, wording: CaptionWording, recipe: Recipe, lists: RuleLists
) -> Iterator[MannerClaim]:
    """Yield each claim of a caption whose action is in the vocabulary, in the order of their manners.

    Args:
        parse: The caption's parse.
        wording: What the screen found in it.
        recipe: The recipe.
        lists: Its word lists.
    """
    for position, word in enumerate(parse.doc.words):
        origin = parse.origins[position]
        claim = None
        if origin in wording.manners:
            claim = _claim_of_verb(parse.doc[position], wording.manners[origin])
        elif origin in wording.spans and wording.spans[origin].evidence == ADJECTIVE_EVIDENCE:
            claim = _claim_of_adjective(parse.doc[position], lists)
        elif word in lists.adverbs:
            evidence = wording.spans[origin].evidence if origin in wording.spans else ADVERB_EVIDENCE
            claim = _claim_of_adverb(parse.doc[position], evidence, recipe, lists)
        if claim is not None and claim.action.lower_ in lists.forms:
            yield claim


def _claim_of_adverb(adverb: Token, evidence: str, recipe: Recipe, lists: RuleLists) -> MannerClaim | None:
    verb = _clinging_verb(adverb, lists)
    if verb is None:
        verb = repaired_verb(adverb, lists) if recipe.repair_parses else parsed_verb(adverb)
    if verb is None:
        return None
    # In "takes a step to the left" the action is the step. A particle stays with its own verb.
    if verb.lower_ in lists.get("performs", _NO_WORDS) and adverb.lower_ not in lists.directions:
        for thing in children(verb, "dobj"):
            if thing.lower_ in lists.get("action_noun", _NO_WORDS) and not has_child(thing, "poss"):
                return MannerClaim(thing, verb, adverb, adverb.lower_, evidence)
    return MannerClaim(verb, verb, adverb, adverb.lower_, evidence)


def _clinging_verb(adverb: Token, lists: RuleLists) -> Token | None:
    """The verb beside an adverb, where recipes run on and the parse is lost: "peel it finely chop it"."""
    if adverb.lower_ in lists.get("clinging_adverb", _NO_WORDS):
        for offset in (-1, 1):
            if word_at(adverb, offset) in lists.get("clinging_verb", _NO_WORDS):
                return adverb.nbor(offset)
    return None


def _claim_of_adjective(adjective: Token, lists: RuleLists) -> MannerClaim | None:
    """The claim of "a gentle push", if someone gives that push or moves with it."""
    following = adjective.doc[adjective.i + 1 : adjective.i + MAX_LINKS]
    noun = next((word for word in following if word.lower_ in lists.forms), None)
    if noun is None or not is_noun(noun):
        return None
    holder = noun.head if noun.dep_ == "conj" else noun
    governors = lists.get("performs", _NO_WORDS) | lists.get("governs_noun", _NO_WORDS)
    if holder.dep_ not in ("dobj", "npadvmod", "pobj") or holder.head.lower_ not in governors:
        return None
    verb = holder.head.head if holder.dep_ == "pobj" else holder.head
    return MannerClaim(noun, verb, adjective, adjective.lower_, ADJECTIVE_EVIDENCE) if is_verb(verb) else None


def _claim_of_verb(verb: Token, adverb: str) -> MannerClaim | None:
    if not is_verb(verb) or verb.dep_ in ("amod", "compound", "nmod", "acomp", "nsubj", "dobj", "pobj"):
        return None
    return MannerClaim(verb, verb, verb, adverb, VERB_EVIDENCE)

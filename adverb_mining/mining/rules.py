"""The rules that need a parse.

Each takes a candidate and the recipe's word lists, and returns whether it objects. A recipe names a rule by its key
in `PARSE_RULES`. docs/recipes.md shows how to add one.
"""

from collections.abc import Callable

from adverb_mining.mining import negation, senses
from adverb_mining.mining.parse import Token
from adverb_mining.mining.screen import PARTICLE_REACH
from adverb_mining.mining.spoken.rules import SPOKEN_RULES
from adverb_mining.mining.syntax import MAX_LINKS, Candidate, RuleLists, child_words, has_child, is_verb

_PARTS_OF_A_NOUN_PHRASE = ("amod", "compound", "nmod")


def modifies_another_word(candidate: Candidate, lists: RuleLists) -> bool:
    """Whether the words describe a thing: "holds a partially eaten apple", "plays loud music", "until soft"."""
    verb, adverb = candidate
    if _is_used_as_adjective(verb):
        return True
    word = _first_conjunct(adverb, verb)
    head = word.head
    if word.dep_ in (*_PARTS_OF_A_NOUN_PHRASE, "nsubj", "nsubjpass", "poss") and word.i < head.i:
        return True
    if adverb.lower_ in lists["place"]:
        return False
    if adverb.lower_ in lists["also_adjective"]:
        follows_preposition = head.dep_ == "prep" and word.dep_ != "advmod"
        if is_verb(adverb) or follows_preposition:
            return True
    if head == verb or is_verb(head):
        return False
    return head.i > word.i and head.dep_ not in ("prep", "prt") and head.lower_ not in lists.adverbs


def _is_used_as_adjective(verb: Token) -> bool:
    if verb.dep_ in _PARTS_OF_A_NOUN_PHRASE:
        return True
    return verb.tag_ == "VBN" and verb.dep_ in ("acomp", "oprd")


def _first_conjunct(adverb: Token, verb: Token) -> Token:
    """Return the word that holds a conjunction's link to the sentence: "slowly", in "slowly and carefully"."""
    word = adverb
    for _ in range(MAX_LINKS):
        if word.dep_ != "conj" or word.head == verb:
            break
        word = word.head
    return word


def inside_a_phrase(candidate: Candidate, lists: RuleLists) -> bool:
    """Whether the adverb tells of a noun after a preposition: "jumps with his arms up", "an egg with a toy inside"."""
    verb, adverb = candidate
    if adverb.lower_ not in lists["direction"] and adverb.lower_ != "inside":
        return False
    between = verb.doc[verb.i + 1 : adverb.i]
    prepositions = [word for word in between if word.dep_ == "prep" and word.lower_ != "of"]
    if not prepositions:
        return False
    if adverb.lower_ in lists.directions:
        return any(_phrase_reaches(preposition, adverb) for preposition in prepositions)
    if adverb.lower_ == "inside":
        return prepositions[-1].lower_ == "with"
    return any(word.lower_ == "with" and word.is_ancestor(adverb) for word in prepositions)


def _phrase_reaches(preposition: Token, adverb: Token) -> bool:
    """Whether a preposition has an object, and its phrase runs at least to the word before the adverb."""
    return has_child(preposition, "pobj", "pcomp") and preposition.right_edge.i >= adverb.i - 1


def has_object(candidate: Candidate, lists: RuleLists) -> bool:
    """Whether the adverb is a preposition, though no determiner follows: "walks down stairs", "sits inside cars"."""
    adverb = candidate.adverb
    return adverb.lower_ in lists["also_preposition"] and has_child(adverb, "pobj", "pcomp")


def verb_and_particle(candidate: Candidate, lists: RuleLists) -> bool:
    """Whether a particle's own verb does not move that way, or sends a thing back to where it was."""
    verb, adverb = candidate
    if adverb.lower_ not in lists.directions:
        return False
    action = lists.forms[verb.lower_]
    if action not in lists.directions[adverb.lower_]:
        return True
    if not 0 < adverb.i - verb.i <= PARTICLE_REACH:
        return True
    objects = child_words(verb, "dobj", "nsubjpass")
    if adverb.lower_ == "back" and verb.lower_ in lists["returns_object"]:
        return not objects.issubset(lists["body_part"])
    return action == "look" and len(objects) > 0  # "looks it up"


PARSE_RULES: dict[str, Callable[[Candidate, RuleLists], bool]] = {
    "negated-verb": negation.negated_verb,
    "negated": negation.negated,
    "not-happening": negation.not_happening,
    "modifies-another-word": modifies_another_word,
    "inside-a-phrase": inside_a_phrase,
    "has-object": has_object,
    "verb-and-particle": verb_and_particle,
    "verb-and-object": senses.verb_and_object,
    "verb-and-subject": senses.verb_and_subject,
    "phrasal-verb": senses.phrasal_verb,
    "verb-and-setting": senses.verb_and_setting,
    "verb-and-adverb": senses.verb_and_adverb,
    "place-of-another": senses.place_of_another,
    **SPOKEN_RULES,
}

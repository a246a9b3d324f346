"""The rules that reject a verb or an adverb in another sense than its cluster's.

Each takes a candidate and the recipe's word lists. clusters/rules/lists.toml says how their lists are named.
"""

from adverb_mining.mining.parse import Token
from adverb_mining.mining.syntax import Candidate, RuleLists, child_words, children, has_child, word_at

_CONTEXT_WORDS = 30
"""How far from a verb its setting is looked for, so that an endless sentence costs no more than its length."""


def verb_and_object(candidate: Candidate, lists: RuleLists) -> bool:
    """Whether the verb's object gives it another sense: "takes a walk", "makes his way", "a race is held"."""
    verb = candidate.verb
    objects = _objects(verb, lists)
    if verb.lower_ in lists["intransitive"]:
        return bool(objects)
    return not objects.isdisjoint(_list_of(verb, "object", lists))


def verb_and_subject(candidate: Candidate, lists: RuleLists) -> bool:
    """Whether the verb's subject gives it another sense: "the wind blows hard", "the scene cuts abruptly"."""
    verb = candidate.verb
    subjects = child_words(verb, "nsubj")
    if verb.dep_ == "acl":  # "with the wind blowing"
        subjects.add(verb.head.lower_)
    return not subjects.isdisjoint(_list_of(verb, "subject", lists))


def phrasal_verb(candidate: Candidate, lists: RuleLists) -> bool:
    """Whether a particle gives the verb another sense: "sets off the alarm", "carries it out"."""
    verb = candidate.verb
    particles = child_words(verb, "prt") | {word_at(verb, 1)}
    if word_at(verb, 1) in lists["pronoun_object"]:
        particles.add(word_at(verb, 2))
    return not particles.isdisjoint(_list_of(verb, "particle", lists))


def verb_and_setting(candidate: Candidate, lists: RuleLists) -> bool:
    """Whether the rest of the sentence gives the verb another sense: "shuffles" with no cards, "toss the salad"."""
    verb = candidate.verb
    needed = _list_of(verb, "needs", lists)
    if needed and _context(verb).isdisjoint(needed):
        return True
    return mixes_food(verb, lists)


def mixes_food(verb: Token, lists: RuleLists) -> bool:
    """Whether a `verb` such as "toss" or "beat" means to mix, by the recipe's `lists`."""
    if verb.lower_ not in lists["mixes_in_cooking"]:
        return False
    context = _context(verb)
    if "air" in context or child_words(verb, "prep", "prt", "advmod") & lists["destination"]:
        return False
    things = _objects(verb, lists) - lists["pronoun_object"]
    if things & lists["tossed_whole"] or _goes_to_someone(verb, lists):
        return False
    if context & lists["mixed_food"] or context & lists["mixing_vessel"]:
        return True
    # No list has every food, so an instruction counts by its wording: "toss the peaches with honey".
    if verb.tag_ not in ("VB", "VBP"):
        return False
    is_order = not has_child(verb, "nsubj", "aux")
    return not things or (is_order and bool(context & lists["mixing_word"]))


def _goes_to_someone(verb: Token, lists: RuleLists) -> bool:
    """Whether the verb has "to his friend", and not "to coat"."""
    return any(child.lower_ == "to" and word_at(child, 1) in lists["starts_noun"] for child in verb.children)


def verb_and_adverb(candidate: Candidate, lists: RuleLists) -> bool:
    """Whether the adverb is no manner with this verb: "puts it inside", "holds it steadily", "looks bad"."""
    verb = candidate.verb.lower_
    adverb = candidate.adverb.lower_
    only_with = lists.get(f"{adverb}_only_with")
    if only_with is not None and verb not in only_with:
        return True
    if verb in lists.get(f"{adverb}_never_with", ()):
        return True
    return verb in lists["linking_verb"] and candidate.adverb.dep_ in ("acomp", "oprd", "ccomp")


def place_of_another(candidate: Candidate, lists: RuleLists) -> bool:
    """Whether a place is not where the action is: "opens the car and sits inside", "looks outside"."""
    verb, adverb = candidate
    if adverb.lower_ not in lists["place"]:
        return False
    if verb.lower_ in lists["directs_attention"] and word_at(verb, 1) == adverb.lower_:
        return True
    if adverb.lower_ != "inside":
        return False
    if word_at(adverb, 1) == "in":  # "sits inside in his car"
        return not lists["enclosure"].isdisjoint(word_at(adverb, offset) for offset in (2, 3, 4))
    # "Inside" refers to the last thing named before it that has an inside.
    first = min(verb.i, adverb.i)
    for word in reversed(verb.doc[max(first - _CONTEXT_WORDS, 0) : first]):
        if word.lower_ in lists["building"]:
            return False
        if word.lower_ in lists["enclosure"]:
            return True
    return False


def _list_of(verb: Token, kind: str, lists: RuleLists) -> frozenset[str]:
    return lists.get(f"{lists.forms[verb.lower_]}_{kind}", frozenset())


def _objects(verb: Token, lists: RuleLists) -> set[str]:
    """Return the words of a verb's objects, with the "steps" of "a couple of steps"."""
    words = set()
    for thing in children(verb, "dobj", "nsubjpass"):
        words.add(thing.lower_)
        if thing.lower_ in lists["quantity"]:
            for preposition in children(thing, "prep"):
                words |= child_words(preposition, "pobj")
    return words


def _context(verb: Token) -> set[str]:
    words = verb.doc[max(verb.i - _CONTEXT_WORDS, 0) : verb.i + _CONTEXT_WORDS]
    return {word.lower_ for word in words}

"""Find the verb that an adverb belongs to."""

from itertools import islice

from adverb_mining.mining.parse import Token
from adverb_mining.mining.syntax import MAX_LINKS, RuleLists, child_words, children, has_child, is_noun, is_verb

_CLAUSES = ("xcomp", "advcl", "conj", "ccomp", "acl", "dep", "pcomp")
_SUBJECT_PRONOUNS = {"he", "she", "they"}


def parsed_verb(adverb: Token) -> Token | None:
    """Return the verb of an `adverb` by the paper's rule: its head, if it is an adverbial modifier."""
    if adverb.dep_ == "advmod" and is_verb(adverb.head):
        return adverb.head
    return None


def repaired_verb(adverb: Token, lists: RuleLists) -> Token | None:
    """Follow the parse to a verb, past the places where parsers and the annotation scheme leave an adverb.

    Args:
        adverb: A word of a parsed caption.
        lists: The recipe's word lists.
    """
    verb = _nearest_verb_above(adverb, lists)
    if verb is not None and verb.dep_ in ("aux", "auxpass"):
        verb = verb.head
    if adverb.lower_ in lists["place"]:
        if verb is None or verb.lower_ in lists["light_verb"]:
            return _action_after_place(adverb, verb)
        return _action_before_place(adverb, verb)
    if verb is None or adverb.lower_ in lists["direction"]:
        return verb
    return _neighbouring_action(adverb, verb, lists)


def _nearest_verb_above(adverb: Token, lists: RuleLists) -> Token | None:
    for head in islice(adverb.ancestors, MAX_LINKS):
        if is_verb(head) or _is_verb_taken_for_noun(head, adverb, lists):
            return head
    return None


def _is_verb_taken_for_noun(head: Token, adverb: Token, lists: RuleLists) -> bool:
    """Whether a noun has an adverb, no determiner and no place as an object, as in "a man skis fast"."""
    if adverb.head != head or adverb.dep_ not in ("advmod", "prt"):
        return False
    if head.dep_ not in ("ROOT", "conj", "dep"):
        return False
    return is_noun(head) and head.lower_ in lists.forms and not has_child(head, "det", "poss", "nummod")


def _action_after_place(place: Token, light_verb: Token | None) -> Token | None:
    """Return the action that follows a place, as in "(is) outside cleaning a roof", or else the light verb."""
    holders = [place, place.head]
    if light_verb is not None:
        holders.append(light_verb)
    following = []
    for holder in holders:
        for clause in children(holder, *_CLAUSES):
            if clause.i > place.i and is_verb(clause) and _has_no_new_subject(clause):
                following.append(clause)
    return min(following, key=lambda clause: clause.i, default=light_verb)


def _has_no_new_subject(clause: Token) -> bool:
    return child_words(clause, "nsubj", "nsubjpass") <= _SUBJECT_PRONOUNS


def _action_before_place(place: Token, verb: Token) -> Token:
    """Return the last action before a place: the talking, in "they sit and talk outside"."""
    for _ in range(MAX_LINKS):
        later_verbs = []
        for child in children(verb, "conj", "xcomp"):
            if verb.i < child.i < place.i and is_verb(child):
                later_verbs.append(child)
        if not later_verbs:
            break
        verb = later_verbs[-1]
    return verb


def _neighbouring_action(adverb: Token, verb: Token, lists: RuleLists) -> Token:
    """Return the right one of two verbs that an adverb stands between."""
    if adverb.i + 1 == len(adverb.doc):
        return verb
    following = adverb.nbor()
    # In "begins slowly walking" the walking is slow.
    only_introduces = verb.lower_ in lists["light_verb"] or verb.lower_ in lists["begins"]
    if only_introduces and verb.i < adverb.i and is_verb(following):
        return following
    # In "cuts it neatly using a knife" the cutting is neat.
    if verb == following and verb.lower_ == "using" and verb.dep_ == "advcl" and verb.head.i < adverb.i:
        opens_clause = has_child(verb, "mark", "aux") or adverb.nbor(-1).is_punct
        if not opens_clause:
            return verb.head
    return verb

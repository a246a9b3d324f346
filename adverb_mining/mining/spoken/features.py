"""What the judge of speech knows of a candidate: named facts about its words and its parse."""

from collections.abc import Iterator

from adverb_mining.mining.parse import Token
from adverb_mining.mining.syntax import MAX_LINKS, Candidate, RuleLists, children, is_verb, word_at

_DISTANCES = (1, 2, 3, 4, 6, 8)
_WORDS_BETWEEN = 28
_WORDS_BEFORE = 7
_FUNCTION_WORDS = ("aux", "auxpass", "mark", "prt")


def features_of(candidate: Candidate, lists: RuleLists) -> set[str]:
    """Return the names of the features that hold of a `candidate`, by the recipe's `lists`."""
    kind = _kind(candidate.adverb, lists)
    return {
        *_of_the_pair(candidate, kind, lists),
        *_of_the_link(candidate, kind, lists),
        *_of_the_clause(candidate, kind, lists),
    }


def _kind(adverb: Token, lists: RuleLists) -> str:
    """Return the kind of an adverb, by which what is learned of one word carries over to its like."""
    if adverb.lower_ in lists.directions:
        return "particle"
    for name in ("place", "direction", "also_adjective"):
        if adverb.lower_ in lists[name]:
            return name
    return "manner"


def _of_the_pair(candidate: Candidate, kind: str, lists: RuleLists) -> Iterator[str]:
    """Yield the features of the two words. Some pairs are mostly figures of speech, or misheard."""
    verb, adverb = candidate
    action = lists.forms[verb.lower_]
    yield f"kind {kind}"
    yield f"adverb {adverb.lower_}"
    yield f"adverb's cluster {lists.adverbs.get(adverb.lower_)}"
    yield f"verb {action}"
    yield f"verb {action}, {kind}"
    yield f"verb's form {verb.lower_}"
    yield f"verb's cluster {lists.actions[action]}"
    yield f"pair {action} {adverb.lower_}"
    yield f"clusters {lists.actions[action]} {lists.adverbs.get(adverb.lower_)}"


def _of_the_link(candidate: Candidate, kind: str, lists: RuleLists) -> Iterator[str]:
    """Yield the features that tell whether the adverb is this verb's. With no punctuation, it may be the next one's."""
    verb, adverb = candidate
    side = "after" if adverb.i > verb.i else "before"
    yield f"{kind} {side}"
    yield f"adverb is {adverb.dep_}"
    yield f"before the adverb {word_at(adverb, -1)}"
    yield f"after the adverb {word_at(adverb, 1)}"
    for distance in _DISTANCES:
        if abs(adverb.i - verb.i) > distance:
            yield f"over {distance} apart"
    first, last = sorted((verb.i, adverb.i))
    for word in verb.doc[first + 1 : min(last, first + _WORDS_BETWEEN)]:
        yield f"between {word.tag_[:2]}"
        if word.lower_ in lists.forms:
            yield "a known verb between"
    if kind in ("manner", "also_adjective") and _has_rival(candidate, lists):
        yield f"a rival verb, {side}"


def _has_rival(candidate: Candidate, lists: RuleLists) -> bool:
    """Whether a verb stands on the adverb's other side too, as in "spread it evenly tuck the edge"."""
    verb, adverb = candidate
    if adverb.i > verb.i:
        others = verb.doc[adverb.i + 1 : adverb.i + 2]
    else:
        others = verb.doc[max(adverb.i - 2, 0) : adverb.i]
    return any(word.lower_ in lists.forms and is_verb(word) for word in others)


def _of_the_clause(candidate: Candidate, kind: str, lists: RuleLists) -> Iterator[str]:
    """Yield the features that tell a step which is being shown from a remark, a supposition or a story."""
    verb, adverb = candidate
    yield f"verb's tag {verb.tag_}"
    yield f"verb is {verb.dep_}"
    yield f"before the verb {word_at(verb, -1)}"
    yield f"after the verb {word_at(verb, 1)}"
    yield f"subject {_subject(verb, lists)}"
    yield f"object {bool(children(verb, 'dobj'))}, {kind}"
    for word in children(verb, *_FUNCTION_WORDS):
        if word != adverb:
            yield f"verb has {word.lower_}"
    if verb.head != verb:
        yield f"verb's head {verb.head.lower_}"
    first = min(verb.i, adverb.i)
    for word in verb.doc[max(first - _WORDS_BEFORE, 0) : first]:
        for name in ("negation", "supposes"):
            if word.lower_ in lists[name]:
                yield f"{name} before"


def _subject(verb: Token, lists: RuleLists) -> str:
    """Return the pronoun that is a verb's subject, or else "someone", "noun" or "none"."""
    for _ in range(MAX_LINKS):
        for subject in children(verb, "nsubj", "nsubjpass"):
            if subject.lower_ in lists["someone"]:
                return "someone"
            return subject.lower_ if subject.tag_ == "PRP" else "noun"
        if verb.dep_ not in ("xcomp", "conj"):
            break
        verb = verb.head
    return "none"

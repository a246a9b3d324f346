"""The rules that reject an action which does not take place. Each takes a candidate and the recipe's word lists."""

from collections.abc import Iterator

from adverb_mining.mining.parse import Token
from adverb_mining.mining.syntax import MAX_LINKS, Candidate, RuleLists, child_words, children, has_child, word_at

_SPEAKER_OR_LISTENER = {"you", "we", "i"}


def negated_verb(candidate: Candidate, lists: RuleLists) -> bool:
    """Whether the verb has a negation as a child. This is the paper's test."""
    return has_child(candidate.verb, "neg")


def negated(candidate: Candidate, lists: RuleLists) -> bool:
    """Whether the action is denied: "does not run fast", "without looking down", "fails to land properly"."""
    for word in _scope(candidate.verb):
        if word != candidate.verb:
            if word.lower_ in lists["double_negative"]:
                return False
            if word.lower_ in lists["fails"]:
                return True
        if _has_negation(word, lists) or _is_negative_preposition(word):
            return True
    return False


def not_happening(candidate: Candidate, lists: RuleLists) -> bool:
    """Whether the action is only near or possible: "almost falls backwards", "is about to jump", "might fall off"."""
    for word in _scope(candidate.verb):
        if word.dep_ == "prep":
            continue
        if word != candidate.verb and word.lower_ in lists["not_yet"] and _is_only_a_plan(word):
            return True
        if child_words(word, "aux", "mark") & lists["hypothetical"]:
            return True
        for modifier in children(word, "advmod"):
            if modifier.lower_ in lists["falls_short"] and modifier.i < word.i:
                return True
    return False


def _is_only_a_plan(word: Token) -> bool:
    """Whether a word such as "wants" introduces an action that is not shown."""
    if word_at(word, 1) != "to":
        return False
    # In narration, "you want to stir it slowly" is an instruction that is being shown.
    return child_words(word, "nsubj").isdisjoint(_SPEAKER_OR_LISTENER)


def _scope(verb: Token) -> Iterator[Token]:
    """Yield the verb, and the words above it whose negation would cover it."""
    word = verb
    for _ in range(MAX_LINKS):
        yield word
        is_complement = word.dep_ in ("xcomp", "pcomp", "acomp")
        if not (is_complement or _is_governed_preposition(word) or _shares_auxiliary(word)):
            return
        word = word.head


def _is_governed_preposition(word: Token) -> bool:
    """Whether a word is like the "from" of "prevents him from falling"."""
    return word.dep_ == "prep" and word.lower_ in ("from", "of")


def _shares_auxiliary(verb: Token) -> bool:
    """Whether a verb shares the auxiliary of the one before, as in "does not run or jump"."""
    if verb.dep_ != "conj" or verb.tag_ != verb.head.tag_:  # "does not fall and runs"
        return False
    if has_child(verb, "nsubj", "nsubjpass", "aux", "auxpass"):
        return False
    between = verb.doc[verb.head.i : verb.i]
    return not any(word.lower_ in ("but", "then", "instead") for word in between)  # "does not run but walks"


def _is_negative_preposition(word: Token) -> bool:
    if word.lower_ == "without":
        return True
    return f"{word_at(word, -1)} {word.lower_}" in ("instead of", "rather than")


def _has_negation(word: Token, lists: RuleLists) -> bool:
    """Whether a word's children, its subject or the words just before it negate it."""
    for child in word.children:
        is_negation = child.lower_ in lists["negation"] and child.i <= word.i + 1
        if is_negation and word_at(child, 1) not in ("only", "just"):
            return True
        if child.lower_ == "longer" and word_at(child, -1) == "no":
            return True
        if child.dep_ in ("nsubj", "nsubjpass") and child.left_edge.lower_ in lists["negative_subject"]:
            return True
    previous = word_at(word, -1)
    if previous in lists["negation"]:
        return True
    return f"{word_at(word, -2)} {previous}" in ("rather than", "no longer")

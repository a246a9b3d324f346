"""The rules for speech, which warns, digresses and speaks in figures where a caption describes.

Each takes a candidate and the recipe's word lists, and returns whether it objects.
"""

from collections.abc import Callable

from adverb_mining.mining.spoken.judge import doubts
from adverb_mining.mining.syntax import Candidate, RuleLists, word_at

_NEGATION_REACH = 6


def figure_of_speech(candidate: Candidate, lists: RuleLists) -> bool:
    """Whether nothing moves or is done that way: "let's jump right in", "reach out to me", "make it harder"."""
    verb, adverb = candidate
    if verb.lower_ in lists["result_verb"] and adverb.lower_ in lists["also_adjective"]:
        return adverb.lower_ not in lists["direction"]
    if verb.lower_ in lists["plunges"] and word_at(verb, 1) == "right":
        return adverb.lower_ in ("in", "on")
    action = lists.forms[verb.lower_]
    following = word_at(adverb, 1) or "."
    return following in lists.get(f"{action}_{adverb.lower_}_idiom", ())


def warning(candidate: Candidate, lists: RuleLists) -> bool:
    """Whether the speaker advises against it: "if you press too hard", "you don't want to play it leaning back"."""
    verb, adverb = candidate
    if "too" in (word_at(adverb, -1), word_at(adverb, 1)):
        return True
    if word_at(adverb, -2) == "too" and word_at(adverb, -1) in ("far", "much"):
        return True
    # Parses of speech seldom carry a negation down to the verb, so this goes by the words before it.
    first = min(verb.i, adverb.i)
    for word in reversed(verb.doc[max(first - _NEGATION_REACH, 0) : first]):
        if word.lower_ in lists["negation"]:
            return word_at(word, 1) in lists["advises"] or word_at(word, 2) in lists["advises"]
        if word.lower_ in lists["ends_advice"]:
            break
    return False


SPOKEN_RULES: dict[str, Callable[[Candidate, RuleLists], bool]] = {
    "spoken-figure": figure_of_speech,
    "spoken-warning": warning,
    "spoken-doubt": doubts,
}

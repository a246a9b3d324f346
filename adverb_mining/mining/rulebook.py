"""Apply a recipe's rules to a claim, each to the kinds of evidence that it suits."""

from collections.abc import Callable, Sequence

from adverb_mining.errors import InputError
from adverb_mining.mining.claims import MannerClaim
from adverb_mining.mining.parse import Token
from adverb_mining.mining.rules import PARSE_RULES
from adverb_mining.mining.screen import IDLE_PARTICLE
from adverb_mining.mining.senses import mixes_food
from adverb_mining.mining.spoken.rules import SPOKEN_RULES
from adverb_mining.mining.syntax import Candidate, RuleLists, child_words, is_verb, word_at
from adverb_mining.schema import ADJECTIVE_EVIDENCE, VERB_EVIDENCE
from adverb_mining.vocabulary.recipe import Recipe

_OF_WHETHER_IT_HAPPENS = {"negated-verb", "negated", "not-happening", "spoken-warning"}
_OF_THE_VERBS_SENSE = {"verb-and-object", "verb-and-subject", "phrasal-verb", "verb-and-setting"}
_WITHOUT_AN_ADVERB = (ADJECTIVE_EVIDENCE, VERB_EVIDENCE)
_MAX_REACH = 9
"""How many words after its action a phrase or a direction may stand."""


def slams_shut(verb: Token, lists: RuleLists) -> bool:
    """Whether a `verb` such as "slam" means to close, by the recipe's `lists`."""
    if verb.lower_ not in lists.get("closes_hard", ()):
        return False
    is_shut = "shut" in (word_at(verb, 1), word_at(verb, 2))
    return is_shut or not child_words(verb, "dobj", "nsubjpass", "nsubj").isdisjoint(lists.get("closable", ()))


SENSES: dict[str, Callable[[Token, RuleLists], bool]] = {"mixes-food": mixes_food, "slams-shut": slams_shut}
"""The senses for which a recipe can give a verb another cluster."""


class Rulebook:
    """A recipe's rules, with its word lists. Those for speech apply only if the captions are `spoken`."""

    def __init__(self, recipe: Recipe, lists: RuleLists, *, spoken: bool) -> None:
        self._rules = [rule for rule in recipe.rules if spoken or rule not in SPOKEN_RULES]
        self._recipe = recipe
        self._vocabulary = recipe.vocabulary
        self._lists = lists
        self._claim_rules: dict[str, Callable[[MannerClaim], bool]] = {
            "only-with": self._is_kept_to_others,
            "out-of-reach": self._is_out_of_reach,
            "said-outright": self._is_said_outright,
        }
        _check_names(recipe, "rule", recipe.rules, [*recipe.phrases, IDLE_PARTICLE, *PARSE_RULES, *self._claim_rules])
        _check_names(recipe, "sense", list(recipe.senses), list(SENSES))

    def action_cluster(self, claim: MannerClaim) -> str:
        """Return the cluster of the action of a `claim`."""
        return self._cluster_by_sense(claim) or self._vocabulary.actions[self._vocabulary.forms[claim.action.lower_]]

    def first_objection(self, claim: MannerClaim, objections: Sequence[str | None]) -> str | None:
        """Return the first rule that objects to a `claim`, given the screen's `objections` to each token."""
        by_wording = [objections[claim.manner.i]]
        if claim.action == claim.verb:  # a noun is "not a verb", and need not be
            by_wording.append(objections[claim.action.i])
        for rule in self._rules:
            if rule in by_wording:
                return rule
            if rule in PARSE_RULES and self._objects_to_parse(rule, claim):
                return rule
            if rule in self._claim_rules and self._claim_rules[rule](claim):
                return rule
        return None

    def _objects_to_parse(self, rule: str, claim: MannerClaim) -> bool:
        if rule in _OF_WHETHER_IT_HAPPENS:
            return PARSE_RULES[rule](Candidate(claim.verb, claim.manner), self._lists)
        if rule in _OF_THE_VERBS_SENSE:
            applies = claim.action == claim.verb and not self._cluster_by_sense(claim)
        else:
            applies = claim.evidence not in _WITHOUT_AN_ADVERB
        return applies and PARSE_RULES[rule](Candidate(claim.action, claim.manner), self._lists)

    def _cluster_by_sense(self, claim: MannerClaim) -> str | None:
        for sense, cluster in self._recipe.senses.items():
            if SENSES[sense](claim.action, self._lists):
                return cluster
        return None

    def _is_kept_to_others(self, claim: MannerClaim) -> bool:
        """Whether the adverb is kept to other actions, or the verb to other adverbs: "stands to the left"."""
        only_with = self._recipe.only_with
        adverb = self._vocabulary.adverbs[claim.adverb]
        verb = self._vocabulary.forms[claim.action.lower_]
        actions = only_with.get(adverb, only_with.get(self._vocabulary.antonyms[adverb]))
        if actions is not None and self.action_cluster(claim) not in actions:
            return True
        return verb in only_with and adverb not in only_with[verb]

    def _is_out_of_reach(self, claim: MannerClaim) -> bool:
        """Whether other words, or a new direction, are too far from the action to be surely its own."""
        is_trailing = claim.manner.lower_ in self._lists.get("follows_its_verb", ())
        is_in_other_words = claim.manner.text.lower() != claim.adverb
        if claim.evidence in _WITHOUT_AN_ADVERB or not (is_trailing or is_in_other_words):
            return False
        distance = claim.manner.i - claim.action.i
        if distance < 0:  # "the man to the left walks"
            return is_trailing
        between = claim.action.doc[claim.action.i + 1 : claim.manner.i]
        return distance > _MAX_REACH or any(is_verb(word) and word.dep_ != "amod" for word in between)

    def _is_said_outright(self, claim: MannerClaim) -> bool:
        """Whether a verb's own manner is also given by an adverb, or overruled by one: "jogs quickly"."""
        if claim.evidence != VERB_EVIDENCE:
            return False
        cluster = self._vocabulary.adverbs[claim.adverb]
        pair = (cluster, self._vocabulary.antonyms[cluster])
        return any(self._vocabulary.adverbs.get(child.lower_) in pair for child in claim.verb.children)


def _check_names(recipe: Recipe, what: str, names: Sequence[str], known: Sequence[str]) -> None:
    for name in names:
        if name not in known:
            raise InputError(f"Recipe {recipe.name}: no {what} is named {name}. Choose from {', '.join(known)}.")

"""The words that a split of unseen compositions has on only one side, although its rows would allow both."""

from typing import NamedTuple

import numpy as np

from adverb_mining.dataset.codes import Codes, Mask, occurring
from adverb_mining.dataset.splits.coded_rows import CodedRows


class Words(NamedTuple):
    """Some actions and some adverbs, as masks over their codes."""

    actions: Mask
    adverbs: Mask


def one_sided_words(coded: CodedRows, trained: Codes, tested: Codes) -> Words:
    """The words that one side lacks, although the other could give it a unit and still have all that unit's words.

    Args:
        coded: The rows.
        trained: The pairs of the training rows.
        tested: The pairs of the test rows.
    """
    in_train, spare_in_train = _words_and_spare_words(coded, trained)
    in_test, spare_in_test = _words_and_spare_words(coded, tested)
    return Words(
        actions=(spare_in_train.actions & ~in_test.actions) | (spare_in_test.actions & ~in_train.actions),
        adverbs=(spare_in_train.adverbs & ~in_test.adverbs) | (spare_in_test.adverbs & ~in_train.adverbs),
    )


def _words_and_spare_words(coded: CodedRows, pairs: Codes) -> tuple[Words, Words]:
    """The words of one side, and those of the units that it could give up without losing any word."""
    pairs = np.flatnonzero(occurring(pairs, coded.pair_count))
    actions = coded.action_of_pair[pairs]
    adverbs = coded.adverb_of_pair[pairs]
    units = coded.unit_of_pair[pairs]
    _, first_of_unit = np.unique(units, return_index=True)
    units_of_action = np.bincount(actions[first_of_unit], minlength=coded.action_count)
    units_of_adverb = np.bincount(adverbs, minlength=coded.adverb_count)
    holds_last = (units_of_action[actions] == 1) | (units_of_adverb[adverbs] == 1)
    is_spare = ~occurring(units[holds_last], coded.unit_count)[units]
    spare = Words(occurring(actions[is_spare], coded.action_count), occurring(adverbs[is_spare], coded.adverb_count))
    return Words(units_of_action > 0, units_of_adverb > 0), spare

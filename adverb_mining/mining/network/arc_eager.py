"""The state of many arc-eager parses at once, with the moves of spaCy's parser.

The words of all sentences share one numbering, and the number after the last stands for no word. Each sentence's
stack and buffer are linked lists through those numbers.
"""

import numpy as np
from numpy.typing import NDArray

from adverb_mining.mining.network.weights import Indices

SHIFT, REDUCE, LEFT_ARC, RIGHT_ARC, BREAK = range(5)


class ArcEagerStates:
    """The parses of sentences of these `lengths`. Each method works on all that are unfinished.

    Attributes:
        heads: Each word's head so far. A word that has none is its own.
        arcs: The action that gave each word its head, or -1.
    """

    def __init__(self, lengths: Indices) -> None:
        none = int(lengths.sum())
        ends = np.cumsum(lengths)[lengths > 0]
        self._none = none
        self.heads = np.arange(none + 1)
        self.arcs = np.full(none + 1, -1)
        self._front = ends - lengths[lengths > 0]
        self._top = np.full(len(ends), none)
        self._behind = np.minimum(self.heads + 1, none)
        self._behind[ends - 1] = none
        self._beneath = np.full(none + 1, none)
        self._last_left_child = np.full(none + 1, none)
        self._last_right_child = np.full(none + 1, none)
        self._earlier_sibling = np.full(none + 1, none)
        self._starts_sentence = np.zeros(none + 1, bool)
        self._was_put_back = np.zeros(none + 1, bool)

    def __len__(self) -> int:
        return len(self._top)

    def context(self) -> Indices:
        """Return a row for each parse, of the eight words by which its next move is chosen."""
        front = self._front
        top = self._top
        second = self._beneath[top]
        children = [self._last_left_child[front], self._last_left_child[top], self._last_right_child[top]]
        return np.array([front, self._behind[front], top, second, self._beneath[second], *children]).T

    def valid_moves(self) -> NDArray[np.bool_]:
        """Return a row for each parse, of whether it may make each of the five moves."""
        front = self._front
        following = self._behind[front]
        has_stack = self._top != self._none
        has_two_waiting = following != self._none
        may_attach = has_stack & (front != self._none) & ~self._starts_sentence[front]
        may_shift = ~has_stack | (may_attach & has_two_waiting & ~self._was_put_back[front])
        may_break = has_two_waiting & (following == front + 1) & ~self._starts_sentence[following]
        return np.array([may_shift, has_stack, may_attach, may_attach, may_break]).T

    def advance(self, moves: Indices, actions: Indices) -> None:
        """Make one of the `moves` in each parse. The `actions` are the same moves with their relations."""
        self._starts_sentence[self._front[moves == BREAK] + 1] = True
        self._left_arc(np.flatnonzero(moves == LEFT_ARC), actions)
        self._right_arc(np.flatnonzero(moves == RIGHT_ARC), actions)
        self._push(np.flatnonzero((moves == SHIFT) | (moves == RIGHT_ARC)))
        self._reduce(np.flatnonzero(moves == REDUCE))
        unfinished = (self._top != self._none) | (self._front != self._none)
        self._top = self._top[unfinished]
        self._front = self._front[unfinished]

    def _left_arc(self, parses: Indices, actions: Indices) -> None:
        head = self._front[parses]
        child = self._top[parses]
        moved = child[self.heads[child] != child]
        self._last_right_child[self.heads[moved]] = self._earlier_sibling[moved]
        self.heads[child] = head
        self.arcs[child] = actions[parses]
        self._last_left_child[head] = child
        self._was_put_back[head] = False
        self._top[parses] = self._beneath[child]

    def _right_arc(self, parses: Indices, actions: Indices) -> None:
        head = self._top[parses]
        child = self._front[parses]
        self.heads[child] = head
        self.arcs[child] = actions[parses]
        self._earlier_sibling[child] = self._last_right_child[head]
        self._last_right_child[head] = child

    def _push(self, parses: Indices) -> None:
        word = self._front[parses]
        self._beneath[word] = self._top[parses]
        self._top[parses] = word
        self._front[parses] = self._behind[word]

    def _reduce(self, parses: Indices) -> None:
        """Pop each stack. A word with no head goes back to the buffer, unless it was the last on the stack."""
        word = self._top[parses]
        self._top[parses] = self._beneath[word]
        goes_back = (self.heads[word] == word) & (self._beneath[word] != self._none)
        word = word[goes_back]
        parses = parses[goes_back]
        self._was_put_back[word] = True
        self._behind[word] = self._front[parses]
        self._front[parses] = word

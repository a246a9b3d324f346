"""A parsed sentence and its words, whichever parser made it. The names are spaCy's."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import overload


@dataclass(eq=False)
class Doc:
    """A parsed sentence, as a list for each attribute of its words.

    Attributes:
        texts: The words, as the parser saw them.
        words: The same in lower case.
        tags: The Penn Treebank tags, or "" where the parser gives none.
        universal_tags: The Universal Dependencies tags, or "" where the parser gives none.
        relations: Each word's dependency relation to its head.
        heads: The position of each word's head. A root is its own head.
    """

    texts: list[str]
    words: list[str]
    tags: list[str]
    universal_tags: list[str]
    relations: list[str]
    heads: list[int]

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[Token]:
        return (Token(self, position) for position in range(len(self)))

    @overload
    def __getitem__(self, key: int) -> Token: ...
    @overload
    def __getitem__(self, key: slice) -> list[Token]: ...
    def __getitem__(self, key: int | slice) -> Token | list[Token]:
        positions = range(len(self.words))[key]
        if isinstance(positions, int):
            return Token(self, positions)
        return [Token(self, position) for position in positions]

    @cached_property
    def children(self) -> dict[int, list[int]]:
        """The positions of the children of each word that has any."""
        children: dict[int, list[int]] = {}
        for position, head in enumerate(self.heads):
            if head != position:
                children.setdefault(head, []).append(position)
        return children


class Token:
    """The word at position `i` of a `doc`."""

    __slots__ = ("dep_", "doc", "i", "lower_", "tag_")

    def __init__(self, doc: Doc, i: int) -> None:
        self.doc = doc
        self.i = i
        self.lower_ = doc.words[i]
        self.tag_ = doc.tags[i]
        self.dep_ = doc.relations[i]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Token) and self.i == other.i and self.doc is other.doc

    def __hash__(self) -> int:
        return self.i

    @property
    def text(self) -> str:
        """The word, as the parser saw it."""
        return self.doc.texts[self.i]

    @property
    def pos_(self) -> str:
        """The Universal Dependencies tag, or ""."""
        return self.doc.universal_tags[self.i]

    @property
    def is_punct(self) -> bool:
        """Whether the word is made of punctuation marks."""
        return all(unicodedata.category(character).startswith("P") for character in self.lower_)

    @property
    def head(self) -> Token:
        """The word that this one depends on, or itself if it is a root."""
        return Token(self.doc, self.doc.heads[self.i])

    @property
    def children(self) -> list[Token]:
        """The words that depend on this one, from left to right."""
        return [Token(self.doc, position) for position in self.doc.children.get(self.i, ())]

    @property
    def ancestors(self) -> Iterator[Token]:
        """The word's head, that word's head, and so on up to the root."""
        heads = self.doc.heads
        position = self.i
        while heads[position] != position:
            position = heads[position]
            yield Token(self.doc, position)

    @property
    def left_edge(self) -> Token:
        """The first word of this word's phrase."""
        return Token(self.doc, min(self._phrase()))

    @property
    def right_edge(self) -> Token:
        """The last word of this word's phrase."""
        return Token(self.doc, max(self._phrase()))

    def nbor(self, offset: int = 1) -> Token:
        """Return the word at that `offset` from this one."""
        return Token(self.doc, self.i + offset)

    def is_ancestor(self, other: Token) -> bool:
        """Whether the `other` word lies below this one."""
        return self in other.ancestors

    def _phrase(self) -> list[int]:
        """Return the positions of this word and of all that lie below it, nearest first."""
        positions = [self.i]
        for position in positions:
            positions += self.doc.children.get(position, ())
        return positions

"""Tag and parse batches of sentences with the weights of a pipeline that `tools/distil` trained."""

import json
from itertools import chain, pairwise
from pathlib import Path

import numpy as np
import srsly

from adverb_mining.mining.network.arc_eager import ArcEagerStates
from adverb_mining.mining.network.encoder import WordEncoder
from adverb_mining.mining.network.weights import Floats, Indices, read_layers
from adverb_mining.mining.parse import Doc

_LIFTED = "||"
"""Joins the relation of a word whose arc would cross another to the relation of its true head."""


class NumpyParser:
    """The encoder, the tagger and the parser of the pipeline in `folder`."""

    def __init__(self, folder: Path) -> None:
        self._encoder = WordEncoder(folder / "tok2vec")
        (self._tagger,) = read_layers(folder / "tagger")["softmax"]
        self._tags = np.array(json.loads((folder / "tagger" / "cfg").read_bytes())["labels"], object)

        layers = read_layers(folder / "parser")
        self._output, self._projection = layers["linear"]
        (hidden,) = layers["precomputable_affine"]
        # A last input for each word of the context says that there is no such word, and so adds its padding.
        weights = np.concatenate([hidden["W"], hidden["pad"][0, ..., None]], axis=3)
        words, width, pieces, inputs = weights.shape
        self._hidden_weights = weights.transpose(2, 1, 0, 3).reshape(pieces * width, words * inputs)
        self._hidden_bias = hidden["b"].T[:, :, None]

        moves, relations = zip(*_read_actions(folder / "parser" / "moves"), strict=True)
        self._move_of_action = np.array(moves)
        self._relation_of_action = np.array([*relations, "ROOT"], object)
        self._lifts = np.array([_LIFTED in relation for relation in self._relation_of_action])

    def parse(self, sentences: list[list[str]]) -> list[Doc]:
        """Return the parses of some `sentences`, each given as its words."""
        lengths = np.array(list(map(len, sentences)), np.intp)
        words = [word.lower() for word in chain.from_iterable(sentences)]
        vectors = self._encoder.encode(words, lengths)
        tag_scores = vectors @ self._tagger["W"].T + self._tagger["b"]
        tags = self._tags[tag_scores.argmax(axis=1)].tolist()
        heads, arcs = self._attach(vectors, lengths)

        edges = np.concatenate([[0], np.cumsum(lengths)])
        sentence_of_word = np.repeat(np.arange(len(lengths)), lengths)
        positions = (heads - edges[sentence_of_word]).tolist()
        relations = self._relation_of_action[arcs].tolist()
        docs = []
        for start, end in pairwise(edges.tolist()):
            span = slice(start, end)
            own_words = words[span]
            docs.append(Doc(own_words, own_words, tags[span], [""] * len(own_words), relations[span], positions[span]))
        for word in np.flatnonzero(self._lifts[arcs]):
            sentence = sentence_of_word[word]
            _lower_to_true_head(docs[sentence], int(word - edges[sentence]))
        return docs

    def _attach(self, vectors: Floats, lengths: Indices) -> tuple[Indices, Indices]:
        """Return each word's head, and the action that attached it."""
        features = np.pad(vectors @ self._projection["W"].T + self._projection["b"], (0, 1))
        features[-1, -1] = 1
        states = ArcEagerStates(lengths)
        while len(states):
            context = features.take(states.context(), axis=0).reshape(len(states), -1)
            pieces = (self._hidden_weights @ context.T).reshape(len(self._hidden_bias), -1, len(states))
            hidden = (pieces + self._hidden_bias).max(axis=0)
            scores = hidden.T @ self._output["W"].T + self._output["b"]
            actions = np.where(states.valid_moves()[:, self._move_of_action], scores, -np.inf).argmax(axis=1)
            states.advance(self._move_of_action[actions], actions)
        return states.heads[:-1], states.arcs[:-1]


def _read_actions(path: Path) -> list[tuple[int, str]]:
    """Return the move and the relation of each of the parser's outputs. A move's commonest relation comes first."""
    actions = []
    for move, counts in sorted(json.loads(srsly.read_msgpack(path)["moves"]).items()):
        for _, relation in sorted(zip(counts.values(), counts, strict=True), reverse=True):
            actions.append((int(move), relation))
    return actions


def _lower_to_true_head(doc: Doc, position: int) -> None:
    """Give a lifted word to the nearest word below its head that has the relation named in its own."""
    doc.relations[position], head_relation = doc.relations[position].split(_LIFTED)
    below = [doc.heads[position]]
    for parent in below:
        for child, head in enumerate(doc.heads):
            if head != parent or child in (parent, position):
                continue
            if doc.relations[child] == head_relation:
                doc.heads[position] = child
                return
            below.append(child)

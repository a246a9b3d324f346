"""Turn words into vectors: hash embeddings, and then convolutions over each word's neighbours.

Within this file a word is a column, since numpy is fastest along long rows.
"""

from pathlib import Path

import numpy as np

from adverb_mining.mining.network.hashing import feature_ids, table_keys
from adverb_mining.mining.network.weights import Floats, Indices, Layer, read_layers

_STRIP = 480
"""How many columns go through all the layers together. So few stay in the processor's cache."""
_EPSILON = 1e-8


class _NormalisedMaxout:
    """A maxout layer, and the layer normalisation that follows it."""

    def __init__(self, maxout: Layer, norm: Layer) -> None:
        self._width, self._pieces, _ = maxout["W"].shape
        with_bias = np.concatenate([maxout["W"], maxout["b"][:, :, None]], axis=2)
        self._weights = with_bias.transpose(1, 0, 2).reshape(self._pieces * self._width, -1)
        self._averaging = np.full(self._width, 1 / self._width, np.float32)
        self._gain = norm["G"][:, None]
        self._shift = norm["b"][:, None]

    def __call__(self, *parts: Floats) -> Floats:
        """Return the output for an input whose rows are given in `parts`."""
        ones = np.ones((1, parts[0].shape[1]), np.float32)
        pieces = self._weights @ np.concatenate([*parts, ones])
        output = pieces[: self._width]
        for piece in np.split(pieces, self._pieces)[1:]:
            np.maximum(output, piece, out=output)
        output -= self._averaging @ output
        output *= 1 / np.sqrt(self._averaging @ np.square(output) + _EPSILON)
        output *= self._gain
        output += self._shift
        return output


class WordEncoder:
    """The tok2vec component in the folder `component`."""

    def __init__(self, component: Path) -> None:
        layers = read_layers(component)
        self._tables = layers["hashembed"]
        self._mixer, *self._convolutions = map(_NormalisedMaxout, layers["maxout"], layers["layernorm"])

    def encode(self, words: list[str], lengths: Indices) -> Floats:
        """Return a row for each of the `words`, which are those of sentences of these `lengths` in turn."""
        number_of = {word: number for number, word in enumerate(dict.fromkeys(words), 1)}
        embeddings = np.pad(self._embed(list(number_of)).T, [(1, 0), (0, 0)])

        # Each layer sees one word further. That many blanks between sentences keep each from seeing the next.
        reach = len(self._convolutions)
        places = np.arange(len(words)) + reach * np.repeat(np.arange(len(lengths)), lengths)
        numbers = np.zeros(len(words) + reach * (len(lengths) + 1), np.intp)
        numbers[places + reach] = list(map(number_of.__getitem__, words))

        vectors = np.empty((len(numbers) - 2 * reach, embeddings.shape[1]), np.float32)
        for start in range(0, len(vectors), _STRIP):
            strip = embeddings[numbers[start : start + _STRIP + 2 * reach]]
            vectors[start : start + _STRIP] = self._convolve(np.ascontiguousarray(strip.T)).T
        return vectors[places]

    def _embed(self, words: list[str]) -> Floats:
        features = []
        for ids, table in zip(feature_ids(words).T, self._tables, strict=True):
            rows = table["E"]
            parts = [rows[keys % len(rows)] for keys in table_keys(ids, table["seed"])]
            features.append(np.transpose(sum(parts)))
        return self._mixer(*features)

    def _convolve(self, strip: Floats) -> Floats:
        """Apply each layer to a `strip`, which loses a column at each end every time."""
        for layer in self._convolutions:
            centre = strip[:, 1:-1]
            strip = layer(strip[:, :-2], centre, strip[:, 2:])
            strip += centre
        return strip

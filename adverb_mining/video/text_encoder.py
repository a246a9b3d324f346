"""The text side of a model of pictures and text, whose vectors share a space with the appearance stream's."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from adverb_mining.errors import InputError
from adverb_mining.progress import Progress
from adverb_mining.video.devices import choose_device
from adverb_mining.video.encoder_files import EncoderFiles
from adverb_mining.video.pretrained import load_model, refusing_failure

TEXT_ALIGNED_EXAMPLE = "microsoft/xclip-base-patch32"
_BATCH_SIZE = 64


class TextEncoder:
    """The tokenizer and the text tower of the encoder in some `files`, on a `device`.

    Attributes:
        width: How many values a sentence's vector has.
    """

    def __init__(self, files: EncoderFiles, device: str | None) -> None:
        self._device = choose_device(device)
        folder = files.folder()
        fix = f"Make the features with an `encoder` of pictures and text, such as {TEXT_ALIGNED_EXAMPLE}"
        with refusing_failure(f"{files.name}: cannot encode sentences", fix):
            model, _ = load_model(folder)
            if not hasattr(model, "get_text_features"):
                raise InputError(f"{files.name}: has no text side, so it cannot score sentences. {fix}.")
            self._model = model.to(self._device)
            self._tokenizer = _load_tokenizer(files, model.config.text_config.vocab_size)
            self.width: int = self._encode_batch(["A trial."]).shape[1]

    def encode(self, sentences: Sequence[str], progress: Progress) -> NDArray[np.float32]:
        """Return a vector for each of the `sentences`, and tell `progress` of each batch."""
        tokens = self._tokenizer(list(sentences), verbose=False)["input_ids"]
        order = np.argsort(list(map(len, tokens)))  # a batch of like lengths needs little padding
        batches = []
        for start in range(0, len(order), _BATCH_SIZE):
            places = order[start : start + _BATCH_SIZE]
            batches.append(self._encode_batch([sentences[place] for place in places]))
            progress("Encoding sentences", start + len(places), len(order))
        return np.concatenate(batches)[np.argsort(order)]

    @torch.inference_mode()
    def _encode_batch(self, sentences: list[str]) -> NDArray[np.float32]:
        config = self._model.config
        # SigLIP reads its vector off the last position, and was trained with every text padded to the full length.
        is_siglip = config.model_type.startswith("siglip")
        tokens = self._tokenizer(
            sentences,
            padding="max_length" if is_siglip else "longest",
            return_attention_mask=not is_siglip,
            truncation=True,
            max_length=config.text_config.max_position_embeddings,
            return_tensors="pt",
        )
        return self._model.get_text_features(**tokens.to(self._device)).pooler_output.cpu().numpy()


def _load_tokenizer(files: EncoderFiles, vocabulary_size: int) -> Any:
    tokenizer = transformers.AutoTokenizer.from_pretrained(files.name, revision=files.revision, trust_remote_code=False)
    # Given a folder with no tokenizer, transformers makes an empty one, to which all words are the same.
    if 2 * len(tokenizer) < vocabulary_size:
        raise InputError(f"{files.name}: has no tokenizer. Save the model's own into its folder.")
    return tokenizer

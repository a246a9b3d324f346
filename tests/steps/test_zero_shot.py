import json
import shutil
import string

import numpy as np
import pandas as pd
import pytest
import torch
import transformers
from filming import drifting, film
from tiny_encoders import save_model
from toy_task import make_toy

import adverb_mining
from adverb_mining import InputError


def with_tokenizer(folder):
    """A tokenizer of CLIP's kind that spells every word out."""
    letters = list(string.ascii_lowercase + ".")
    tokens = [*letters, *(f"{letter}</w>" for letter in letters), "<|startoftext|>", "<|endoftext|>"]
    transformers.CLIPTokenizer({token: number for number, token in enumerate(tokens)}, []).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    toy = make_toy(tmp_path_factory.mktemp("toy"))
    adverb_mining.export(toy.split, toy.folder / "questions", format="questions")
    toy.questions = pd.read_json(toy.folder / "questions/seen/test.jsonl", lines=True).drop_duplicates("clip_id")
    film(toy.folder / "clips/first.mp4", drifting(0.3, 0, 1, size=(48, 64)), 1, rate=10)
    return toy


def text_vectors(encoder, sentences):
    """One at a time, by transformers' own calls."""
    model = transformers.AutoModel.from_pretrained(encoder)
    tokenizer = transformers.AutoTokenizer.from_pretrained(encoder)
    padding = {}
    if model.config.model_type == "siglip":
        padding = {"padding": "max_length", "max_length": 64, "return_attention_mask": False}
    with torch.inference_mode():
        outputs = [model.get_text_features(**tokenizer(text, return_tensors="pt", **padding)) for text in sentences]
    return torch.cat([output.pooler_output for output in outputs]).numpy()


def store_like(toy, encoder, vectors, folder):
    """A store as `features` makes it with this encoder and both streams, but with these vectors for the test clips."""
    made = adverb_mining.features(toy.folder / "clips", folder, encoder=encoder, workers=1).store
    motion = np.random.default_rng(0).normal(size=(len(vectors), made.streams["motion"]))
    clips = zip(toy.questions["clip_id"], np.hstack([vectors, motion]), strict=False)
    seconds = [(clip_id, {"plain": np.stack([vector, 3 * vector])}) for clip_id, vector in clips]
    return adverb_mining.write_store(folder, seconds, made.streams, made.record).folder


@pytest.mark.parametrize("kind", ["clip", "xclip", "siglip"])
def test_clips_that_are_their_sentences_score_one_and_their_foils_nothing(toy, tmp_path, kind):
    encoder = with_tokenizer(save_model(kind, tmp_path / kind))
    for column, expected in (("sentence", 1), ("foil", 0)):
        store = store_like(toy, encoder, text_vectors(encoder, toy.questions[column]), tmp_path / column)
        result = adverb_mining.evaluate(toy.split, zero_shot=True, features=store)
        assert (result.paired_accuracy, result.antonym_accuracy) == (expected, expected)
        assert result.subject == f"{kind}, zero-shot"


@pytest.fixture(scope="module")
def clip(toy):
    encoder = with_tokenizer(save_model("clip", toy.folder / "clip"))
    return encoder, text_vectors(encoder, toy.questions["sentence"])


def test_clips_that_all_look_the_same_score_a_half(cli, toy, clip, tmp_path):
    encoder, vectors = clip
    store = store_like(toy, encoder, np.ones_like(vectors[:-4]), tmp_path / "store")
    with pytest.raises(InputError, match="no features for 4 of 48 test rows"):
        adverb_mining.evaluate(toy.split, zero_shot=True, features=store)
    result = json.loads(cli("evaluate", toy.split, "--zero-shot", "--features", store, "--skip-missing", "--json"))
    assert (result["paired_accuracy"], result["rows_without_features"]) == (0.5, 4)


def test_imported_features_need_their_encoder_named(toy, clip, tmp_path):
    encoder, vectors = clip
    (tmp_path / "made").mkdir()
    for clip_id, vector in zip(toy.questions["clip_id"], vectors, strict=True):
        np.save(tmp_path / "made" / f"{clip_id}.npy", vector[None])
    store = adverb_mining.import_features(tmp_path / "made", tmp_path / "store").store.folder
    with pytest.raises(InputError, match="does not say which model made it"):
        adverb_mining.evaluate(toy.split, zero_shot=True, features=store)
    assert adverb_mining.evaluate(toy.split, zero_shot=True, features=store, encoder=encoder).paired_accuracy == 1
    wider = with_tokenizer(save_model("siglip", tmp_path / "wider"))
    with pytest.raises(InputError, match="has vectors of 8 values"):
        adverb_mining.evaluate(toy.split, zero_shot=True, features=store, encoder=wider)


def test_only_the_encoder_that_made_the_store_is_used(toy, clip, tmp_path):
    encoder = shutil.copytree(clip[0], tmp_path / "encoder")
    store = store_like(toy, encoder, clip[1], tmp_path / "store")
    moved = encoder.rename(tmp_path / "moved")
    with pytest.raises(InputError, match="no such folder"):
        adverb_mining.evaluate(toy.split, zero_shot=True, features=store)
    assert adverb_mining.evaluate(toy.split, zero_shot=True, features=store, encoder=moved).paired_accuracy == 1

    with_tokenizer(save_model("clip", encoder, seed=1))
    with pytest.raises(InputError, match="has changed"):
        adverb_mining.evaluate(toy.split, zero_shot=True, features=store)
    with pytest.raises(InputError, match="differs"):
        adverb_mining.evaluate(toy.split, zero_shot=True, features=store, encoder=encoder)


@pytest.mark.parametrize(("kind", "width", "message"), [("vit", 16, "has no text side"), ("clip", 8, "no tokenizer")])
def test_an_encoder_that_cannot_read_is_refused(toy, tmp_path, kind, width, message):
    store = store_like(toy, save_model(kind, tmp_path / kind), np.ones((48, width)), tmp_path / "store")
    with pytest.raises(InputError, match=message):
        adverb_mining.evaluate(toy.split, zero_shot=True, features=store)


def test_zero_shot_needs_an_appearance_stream(toy):
    with pytest.raises(InputError, match="needs `features`"):
        adverb_mining.evaluate(toy.split, zero_shot=True)
    with pytest.raises(InputError, match="has no appearance stream"):
        adverb_mining.evaluate(toy.split, zero_shot=True, features=toy.features)
    with pytest.raises(InputError, match="one of"):
        adverb_mining.evaluate(toy.split, zero_shot=True, prior="counts")

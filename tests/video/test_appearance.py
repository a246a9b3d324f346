import shutil

import numpy as np
import pytest
import torch
import transformers
from filming import drifting, film
from tiny_encoders import save_model

import adverb_mining
from adverb_mining.errors import DownloadError, InputError, OutputError
from adverb_mining.video.decoding import read_frames
from adverb_mining.video.encoder_files import find_encoder


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips")
    for name, seconds in {"blink": 0.1, "three": 2.7, "four": 4.4, "long": 17}.items():
        film(folder / f"{name}.mp4", drifting(0.6 / seconds, 0, seconds, size=(48, 64)), seconds, rate=10)
    return folder


def test_a_pretrained_encoder_gives_what_transformers_own_pipeline_does(tmp_path):
    name = "facebook/dinov2-small"
    path = film(tmp_path / "clips" / "a.mp4", drifting(0.5, 0, size=(240, 320), blank=True), rate=5)
    store = adverb_mining.features(path.parent, tmp_path / "store").store
    assert list(store.streams.items()) == [("appearance", 384), ("motion", 136)]
    assert store.record["encoder"]["name"] == name and len(store.record["encoder"]["revision"]) == 40

    middles = [frame.picture(320, 240, "rgb24") for frame in read_frames(path)][2::5]
    processor = transformers.BitImageProcessorPil.from_pretrained(name)
    with torch.inference_mode():
        theirs = transformers.AutoModel.from_pretrained(name)(**processor(middles, return_tensors="pt")).pooler_output
    ours = torch.tensor(store.clip("a")[:, :384])
    assert torch.cosine_similarity(ours, theirs).min() > 0.98
    assert torch.cosine_similarity(ours, theirs).min() > torch.cosine_similarity(ours, theirs.flip(0)).max()


@pytest.mark.parametrize(("kind", "width"), [("vit", 16), ("resnet", 12), ("clip", 8), ("xclip", 8)])
def test_each_kind_of_encoder_gives_every_view(clips, tmp_path, kind, width):
    encoder = save_model(kind, tmp_path / "model", seed=1)
    store = adverb_mining.features(clips, tmp_path / "store", encoder=encoder, views="all", workers=1).store
    assert store.streams["appearance"] == width
    assert store.spans(["blink", "three", "four", "long"])[1].tolist() == [1, 3, 4, 17]
    assert store.spans(["blink", "three", "four", "long"], "fast")[1].tolist() == [1, 2, 2, 9]
    plain = store.vectors("plain")[:, :width]
    weak = store.vectors("weak")[:, :width]
    strong = store.vectors("strong")[:, :width]
    assert 0 < np.abs(weak - plain).mean() < np.abs(strong - plain).mean()
    assert len(np.unique(store.clip("three")[:, :width], axis=0)) == 3


def test_a_classifier_gives_the_same_vectors_each_time_it_is_loaded(clips, tmp_path):
    first = save_model("vit", tmp_path / "first")
    second = shutil.copytree(first, tmp_path / "second")
    first_store = adverb_mining.features(clips, tmp_path / "first-store", streams="appearance", encoder=first).store
    second_store = adverb_mining.features(clips, tmp_path / "second-store", streams="appearance", encoder=second).store
    assert np.array_equal(first_store.vectors(), second_store.vectors())


def test_an_encoder_is_known_by_its_files(clips, tmp_path):
    model = save_model("vit", tmp_path / "model")
    adverb_mining.features(clips, tmp_path / "store", encoder=model)
    assert adverb_mining.features(clips, tmp_path / "store", encoder=model.rename(tmp_path / "moved")).resumed == 4
    before = find_encoder(tmp_path / "moved")
    with pytest.raises(OutputError, match=r"made otherwise \(encoder"):
        adverb_mining.features(clips, tmp_path / "store", encoder=save_model("vit", tmp_path / "moved", seed=1))
    with pytest.raises(InputError, match="a worker has other files"):
        before.folder()


def test_what_cannot_encode_is_refused(clips, tmp_path):
    def refused(error, message, encoder, **options):
        with pytest.raises(error, match=message):
            adverb_mining.features(clips, tmp_path / "store", encoder=encoder, **options)

    refused(InputError, "no such folder", tmp_path / "absent")
    refused(DownloadError, "not a folder, and Hugging Face did not give it", "not/a/valid/name")
    refused(InputError, "has no config.json", clips)
    refused(InputError, "cannot be used as an encoder", save_model("text", tmp_path / "text"))
    model = save_model("vit", tmp_path / "model")
    refused(InputError, "no device 'cuda:99'", model, device="cuda:99")
    shutil.copy(tmp_path / "text" / "model.safetensors", model)
    refused(InputError, "its weights lack", model)
    (model / "model.safetensors").rename(model / "pytorch_model.bin")
    refused(InputError, "pickled ones are not loaded", model)

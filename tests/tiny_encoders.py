"""Untrained encoders of real architectures, small enough to save in each test."""

import json

import torch
import transformers

LAYERS = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
VISION = LAYERS | {"image_size": 32, "patch_size": 16}
TEXT = LAYERS | {"vocab_size": 56, "bos_token_id": 54, "eos_token_id": 55, "pad_token_id": 55}
FRAMES = {"num_frames": 4, "mit_hidden_size": 8, "mit_intermediate_size": 8, "mit_num_attention_heads": 2}
MODELS = {
    "vit": lambda: transformers.ViTForImageClassification(transformers.ViTConfig(**VISION)),
    "resnet": lambda: transformers.ResNetModel(transformers.ResNetConfig(hidden_sizes=[12], depths=[1])),
    "clip": lambda: transformers.CLIPModel(
        transformers.CLIPConfig(text_config=TEXT, vision_config=VISION, projection_dim=8)
    ),
    "xclip": lambda: transformers.XCLIPModel(
        transformers.XCLIPConfig(text_config=TEXT, vision_config=VISION | FRAMES, projection_dim=8)
    ),
    "siglip": lambda: transformers.SiglipModel(transformers.SiglipConfig(text_config=TEXT, vision_config=VISION)),
    "text": lambda: transformers.BertModel(transformers.BertConfig(**LAYERS)),
}


def save_model(kind, folder, seed=0):
    """An untrained model of a real architecture."""
    torch.manual_seed(seed)
    MODELS[kind]().save_pretrained(folder)
    preprocessing = {"size": 32, "do_center_crop": True, "image_mean": [0.5] * 3, "image_std": [0.25] * 3}
    (folder / "preprocessor_config.json").write_text(json.dumps(preprocessing))
    return folder

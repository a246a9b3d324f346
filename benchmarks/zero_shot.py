"""What X-CLIP gets zero-shot on the test clips of the filmed performances, from a store and as a whole model.

python benchmarks/zero_shot.py FOLDER --joints joints.npz

The whole model sees 8 frames of a clip at once, and adjusts each sentence to them. FOLDER may be that of methods.py.
"""

import argparse
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import torch
import transformers
from methods import film_performances, make_splits

import adverb_mining
from adverb_mining.dataset.questions.wording import load_wording
from adverb_mining.dataset.splits.split_folder import read_split
from adverb_mining.video.decoding import read_frames

ENCODER = "microsoft/xclip-base-patch32"
FRAMES = 8
SIDE = 224
WORDING = """[actions]
raise-up-both-hands = "someone raises both hands"
raise-up-left-hand = "someone raises their left hand"
raise-up-right-hand = "someone raises their right hand"
wave-both-hands = "someone waves both hands"
wave-left-hand = "someone waves their left hand"
wave-right-hand = "someone waves their right hand"
walk-turn-left = "someone walks {adverb} and turns left"
walk-turn-right = "someone walks {adverb} and turns right"
"""


def pixels_of(clip: Path, processor: transformers.XCLIPProcessor) -> torch.Tensor:
    """Return evenly spaced frames of a clip, as the model takes them."""
    pictures = [frame.picture(SIDE, SIDE, "rgb24") for frame in read_frames(clip)]
    places = (np.arange(FRAMES) + 0.5) * len(pictures) / FRAMES
    pixels = np.stack([pictures[int(place)] for place in places]) / 255
    pixels = (pixels - processor.image_processor.image_mean) / processor.image_processor.image_std
    return torch.tensor(pixels, dtype=torch.float32).movedim(-1, 1)[None]


@torch.inference_mode()
def whole_model_scores(folder: Path, clips: Path, wording_file: Path) -> pd.DataFrame:
    """Return the model's own logits for each test row of the split in a folder."""
    model = transformers.AutoModel.from_pretrained(ENCODER)
    processor = transformers.AutoProcessor.from_pretrained(ENCODER)
    split = read_split(folder)
    wording = load_wording(wording_file)
    adverbs = sorted(split.antonyms)
    scores = []
    for row in split.parts["test"].to_pylist():
        action = row["clustered_action"]
        sentences = [wording.sentence(action, adverb, split) for adverb in adverbs]
        tokens = processor.tokenizer(sentences, padding=True, return_tensors="pt")
        logits = model(pixel_values=pixels_of(clips / f"{row['clip_id']}.mp4", processor), **tokens).logits_per_video
        scores.append(
            {"clip_id": row["clip_id"], "action": action} | dict(zip(adverbs, logits[0].tolist(), strict=True))
        )
    return pd.DataFrame(scores)


def main() -> None:
    """Print the two results."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--joints", type=Path, required=True, help="the recorded performances")
    given = parser.parse_args()
    folder = given.folder
    split = make_splits(film_performances(given.joints, folder), folder, seed=0)["All labels"]
    clips = folder / "test-clips"
    clips.mkdir(exist_ok=True)
    for clip_id in adverb_mining.load_split(split).test["clip_id"]:
        shutil.copy(folder / "clips" / f"{clip_id}.mp4", clips)
    wording = folder / "wording.toml"
    wording.write_text(WORDING)

    store = folder / "xclip"
    adverb_mining.features(clips, store, streams="appearance", encoder=ENCODER)
    print(adverb_mining.evaluate(split, zero_shot=True, features=store, wording=wording))
    print(adverb_mining.evaluate(split, predictions=whole_model_scores(split, clips, wording)))


if __name__ == "__main__":
    main()

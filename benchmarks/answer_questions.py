"""Have a small video-language model answer exported questions, and write its replies for `evaluate`.

python benchmarks/answer_questions.py QUESTIONS.jsonl CLIPS ANSWERS.jsonl [--rows N]

The model is shown a few evenly spaced frames of each clip, as pictures.
"""

import argparse
from pathlib import Path

import av
import numpy as np
import pandas as pd
from PIL import Image
from transformers import AutoModelForImageTextToText, AutoProcessor

MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"
FRAMES = 4
PROMPT = "These are frames of a video. {}\nA. {}\nB. {}\nReply with the letter of the right option."


def frames_of(clip: Path) -> list[Image.Image]:
    """Return evenly spaced frames of a clip."""
    with av.open(clip) as container:
        frames = list(container.decode(video=0))
    places = (np.arange(FRAMES) + 0.5) * len(frames) / FRAMES
    return [frames[int(place)].to_image() for place in places]


def main() -> None:
    """Write a reply to each question."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("questions", type=Path)
    parser.add_argument("clips", type=Path)
    parser.add_argument("answers", type=Path)
    parser.add_argument("--rows", type=int, help="ask only of the first rows, which are a random sample")
    given = parser.parse_args()
    questions = pd.read_json(given.questions, lines=True, nrows=2 * given.rows if given.rows else None)
    processor = AutoProcessor.from_pretrained(MODEL, do_image_splitting=False)
    model = AutoModelForImageTextToText.from_pretrained(MODEL, dtype="float32")

    replies = []
    for line in questions.itertuples():
        content = [{"type": "image", "image": frame} for frame in frames_of(given.clips / line.clip_file)]
        content.append({"type": "text", "text": PROMPT.format(line.question, *line.options)})
        inputs = processor.apply_chat_template(
            [{"role": "user", "content": content}],
            add_generation_prompt=True,
            tokenize=True,
            return_dict=True,
            return_tensors="pt",
        )
        tokens = model.generate(**inputs, max_new_tokens=16, do_sample=False)
        replies.append(processor.decode(tokens[0, inputs["input_ids"].shape[1] :], skip_special_tokens=True))
    questions[["id"]].assign(answer=replies).to_json(given.answers, orient="records", lines=True)


if __name__ == "__main__":
    main()

"""Put an action and an adverb into English: as a question, as its options, and as a sentence."""

from dataclasses import dataclass
from pathlib import Path

from adverb_mining import resources
from adverb_mining.dataset.questions.wording_file import EVERY_ADVERB, Phrases, pair_name, read_wording_file
from adverb_mining.dataset.splits.split import Split
from adverb_mining.resources import Source
from adverb_mining.vocabulary.inflection import regular_forms

BUNDLED = resources.CLUSTERS / "wording.toml"


@dataclass(frozen=True)
class QuestionWording:
    """The wording of a user's file, and of the bundled one wherever that is silent."""

    path: Path
    files: list[dict[str, Phrases]]

    def option(self, action: str, adverb: str, split: Split) -> str:
        """Return an `adverb` as an answer to the question about an `action` of a `split`."""
        for phrases in self._sections(adverb, split):
            if adverb in phrases.adverbs:
                return phrases.adverbs[adverb]
        return adverb

    def sentence(self, action: str, adverb: str, split: Split) -> str:
        """Return the sentence which says that an `action` of a `split` is done as the `adverb` says."""
        return f"Someone is {regular_forms(action)[-1]} {self.option(action, adverb, split)}."

    def question(self, action: str, adverb: str, split: Split) -> str:
        """Return the question about an `action` of a `split`, which is the same for an `adverb` and its antonym."""
        return f"In the video, someone is {regular_forms(action)[-1]}. How?"

    def _sections(self, adverb: str, split: Split) -> list[Phrases]:
        names = [pair_name(adverb, split.antonyms[adverb]), split.kinds.get(adverb, ""), EVERY_ADVERB]
        return [file[name] for file in self.files for name in names if name in file]


def load_wording(path: Source | None = None) -> QuestionWording:
    """Read the bundled wording, and a user's file at `path` that overrides it."""
    paths = [Path(path).expanduser(), BUNDLED] if path else [BUNDLED]
    return QuestionWording(paths[0], [read_wording_file(file) for file in paths])

"""Put an action and an adverb into English: as a question, as its options, and as a sentence."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from adverb_mining import resources
from adverb_mining.dataset.questions.clauses import inflected, phrasal_clause
from adverb_mining.dataset.questions.wording_file import GENERAL, PLACEHOLDER, Phrases, pair_name, read_wording_file
from adverb_mining.dataset.scoring.labels import NO_KIND
from adverb_mining.dataset.splits.split import Split
from adverb_mining.errors import InputError, first_few
from adverb_mining.resources import Source
from adverb_mining.vocabulary.inflection import form_table
from adverb_mining.vocabulary.names import spaced

BUNDLED = resources.CLUSTERS / "wording.toml"
_GAP = "___"
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class QuestionWording:
    """The wording of a user's file, and of the bundled one wherever that is silent.

    Attributes:
        path: The user's file, or else the bundled one.
        files: The sections of each file, the user's first.
    """

    path: Path
    files: list[dict[str, Phrases]]

    def option(self, action: str, adverb: str, split: Split) -> str:
        """Return an `adverb` as an answer to the question about an `action` of a `split`."""
        name = spaced(adverb)
        for phrases in self._sections(adverb, split):
            option = phrases.options.get((self._listed_name(action), name)) or phrases.adverbs.get(name)
            if option:
                return option
        return adverb.replace("_", " ")

    def sentence(self, action: str, adverb: str, split: Split) -> str:
        """Return the sentence which says that an `action` of a `split` is done as the `adverb` says."""
        clause = self._clause(action, adverb, split, self.option(action, adverb, split))
        return _capitalised(_filled(self._template("sentence", adverb, split), action=clause))

    def question(self, action: str, adverb: str, split: Split) -> str:
        """Return the question about an `action` of a `split`, which is the same for an `adverb` and its antonym."""
        bare = " ".join(self._clause(action, adverb, split, "").split())
        gapped = _capitalised(self._clause(action, adverb, split, _GAP))
        return _capitalised(_filled(self._template("question", adverb, split), action=bare, gapped=gapped))

    def warn_of_names(self, actions: Iterable[str], adverbs: Iterable[str]) -> None:
        """Log which of the `actions` have no clause, and which names in a user's file fit no action or `adverbs`."""
        known = set(map(spaced, adverbs)) | set(_names(self.files[-1]))
        unlisted = []
        for action in sorted(actions):
            name = self._listed_name(action)
            known.add(name)
            if name not in self._clauses and not phrasal_clause(name, self._clauses):
                unlisted.append(f'{action} ("{inflected(name, self._clauses)}")')
        if unlisted:
            shown = first_few(unlisted)
            _log.warning("No wording for %s. Check how they read, and give `wording` to mend them.", shown)
        unused = sorted(set(_names(self.files[0])) - known)
        if unused:
            _log.warning("%s: no row has %s. Check the spelling.", self.path, first_few(unused))

    def _sections(self, adverb: str, split: Split) -> Iterator[Phrases]:
        """The sections that speak of an adverb's pair, the most binding first."""
        antonym = split.antonyms.get(adverb, adverb)
        names = [pair_name(spaced(adverb), spaced(antonym)), kind_of(adverb, split), GENERAL]
        for sections in self.files:
            yield from (sections[name] for name in names if name in sections)

    def _template(self, name: str, adverb: str, split: Split) -> str:
        return next(phrases.templates[name] for phrases in self._sections(adverb, split) if name in phrases.templates)

    def _clause(self, action: str, adverb: str, split: Split, filler: str) -> str:
        """The action's clause for an adverb's pair, with a filler in the adverb's place."""
        name = self._listed_name(action)
        listed = (phrases.actions[name] for phrases in self._sections(adverb, split) if name in phrases.actions)
        clause = next(listed, None) or phrasal_clause(name, self._clauses) or self._template("unlisted", adverb, split)
        clause = clause.removesuffix(".")
        if "{adverb}" not in clause:
            clause += " {adverb}"
        return _filled(clause, verb=inflected(name, self._clauses), adverb=filler)

    def _listed_name(self, action: str) -> str:
        """The name under which the files list an action: "Cutting" is under "cut"."""
        return self._verbs.get(spaced(action), spaced(action))

    @cached_property
    def _clauses(self) -> dict[str, str]:
        clauses: dict[str, str] = {}
        for sections in reversed(self.files):
            clauses |= sections[GENERAL].actions
        return clauses

    @cached_property
    def _verbs(self) -> dict[str, str]:
        return form_table(self._clauses, {})


def load_wording(path: Source | None = None) -> QuestionWording:
    """Read the bundled wording, and a user's file at `path` that overrides it."""
    paths = [BUNDLED]
    if path is not None:
        paths.insert(0, Path(path).expanduser())
    if not paths[0].is_file():
        raise InputError(f"{paths[0]}: not a file. Give `wording` a copy of {BUNDLED}, or of some of its lines.")
    return QuestionWording(paths[0], [read_wording_file(file) for file in paths])


def kind_of(adverb: str, split: Split) -> str:
    """Return the kind of an `adverb` of a `split`, if its antonym has the same. Otherwise it would tell the answer."""
    kind = split.kinds.get(adverb, NO_KIND)
    antonym = split.antonyms.get(adverb, adverb)
    return kind if kind == split.kinds.get(antonym) else NO_KIND


def _names(sections: dict[str, Phrases]) -> Iterator[str]:
    """Every action and adverb that a file names."""
    for name, phrases in sections.items():
        if "/" in name:
            yield from name.split("/")
        yield from phrases.actions
        yield from phrases.adverbs
        yield from (action for action, _ in phrases.options)


def _filled(template: str, **texts: str) -> str:
    return PLACEHOLDER.sub(lambda match: texts[match[1]], template)


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]

"""Fill in the report page. Users' text reaches it only escaped, or as JSON that the script shows as text."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from adverb_mining import __version__
from adverb_mining.corpora import youtube
from adverb_mining.corpora.corpus import Corpus
from adverb_mining.corpora.known import in_order
from adverb_mining.dataset.annotation_files import annotations_name
from adverb_mining.dataset.annotations import Annotations
from adverb_mining.dataset.credit import known_corpus
from adverb_mining.dataset.manifest import DatasetManifest
from adverb_mining.dataset.report.charts import FEW_ROWS, Balance, Charts
from adverb_mining.dataset.scoring.labels import NO_KIND, rows_by_kind
from adverb_mining.dataset.splits.split import LeftOutAdverb
from adverb_mining.defaults import KINDS
from adverb_mining.io.script_hash import script_hash
from adverb_mining.provenance import Provenance
from adverb_mining.schema import PARTS
from adverb_mining.vocabulary.recipe import load_recipe

REPORT = "report.html"
MOST_EXAMPLES = 9000
"""The limit for the whole page."""
_HERE = Path(__file__).parent


class _RareAdverb(NamedTuple):
    """An adverb that a corpus leaves out, as it or its antonym is rare. The antonym is None if it is not on record."""

    adverb: str
    rows: int
    antonym: str | None
    antonym_rows: int | None


@dataclass
class _CorpusSection:
    """What the page shows of one corpus. It has no charts if its annotations are empty or not at hand."""

    name: str
    provenance: Provenance
    source: Corpus | None
    rare_adverbs: list[_RareAdverb]
    rows_by_kind: dict[str, int] = field(default_factory=dict)
    grid: dict[str, Any] | None = None
    tail: dict[str, Any] | None = None
    balance: list[Balance] | None = None
    examples: list[list[Any]] | None = None
    pair_rows: list[int] | None = None

    def script_data(self) -> dict[str, Any]:
        """Return the parts that report.js draws. The template draws the others."""
        summary = self.provenance.summary
        return {
            "grid": self.grid,
            "examples": self.examples,
            "rows": summary.rows if summary else 0,
            "pairRows": self.pair_rows,
            "file": annotations_name(self.name),
        }


def write_report(manifest: DatasetManifest, annotations: Mapping[str, Annotations], path: Path) -> None:
    """Write the report page of a dataset.

    Args:
        manifest: The corpora and splits to report on.
        annotations: The rows of each corpus. A corpus that is missing here gets no charts.
        path: Where the page goes.
    """
    sections = _sections(manifest, annotations)
    script = (_HERE / "report.js").read_text(encoding="utf-8")
    script_data = {
        "corpora": [section.script_data() for section in sections],
        "verbs": load_recipe().vocabulary.forms,
        "address": _address_template(),
    }
    page = _template().render(
        corpora=sections,
        splits=manifest.splits,
        skipped=manifest.skipped_splits,
        parts=PARTS,
        kinds=[*KINDS, NO_KIND],
        how_checked=manifest.how_checked(),
        is_verified=manifest.is_verified,
        few_rows=FEW_ROWS,
        version=__version__,
        data=script_data,
        style=(_HERE / "report.css").read_text(encoding="utf-8"),
        script=script,
        script_hash=script_hash(script),
    )
    path.write_text(page, encoding="utf-8", newline="\n")


def _sections(manifest: DatasetManifest, annotations: Mapping[str, Annotations]) -> list[_CorpusSection]:
    example_counts = _share_examples(annotations)
    sections = []
    for name in sorted(manifest.corpora, key=in_order):
        provenance = manifest.corpora[name]
        rare_adverbs = _rare_adverbs(provenance, annotations.get(name))
        rows = annotations[name].rows if name in annotations else None
        section = _CorpusSection(name, provenance, known_corpus(name, provenance, rows), rare_adverbs)
        if rows:
            charts = Charts(annotations[name])
            section.rows_by_kind = rows_by_kind(rows, annotations[name].kinds)
            section.grid = charts.grid()
            section.tail = charts.tail()
            section.balance = charts.balance()
            section.examples = charts.examples(example_counts[name])
            section.pair_rows = charts.pair_rows(example_counts[name])
        sections.append(section)
    return sections


def _rare_adverbs(provenance: Provenance, corpus: Annotations | None) -> list[_RareAdverb]:
    """The adverbs that lost rows to the antonym filter, commonest first."""
    counts = provenance.adverbs_left_out
    # A dataset of the first release kept nothing of these adverbs but their counts.
    antonyms = corpus.set_aside.antonyms if corpus and corpus.set_aside else load_recipe().vocabulary.antonyms
    rare_adverbs = []
    for adverb in sorted(counts, key=lambda adverb: (-counts[adverb], adverb)):
        if not counts[adverb]:
            break
        antonym = antonyms.get(adverb)
        if antonym in counts and antonym != adverb:
            rare_adverbs.append(_RareAdverb(adverb, counts[adverb], antonym, counts[antonym]))
        else:
            rare_adverbs.append(_RareAdverb(adverb, counts[adverb], None, None))
    return rare_adverbs


def _by_reason(adverbs: Mapping[str, LeftOutAdverb]) -> dict[str, dict[str, LeftOutAdverb]]:
    """A split's left-out adverbs under each reason, commonest first."""
    by_reason: dict[str, dict[str, LeftOutAdverb]] = {}
    for adverb in sorted(adverbs, key=lambda adverb: (-adverbs[adverb].rows, adverb)):
        by_reason.setdefault(adverbs[adverb].reason, {})[adverb] = adverbs[adverb]
    return by_reason


def _share_examples(annotations: Mapping[str, Annotations]) -> dict[str, int]:
    """Share the page's examples equally among the corpora, and pass on what a small corpus does not need."""
    sizes = {name: corpus.rows.num_rows for name, corpus in annotations.items()}
    counts: dict[str, int] = {}
    examples_left = MOST_EXAMPLES
    for name in sorted(sizes, key=lambda name: (sizes[name], name)):
        corpora_left = len(sizes) - len(counts)
        counts[name] = min(sizes[name], examples_left // corpora_left)
        examples_left -= counts[name]
    return counts


def _address_template() -> str:
    """The address of a clip, with {video} and {second} to fill in. Whole addresses would add a third to the page."""
    placeholder = 999_999
    return youtube.watch_address("{video}", placeholder).replace(str(placeholder), "{second}")


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_HERE), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"n": "{:,}".format, "log": math.log, "figure": "{:.3f}".format, "by_reason": _by_reason}
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return environment.get_template("report.html.jinja")

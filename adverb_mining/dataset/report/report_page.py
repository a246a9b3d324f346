"""Fill in the report page. Users' text reaches it only escaped, or as JSON that the script shows as text."""

import base64
import hashlib
import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from adverb_mining import __version__
from adverb_mining.corpora import youtube
from adverb_mining.corpora.corpus import Corpus
from adverb_mining.corpora.known import CORPORA, in_order
from adverb_mining.dataset.annotations import Annotations
from adverb_mining.dataset.manifest import DatasetManifest
from adverb_mining.dataset.report.charts import FEW_ROWS, Balance, Charts
from adverb_mining.provenance import Provenance
from adverb_mining.schema import PARTS
from adverb_mining.vocabulary.recipe import load_recipe

REPORT = "report.html"
MOST_EXAMPLES = 9000
"""The limit for the whole page."""
_HERE = Path(__file__).parent


@dataclass
class _CorpusSection:
    """What the page shows of one corpus. It has no charts if its annotations are empty or not at hand."""

    name: str
    provenance: Provenance
    source: Corpus | None
    grid: dict[str, Any] | None = None
    tail: dict[str, Any] | None = None
    balance: list[Balance] | None = None
    examples: list[list[Any]] | None = None

    def script_data(self) -> dict[str, Any]:
        """Return the parts that report.js draws. The template draws the others."""
        summary = self.provenance.summary
        return {
            "grid": self.grid,
            "examples": self.examples,
            "rows": summary.rows if summary else 0,
            "linked": not self.provenance.sample,  # the sample's video ids are made up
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
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    script_data = {
        "corpora": [section.script_data() for section in sections],
        "verbs": load_recipe().vocabulary.forms,
        "youtube": {"id": f"^{youtube.ID}$", "address": _address_template()},
    }
    page = _template().render(
        corpora=sections,
        splits=manifest.splits,
        skipped=manifest.skipped_splits,
        parts=PARTS,
        few_rows=FEW_ROWS,
        version=__version__,
        data=script_data,
        style=(_HERE / "report.css").read_text(encoding="utf-8"),
        script=script,
        script_hash=script_hash,
    )
    path.write_text(page, encoding="utf-8", newline="\n")


def _sections(manifest: DatasetManifest, annotations: Mapping[str, Annotations]) -> list[_CorpusSection]:
    example_counts = _share_examples(annotations)
    sections = []
    for name in sorted(manifest.corpora, key=in_order):
        section = _CorpusSection(name, manifest.corpora[name], CORPORA.get(name))
        if name in annotations and annotations[name].rows.num_rows:
            charts = Charts(annotations[name])
            section.grid = charts.grid()
            section.tail = charts.tail()
            section.balance = charts.balance()
            section.examples = charts.examples(example_counts[name])
        sections.append(section)
    return sections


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
    environment.filters |= {"n": "{:,}".format, "log": math.log}
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return environment.get_template("report.html.jinja")

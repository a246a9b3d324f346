"""Fill in the page. Users' text reaches it only escaped, or as JSON that the script shows as text."""

import base64
import hashlib
import math
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from adverb_mining import __version__
from adverb_mining.corpora.known import CORPORA, in_order
from adverb_mining.dataset.annotations import Annotations
from adverb_mining.dataset.report.charts import FEW_ROWS, Charts
from adverb_mining.schema import PARTS
from adverb_mining.vocabulary.recipe import load_recipe

REPORT = "report.html"
MOST_EXAMPLES = 9000
"""For the whole page."""
_HERE = Path(__file__).parent


def write_report(manifest: Mapping[str, Any], annotations: Mapping[str, Annotations], path: Path) -> None:
    """Report on every corpus and split of the manifest. A corpus that `annotations` lacks gets no charts."""
    shares = _shares({name: len(one.rows) for name, one in annotations.items()})
    corpora = [
        _corpus(name, manifest["corpora"][name], annotations.get(name), shares.get(name, 0))
        for name in sorted(manifest["corpora"], key=in_order)
    ]
    script = (_HERE / "report.js").read_text(encoding="utf-8")
    page = _template().render(
        corpora=corpora,
        splits=manifest["splits"],
        skipped=manifest["skipped_splits"],
        parts=PARTS,
        few_rows=FEW_ROWS,
        version=__version__,
        data={
            "corpora": [{key: one.get(key) for key in ("grid", "examples", "rows", "linked")} for one in corpora],
            "verbs": load_recipe().vocabulary.forms,
        },
        style=(_HERE / "report.css").read_text(encoding="utf-8"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    path.write_text(page, encoding="utf-8", newline="\n")


def _shares(rows: Mapping[str, int]) -> dict[str, int]:
    """Share the examples equally, and pass on what a small corpus does not need."""
    shares: dict[str, int] = {}
    for name in sorted(rows, key=lambda name: (rows[name], name)):
        shares[name] = min(rows[name], (MOST_EXAMPLES - sum(shares.values())) // (len(rows) - len(shares)))
    return shares


def _corpus(name: str, account: Mapping[str, Any], annotations: Annotations | None, examples: int) -> dict[str, Any]:
    corpus = {
        "name": name,
        "account": account,
        "source": CORPORA.get(name),
        "rows": account["summary"]["rows"],
        "linked": not account.get("sample"),  # the sample's ids are made up
    }
    if annotations is None or not len(annotations.rows):
        return corpus
    figures = Charts(annotations)
    charts = {"grid": figures.grid(), "tail": figures.tail(), "balance": figures.balance()}
    return corpus | charts | {"examples": figures.examples(examples)}


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_HERE), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"n": "{:,}".format, "log": math.log}
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return environment.get_template("report.html.jinja")

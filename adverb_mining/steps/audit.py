"""Audit annotations: sample, review in a browser or a spreadsheet, report.

Each function imports what only it needs, so that none waits for another's libraries.
"""

from __future__ import annotations

import threading
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Self
from urllib.parse import urlencode

import pyarrow as pa

from adverb_mining.audit.answers import Answers, read_answers, record, reviewer_name
from adverb_mining.audit.audit_folder import KIND, Audit, read_audit, write_audit
from adverb_mining.errors import InputError
from adverb_mining.io.output_folder import check_writable
from adverb_mining.resources import Source

if TYPE_CHECKING:
    from adverb_mining.audit.report import AuditReport
    from adverb_mining.audit.server import ReviewServer


@dataclass(frozen=True)
class Sampled:
    folder: Path
    rows: int
    population: int
    corpora: list[str]
    margin: float
    """Half the width of the 95% interval, if the precision is as expected and every row is judged."""


@dataclass(frozen=True)
class Review:
    """A running review page. Use it in a `with` block, or `close` it."""

    url: str
    rows: int
    local_videos: int
    youtube_videos: int
    _server: ReviewServer = field(repr=False)
    _thread: threading.Thread = field(repr=False)

    def wait(self) -> None:
        """Block until the page is closed from another thread, or until Ctrl-C."""
        while self._thread.is_alive():
            self._thread.join(0.5)  # on Windows, Ctrl-C cannot end a wait that has no limit

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


@dataclass(frozen=True)
class Sheet:
    path: Path
    rows: int


@dataclass(frozen=True)
class Imported:
    reviewer: str
    added: int
    changed: int
    unchanged: int
    unanswered: int
    """The rows of the sample that this reviewer has still to answer."""


def audit_sample(
    annotations: Source | Sequence[Source],
    out: Source,
    *,
    count: int | None = None,
    margin: float | None = None,
    expected_precision: float = 0.5,
    stratify: bool = False,
    allocation: str | None = None,
    corpus: str | None = None,
    seed: int = 0,
) -> Sampled:
    """Draw rows to audit into the folder `out`: `count` of them (200), or as many as `margin` needs.

    With `stratify`, each adverb gets its share, by `allocation`: "equal" (the default), "square-root" or
    "proportional". Drawing more rows into the same folder, with the same design and seed, keeps its answers.
    """
    from adverb_mining.audit.sampling import Design, Population
    from adverb_mining.dataset.annotation_files import read_annotations

    design = Design(count, margin, expected_precision, stratify, allocation, seed)
    folder = Path(out).expanduser()
    check_writable(folder, KIND)
    sources = [annotations] if isinstance(annotations, str | PathLike) else annotations
    found = read_annotations([Path(source).expanduser() for source in sources])
    corpora = [one for one in found if corpus in (None, one.corpus)]
    if found and not corpora:
        raise InputError(f"No corpus is named {corpus!r}. Choose from {', '.join(one.corpus for one in found)}.")
    if not any(len(one.rows) for one in corpora):
        raise InputError(f"{', '.join(map(str, sources))}: no rows to sample. Give annotations that have some.")
    population = Population(pa.concat_tables(one.rows for one in corpora))
    rows, expected_margin = population.draw(design)
    antonyms = {one.corpus: one.antonyms for one in corpora}
    pairs = zip(rows["corpus"].to_pylist(), rows["clustered_adverb"].to_pylist(), strict=True)
    rows = rows.append_column("antonym", pa.array([antonyms[name].get(adverb) for name, adverb in pairs], pa.string()))
    audit = Audit(folder, rows, population.sizes(), stratify)
    write_audit(audit, asdict(design))
    return Sampled(folder, len(rows), audit.population_rows, list(audit.population), expected_margin)


def audit_review(audit: Source, *, reviewer: str | None = None, clips: Source | None = None, port: int = 0) -> Review:
    """Start the review page in the background, on `port` of the loopback address or on any free one.

    Without `reviewer` the page asks for a name. Videos play from the folder `clips`, and else from YouTube.
    """
    from adverb_mining.audit.review import Desk
    from adverb_mining.audit.server import ReviewServer

    desk = Desk(read_audit(audit), Path(clips).expanduser() if clips else None)
    query = ""
    if reviewer is not None:
        read_answers(desk.audit.folder, reviewer)  # a damaged log is better reported here than in the page
        query = f"?{urlencode({'reviewer': reviewer_name(reviewer)})}"
    try:
        server = ReviewServer(desk, port)
    except (OSError, OverflowError) as error:
        raise InputError(f"Cannot listen on port {port} ({error}). Give another --port, or none.") from None
    thread = threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True)
    thread.start()
    url = f"http://localhost:{server.server_address[1]}/{query}"
    return Review(url, len(desk.audit.rows), *desk.count_videos(), server, thread)


def audit_export(audit: Source, out: Source, *, reviewer: str | None = None) -> Sheet:
    """Write the sample as a CSV with an `answer` column: empty, or holding what `reviewer` has answered so far."""
    from adverb_mining.audit.sheet import write_sheet

    sample, path = read_audit(audit), _csv_path(out)
    write_sheet(sample, {} if reviewer is None else read_answers(sample.folder, reviewer), path)
    return Sheet(path, len(sample.rows))


def audit_import(audit: Source, sheet: Source, *, reviewer: str, replace: bool = False) -> Imported:
    """Record a filled-in sheet as `reviewer`'s answers: all of it, or none if a row is faulty.

    An empty cell changes nothing, and only with `replace` does a cell change an earlier answer.
    """
    from adverb_mining.audit.sheet import read_sheet, refuse_changes

    sample, path, name = read_audit(audit), Path(sheet).expanduser(), reviewer_name(reviewer)
    items = set(sample.items)
    if not (filled := read_sheet(path, items)):
        raise InputError(f"{path}: the answer column is empty. Fill it in, and save the sheet as CSV.")
    before: Answers = {}

    def decide(earlier: Answers) -> Answers:
        before.update(earlier)
        if not replace:
            refuse_changes(path, name, earlier, filled)
        return {item: answer for item, answer in filled.items() if earlier.get(item) != answer}

    changes = record(sample.folder, name, decide)
    added = len(changes.keys() - before)
    return Imported(name, added, len(changes) - added, len(filled) - len(changes), len(items - {*before, *filled}))


def audit_report(audit: Source, *, out: Source | None = None) -> AuditReport:
    """Estimate precision with 95% intervals, and the reviewers' agreement. `out` is a CSV for each row's verdict."""
    from adverb_mining.audit.report import make_report, write_rows

    report = make_report(read_audit(audit))
    if out is not None:
        write_rows(report, _csv_path(out))
    return report


def _csv_path(out: Source) -> Path:
    path = Path(out).expanduser()
    if path.suffix.lower() != ".csv":
        raise InputError(f"{path}: this command writes CSV. Give --out a name that ends in .csv.")
    return path

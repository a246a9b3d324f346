"""Time the report page, `download published`, `check` and `compare`.

python benchmarks/inspection.py RELEASE CAPTIONS...

RELEASE is a copy of hazeld/PseudoAdverbs, and CAPTIONS are the sources of a build to compare with it.
"""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa

import adverb_mining
from adverb_mining.dataset.annotation_files import read_annotations, write_annotations
from adverb_mining.dataset.annotations import Annotations
from adverb_mining.dataset.report.report_page import write_report


def timed(name, work):
    wall, cpu = time.perf_counter(), time.process_time()
    result = work()
    print(f"{name:48}{time.perf_counter() - wall:7.2f} s ({time.process_time() - cpu:.2f} s of CPU in this process)")
    return result


def report(name, manifest, corpora, path):
    timed(name, lambda: write_report(manifest, {one.corpus: one for one in corpora}, path))
    print(f"{'':48}{path.stat().st_size / 1e6:7.2f} MB")


def enlarged(corpus, count, first):
    """The corpus's rows drawn again and again, each as a clip of its own, numbered from `first`."""
    numbers = np.arange(count) + first
    rows = corpus.rows.take(numbers % len(corpus.rows))
    for name in ("row_id", "clip_id"):
        rows = rows.set_column(rows.schema.get_field_index(name), name, pa.array(numbers).cast(pa.string()))
    return Annotations(corpus.corpus, rows, corpus.antonyms)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", type=Path)
    parser.add_argument("captions", type=Path, nargs="+")
    parser.add_argument("--rows", type=int, default=1_000_000)
    options = parser.parse_args()
    with TemporaryDirectory() as name:
        scratch = Path(name)
        built = timed("build", lambda: adverb_mining.build(options.captions, scratch / "built"))
        corpora = read_annotations([built.folder])
        report(f"report, {sum(len(one.rows) for one in corpora):,} rows", built.manifest, corpora, scratch / "a.html")
        release = timed(
            "download published, local copy", lambda: adverb_mining.download_published(options.release, scratch / "p")
        ).folder
        timed("check, one split", lambda: adverb_mining.check(release / "splits/vatex-unseen-composition"))
        timed("check, all published splits", lambda: adverb_mining.check(release))
        compared = timed(
            "compare, build and release",
            lambda: adverb_mining.compare(built.folder, release, captions=options.captions),
        )
        print(f"{'':48}{len(compared.differences):7,} differing rows")

        (vatex,) = read_annotations([release / "annotations/vatex.parquet"])
        for side, first in (("a", 0), ("b", options.rows // 10)):
            large = enlarged(vatex, options.rows, first)
            write_annotations(large, scratch / f"{side}.parquet")
        manifest = {"corpora": {"vatex": {"summary": large.summary().as_dict()}}, "splits": {}, "skipped_splits": {}}
        report(f"report, {options.rows:,} rows", manifest, [large], scratch / "b.html")
        timed(
            f"compare, two tables of {options.rows:,} rows",
            lambda: adverb_mining.compare(scratch / "a.parquet", scratch / "b.parquet"),
        )


if __name__ == "__main__":
    main()

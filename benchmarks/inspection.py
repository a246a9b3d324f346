"""Time the report page, `download published`, `check` and `compare`.

python benchmarks/inspection.py RELEASE CAPTIONS...

RELEASE is a copy of hazeld/PseudoAdverbs, and CAPTIONS are the sources of a build to compare with it.
"""

import argparse
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa

import adverb_mining
from adverb_mining.dataset.annotation_files import read_annotations, write_annotations
from adverb_mining.dataset.annotations import Annotations
from adverb_mining.dataset.dataset_folder import read_dataset_manifest
from adverb_mining.dataset.manifest import DatasetManifest
from adverb_mining.dataset.report.report_page import write_report
from adverb_mining.provenance import Provenance
from adverb_mining.schema import with_columns


@contextmanager
def timed(name):
    """Print how long the block took."""
    wall_start = time.perf_counter()
    cpu_start = time.process_time()
    yield
    wall = time.perf_counter() - wall_start
    cpu = time.process_time() - cpu_start
    print(f"{name:48}{wall:7.2f} s ({cpu:.2f} s of CPU in this process)")


def time_report(manifest, corpora, path):
    """Print the time and the size of a report on these corpora."""
    rows = sum(len(corpus.rows) for corpus in corpora)
    with timed(f"report, {rows:,} rows"):
        write_report(manifest, {corpus.corpus: corpus for corpus in corpora}, path)
    print(f"{'':48}{path.stat().st_size / 1e6:7.2f} MB")


def enlarged(corpus, count, first):
    """The corpus's rows drawn again and again, each as a clip of its own, numbered from `first`."""
    numbers = np.arange(count) + first
    ids = pa.array(numbers).cast(pa.string())
    rows = corpus.rows.take(numbers % len(corpus.rows))
    return Annotations(corpus.corpus, with_columns(rows, row_id=ids, clip_id=ids), corpus.antonyms)


def time_real_data(source, captions, scratch):
    """Time the commands on a build and on the release, and return the converted release's folder."""
    with timed("build"):
        built = adverb_mining.build(captions, scratch / "built").folder
    time_report(read_dataset_manifest(built), read_annotations([built]), scratch / "built.html")
    with timed("download published, local copy"):
        release = adverb_mining.download_published(source, scratch / "published").folder
    with timed("check, one split"):
        adverb_mining.check(release / "splits/vatex-unseen-composition")
    with timed("check, all published splits"):
        adverb_mining.check(release)
    with timed("compare, build and release"):
        compared = adverb_mining.compare(built, release, captions=captions)
    print(f"{'':48}{len(compared.differences):7,} differing rows")
    return release


def time_large_tables(release, rows, scratch):
    """Time the report and `compare` on two tables of this many rows, which share nine in ten."""
    (vatex,) = read_annotations([release / "annotations/vatex.parquet"])
    write_annotations(enlarged(vatex, rows, first=0), scratch / "a.parquet")
    large = enlarged(vatex, rows, first=rows // 10)
    write_annotations(large, scratch / "b.parquet")
    manifest = DatasetManifest(corpora={"vatex": Provenance(summary=large.summary())})
    time_report(manifest, [large], scratch / "large.html")
    with timed(f"compare, two tables of {rows:,} rows"):
        adverb_mining.compare(scratch / "a.parquet", scratch / "b.parquet")


def main():
    """Run the benchmark."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", type=Path)
    parser.add_argument("captions", nargs="+")
    parser.add_argument("--rows", type=int, default=1_000_000)
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        release = time_real_data(options.release, options.captions, Path(scratch))
        time_large_tables(release, options.rows, Path(scratch))


if __name__ == "__main__":
    main()

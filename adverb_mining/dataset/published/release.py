"""Get the files of Doughty and Snoek's release, from the web or from a local copy, and verify their checksums."""

import hashlib
from pathlib import Path

from adverb_mining.errors import InputError
from adverb_mining.io.downloads import Mirror, Remote, cache_folder, fetch
from adverb_mining.io.user_file import File, unpack
from adverb_mining.progress import Progress
from adverb_mining.provenance import Origin

REPOSITORY = "hazeld/PseudoAdverbs"
COMMIT = "f96212ccb79a1f0d543119afb0a7d1dd81df1fa0"
ORIGIN = Origin(repository=REPOSITORY, commit=COMMIT, citation="Doughty and Snoek, CVPR 2022")
ADDRESS = f"https://raw.githubusercontent.com/{REPOSITORY}/{COMMIT}"
CHECKSUMS = Path(__file__).with_name("published.sha256")

Release = dict[str, File]
"""Each file, by its path in the repository."""


def download_release(progress: Progress) -> Release:
    """Bring the files into the cache, and tell `progress` of each. Many are copies, which are fetched once."""
    checksums = _read_checksums()
    distinct_files = len(set(checksums.values()))
    cached: dict[str, File] = {}
    release = {}
    for path, digest in checksums.items():
        if digest not in cached:
            remote = Remote(path.replace("/", "--"), "sha256", digest, (Mirror(f"{ADDRESS}/{path}"),))
            (downloaded,) = fetch([remote], cache_folder() / "published")
            cached[digest] = File(downloaded)
            progress("Downloading the release", len(cached), distinct_files)
        release[path] = cached[digest]
    return release


def copy_release(source: Path, scratch: Path) -> Release:
    """Find the files in `source`, which is a clone, a folder or a zip, and put a verified copy of each in `scratch`."""
    if not source.exists():
        raise InputError(f"{source}: no such file or folder. Give a copy of {REPOSITORY}, or nothing to download it.")
    zipped = _zipped_files(source)
    release = {}
    for path, digest in _read_checksums().items():
        file = File(source / path) if (source / path).is_file() else zipped.get(path)
        if file is None:
            raise InputError(f"{source}: has no {path}. Give a whole copy of {REPOSITORY}, or nothing to download it.")
        content = file.read().replace(b"\r\n", b"\n")  # git on Windows changes the line ends
        if hashlib.sha256(content).hexdigest() != digest:
            raise InputError(
                f"{file}: is not the published file, by its checksum. Restore it. "
                "The commands check, compare and split read changed files as they are."
            )
        copy = scratch / f"{digest}.csv"
        copy.write_bytes(content)
        release[path] = File(copy)
    return release


def _read_checksums() -> dict[str, str]:
    """The SHA-256 of each file, by its path in the repository."""
    checksums = {}
    for line in CHECKSUMS.read_text(encoding="utf-8").splitlines():
        digest, path = line.split()
        checksums[path] = digest
    return checksums


def _zipped_files(source: Path) -> dict[str, File]:
    """The files in a zip, or in the datasets.zip and splits.zip of a folder, by their paths in the repository."""
    archives = [source] if source.is_file() else [source / "datasets.zip", source / "splits.zip"]
    files = {}
    for archive in archives:
        if not archive.is_file():
            continue
        for file in unpack(archive):
            if file.member:
                path = file.member.filename
                _, _, inner_path = path.partition("/")  # GitHub's zip puts everything in one more folder
                files[path] = file
                files[inner_path] = file
    return files

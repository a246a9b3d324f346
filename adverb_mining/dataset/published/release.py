"""The files of Doughty and Snoek's release, hazeld/PseudoAdverbs: from the web or a local copy, checksums held."""

import hashlib
from pathlib import Path

from adverb_mining.errors import InputError
from adverb_mining.io.downloads import Mirror, Remote, cache_folder, fetch
from adverb_mining.io.user_file import File, unpack
from adverb_mining.progress import Progress

REPOSITORY = "hazeld/PseudoAdverbs"
COMMIT = "f96212ccb79a1f0d543119afb0a7d1dd81df1fa0"
ADDRESS = f"https://raw.githubusercontent.com/{REPOSITORY}/{COMMIT}"
CHECKSUMS = Path(__file__).with_name("published.sha256")

Release = dict[str, File]
"""Each file, by its path in the repository."""


def _checksums() -> dict[str, str]:
    return {path: digest for digest, path in map(str.split, CHECKSUMS.read_text(encoding="utf-8").splitlines())}


def download_release(progress: Progress) -> Release:
    """Bring the files into the cache. Many are copies of one another, and those are fetched once."""
    checksums, cached = _checksums(), dict[str, File]()
    for path, digest in checksums.items():
        if digest not in cached:
            remote = Remote(path.replace("/", "--"), "sha256", digest, (Mirror(f"{ADDRESS}/{path}"),))
            cached[digest] = File(fetch([remote], cache_folder() / "published")[0])
            progress("Downloading the release", len(cached), len(set(checksums.values())))
    return {path: cached[digest] for path, digest in checksums.items()}


def copy_release(source: Path, scratch: Path) -> Release:
    """Find the files in a clone, a folder or a zip, and keep a verified copy of each in `scratch`."""
    if not source.exists():
        raise InputError(f"{source}: no such file or folder. Give a copy of {REPOSITORY}, or nothing to download it.")
    release = {}
    members = _zipped(source)
    for path, digest in _checksums().items():
        file = File(source / path) if (source / path).is_file() else members.get(path)
        if file is None:
            raise InputError(f"{source}: has no {path}. Give a whole copy of {REPOSITORY}, or nothing to download it.")
        content = file.read().replace(b"\r\n", b"\n")  # git on Windows changes the line ends
        if hashlib.sha256(content).hexdigest() != digest:
            raise InputError(
                f"{file}: is not the published file, by its checksum. Restore it. "
                "`check`, `compare` and `split` read changed files as they are."
            )
        release[path] = File(scratch / f"{digest}.csv")
        release[path].path.write_bytes(content)
    return release


def _zipped(source: Path) -> dict[str, File]:
    archives = [source] if source.is_file() else [source / f"{name}.zip" for name in ("datasets", "splits")]
    members: dict[str, File] = {}
    for file in (file for archive in archives if archive.is_file() for file in unpack(archive)):
        if file.member:  # GitHub's zip puts everything in one more folder
            members |= dict.fromkeys((file.member.filename, file.member.filename.partition("/")[2]), file)
    return members

import csv
import hashlib
import json
import shutil
import zipfile

import pandas as pd
import pyarrow.parquet as pq
import pytest
from loopback import send, serve

import adverb_mining
from adverb_mining import DownloadError, InputError, OutputError
from adverb_mining.dataset.dataset_folder import read_dataset_manifest
from adverb_mining.dataset.published import release
from adverb_mining.schema import ANNOTATIONS

HEADER = ",clip_id,youtube_id,start_time,end_time,action,adverb,caption,clustered_action,clustered_adverb"
ROWS = [
    '0,-a_000001_000011,-a,1.0,11.0,walk,slowly,"A man walks\nslowly.",walk,slowly',
    "1,007_000001_000011,007,1.0,11.0,walk,fast,A man walks fast.,walk,quickly",
    "2,007_000001_000011,007,1.0,11.0,stroll,fast,A man strolls fast.,walk,quickly",
    "3,1e5_000001_000011,1e5,1.0,11.0,walk,slowly,A cat walks slowly.,walk,slowly",
]
ANTONYMS = "adverb,antonym\nslowly,quickly\nquickly,slowly\n"
SPLIT = "splits/with_unlabelled/seen_compositions/vatex_adverbs_5"


def part(division, *rows):
    return "\n".join([f"{HEADER},split", *(f"{row},{division}" for row in rows), ""])


FILES = {
    "datasets/VATEX_Adverbs/annotations.csv": "\n".join([HEADER, *ROWS, ""]),
    "datasets/VATEX_Adverbs/adverbs.csv": ANTONYMS,
    f"{SPLIT}/antonyms.csv": ANTONYMS,
    f"{SPLIT}/train.csv": part("train", *ROWS[:2]),
    f"{SPLIT}/unlabelled.csv": part("train", ROWS[2]),
    f"{SPLIT}/test.csv": part("test", ROWS[3]),
}


@pytest.fixture
def clone(tmp_path, monkeypatch):
    """A model-written release of four rows, which stands in for the real one."""
    lines = []
    for name, text in FILES.items():
        (tmp_path / "clone" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "clone" / name).write_bytes(text.encode())
        lines.append(f"{hashlib.sha256(text.encode()).hexdigest()}  {name}")
    (tmp_path / "sums").write_text("\n".join(lines))
    monkeypatch.setattr(release, "CHECKSUMS", tmp_path / "sums")
    return tmp_path / "clone"


def test_downloads_each_distinct_file_once_and_then_uses_the_cache(clone, tmp_path, monkeypatch, cli):
    asked = []

    def respond(request):
        asked.append(request.path)
        send(request, FILES[request.path[1:]].encode())

    with serve(respond) as address:
        monkeypatch.setattr(release, "ADDRESS", address)
        for out in ("first", "second"):
            assert "vatex-seen-5pct" in cli("download", "published", "--out", tmp_path / out)
    assert len(asked) == len(FILES) - 1
    assert (tmp_path / "first/manifest.json").read_text() == (tmp_path / "second/manifest.json").read_text()


def test_a_wrong_download_writes_nothing(clone, tmp_path, monkeypatch):
    with serve(lambda request: send(request, b"something else")) as address:
        monkeypatch.setattr(release, "ADDRESS", address)
        with pytest.raises(DownloadError, match="wrong checksum"):
            adverb_mining.download_published(out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_ids_stay_text_and_a_repeated_label_joins_to_its_own_row(clone, tmp_path):
    folder = adverb_mining.download_published(clone, tmp_path / "out").folder
    rows = pq.read_table(folder / "annotations/vatex.parquet").to_pydict()
    assert rows["youtube_id"] == ["-a", "007", "007", "1e5"]
    assert rows["division"] == ["train", "train", "train", "test"]
    assert rows["caption"][0] == "A man walks\nslowly."
    unlabelled = pq.read_table(folder / "splits/vatex-seen-5pct/unlabelled.parquet")
    assert unlabelled["row_id"].to_pylist() == [rows["row_id"][2]] != [rows["row_id"][1]]


def test_the_manifest_opens_whole(clone, tmp_path):
    dataset = adverb_mining.download_published(clone, tmp_path / "out")
    manifest = read_dataset_manifest(dataset.folder)
    assert manifest.as_dict() == dataset.manifest
    assert manifest.published.commit == release.COMMIT
    assert LABELS_KEPT in [verdict.promise for verdict in manifest.splits["vatex-seen-5pct"].promises_broken]


def test_a_windows_clone_and_a_github_zip_give_the_same_files(clone, tmp_path):
    plain = adverb_mining.download_published(clone, tmp_path / "plain").manifest
    with zipfile.ZipFile(tmp_path / "main.zip", "w") as archive:
        for name, text in FILES.items():
            archive.writestr(f"PseudoAdverbs-main/{name}", text)
            (clone / name).write_bytes(text.replace("\n", "\r\n").encode())
    for source in (clone, tmp_path / "main.zip"):
        assert adverb_mining.download_published(source, tmp_path / "out").manifest == plain


def test_a_changed_or_partial_copy_is_refused(clone, tmp_path):
    (clone / SPLIT / "test.csv").write_text(part("test", ROWS[0]))
    with pytest.raises(InputError, match=r"test\.csv: is not the published file"):
        adverb_mining.download_published(clone, tmp_path / "out")
    (clone / SPLIT / "test.csv").unlink()
    with pytest.raises(InputError, match=f"has no {SPLIT}/test.csv"):
        adverb_mining.download_published(clone, tmp_path / "out")
    with pytest.raises(InputError, match="no such file or folder"):
        adverb_mining.download_published(tmp_path / "typo", tmp_path / "out")


def test_writing_into_the_clone_leaves_its_files_alone(clone):
    adverb_mining.download_published(clone, clone)
    assert all((clone / name).read_bytes() == text.encode() for name, text in FILES.items())


def test_a_build_and_the_release_never_replace_each_other(clone, sample_dataset, tmp_path):
    mine = shutil.copytree(sample_dataset, tmp_path / "mine")
    with pytest.raises(OutputError, match="a dataset of your own"):
        adverb_mining.download_published(clone, mine)
    published = adverb_mining.download_published(clone, tmp_path / "out")
    with pytest.raises(OutputError, match="holds the published release"):
        adverb_mining.split(published.folder)
    assert json.loads((published.folder / "manifest.json").read_text()) == published.manifest


# The real release


@pytest.fixture(scope="module")
def real(shared, tmp_path_factory):
    return adverb_mining.download_published(shared / "data/published", tmp_path_factory.mktemp("published"))


@pytest.fixture(scope="module")
def authors(shared, tmp_path_factory):
    folder = tmp_path_factory.mktemp("authors")
    for name in ("splits", "regada-splits"):
        shutil.unpack_archive(shared / f"data/published/{name}.zip", folder / name)
    return folder


AUTHORS_NAMES = {
    "vatex-seen": "without_unlabelled/seen_compositions/vatex_adverbs",
    "howto100m-seen": "without_unlabelled/seen_compositions/howto100m_adverbs",
    "vatex-unseen-composition": "with_unlabelled/unseen_compositions/vatex",
    "vatex-unseen-composition-no-unlabelled": "without_unlabelled/unseen_compositions/vatex_adverbs",
    "vatex-to-msr-vtt": "with_unlabelled/unseen_domains/vatex2msrvtt",
    "vatex-to-msr-vtt-no-unlabelled": "without_unlabelled/unseen_domains/vatex2msrvtt",
    "vatex-to-activitynet": "with_unlabelled/unseen_domains/vatex2activitynet",
    "vatex-to-activitynet-no-unlabelled": "without_unlabelled/unseen_domains/vatex2activitynet",
}
for corpus in ("vatex", "howto100m"):
    for percent in (1, 2, 5, 10, 20):
        AUTHORS_NAMES[f"{corpus}-seen-{percent}pct"] = f"with_unlabelled/seen_compositions/{corpus}_adverbs_{percent}"


def test_table_1_is_the_papers(real):
    table_1 = {}
    for name, provenance in real.corpora.items():
        table_1[name] = [provenance["summary"][count] for count in ("rows", "adverbs", "actions", "pairs")]
    assert table_1 == {
        "vatex": [14617, 34, 135, 1550],
        "msr-vtt": [1824, 18, 106, 464],
        "activitynet": [3099, 20, 114, 643],
        "howto100m": [5824, 6, 72, 263],
    }


def test_every_file_is_converted_row_for_row(real, authors, shared):
    assert real.splits.keys() == AUTHORS_NAMES.keys()
    pairs = {
        shared / f"data/published/datasets/{name}_Adverbs/annotations.csv": f"annotations/{name.lower()}"
        for name in ("VATEX", "MSR-VTT", "ActivityNet")
    }
    for name, theirs in AUTHORS_NAMES.items():
        for path in (authors / "splits/splits" / theirs).glob("[tu]*.csv"):
            pairs[path] = f"splits/{name}/{path.stem}"
    assert len(pairs) == 52
    for original, name in pairs.items():
        theirs = pd.read_csv(original, dtype=str, keep_default_na=False)
        ours = pq.read_table(real.folder / f"{name}.parquet")
        for column in set(theirs) & set(ANNOTATIONS.names):
            read = {"start_time": float, "end_time": float, "caption": str.strip}.get(column, str)
            assert ours[column].to_pylist() == list(map(read, theirs[column].tolist())), (name, column)


def test_divisions_and_howto100m_spans(real):
    vatex = pd.read_parquet(real.folder / "annotations/vatex.parquet")
    msr_vtt = pd.read_parquet(real.folder / "annotations/msr-vtt.parquet")
    howto = pd.read_parquet(real.folder / "annotations/howto100m.parquet")
    assert vatex.division.value_counts().to_dict() == {"train": 11782, "test": 2835}
    assert msr_vtt.groupby("clip_id").division.first()[["video0", "video7705"]].tolist() == ["train", "test"]
    assert howto.set_index("clip_id").loc["S7wF6S5ywo4_19-435", ["start_time", "end_time"]].tolist() == pytest.approx(
        [9.435, 29.435]
    )
    assert howto.start_time.min() == 0


NO_VALIDATION = "validation has every adverb"
LABELS_KEPT = "unlabelled holds neither adverb nor caption"
FAULTS = {
    "vatex-unseen-composition": ("no video of test is in train", 913, 3457, "243 with the same adverb"),
    "vatex-seen-5pct": ("every test pair is in the fully labelled training rows", 122, 2835, "112 of 777 test pairs"),
    "vatex-to-msr-vtt": ("no video of test is in unlabelled", 182, 915, ""),
    "vatex-to-activitynet": ("no video of test is in unlabelled", 158, 1546, ""),
}


@pytest.mark.parametrize("name", FAULTS)
def test_check_finds_the_known_faults_in_both_layouts(real, authors, name):
    promise, rows, total, detail = FAULTS[name]
    for folder in (real.folder / "splits" / name, authors / "splits/splits" / AUTHORS_NAMES[name]):
        (split,) = adverb_mining.check(folder).splits
        broken = {verdict.promise: verdict for verdict in split.broken}
        assert (broken[promise].rows, split.rows["test"]) == (rows, total)
        assert detail in broken[promise].detail
        assert broken[NO_VALIDATION].detail == "there is no validation part"
        assert broken[LABELS_KEPT].detail == "it holds adverb, clustered_adverb, caption"


def test_video_blind_scores_are_the_literatures(real, authors):
    (seen,) = adverb_mining.check(real.folder / "splits/vatex-seen").splits
    assert round(seen.video_blind["normalised"]["antonym_accuracy_macro"], 3) == 0.696
    regada = {split.name: split for split in adverb_mining.check(authors / "regada-splits").splits}
    scores = regada["seen_compositions/VATEX_Adverbs"].video_blind["counts"]
    assert [round(scores[name], 3) for name in ("map_weighted", "map_macro", "antonym_accuracy")] == [
        0.216,
        0.086,
        0.752,
    ]


def test_the_converted_release_equals_the_authors_folder(real, shared):
    compared = adverb_mining.compare(real.folder, shared / "data/published")
    assert [(corpus.corpus_a, corpus.only_a, corpus.only_b) for corpus in compared.corpora] == [
        (name, 0, 0) for name in ("vatex", "msr-vtt", "activitynet")
    ]
    assert compared.notes == ["Not compared: howto100m is only in A (5,824 rows)."]


def test_the_release_can_be_exported(clone, tmp_path):
    folder = adverb_mining.download_published(clone, tmp_path / "out").folder
    assert adverb_mining.export(folder, tmp_path / "hub").splits == ["vatex-seen-5pct"]
    adverb_mining.export(folder, tmp_path / "csv", format="csv")
    with (tmp_path / "csv/vatex-seen-5pct/train.csv").open(newline="") as file:
        assert [row["youtube_id"] for row in csv.DictReader(file)] == ["-a", "007"]

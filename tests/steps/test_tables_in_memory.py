"""Every function that reads a table gives the same for one in memory as for its file."""

import copy
import inspect
import os
import typing
from types import SimpleNamespace

import datasets
import pandas as pd
import pyarrow as pa
import pytest
from inputs import made_up
from toy_task import make_toy

import adverb_mining
from adverb_mining import InputError, OutputError
from adverb_mining.resources import ArrowStream
from adverb_mining.steps import clips, subtitles


class Stream:
    """A table of another library, such as polars, which offers only Arrow's protocol and keeps its text as views."""

    def __init__(self, table):
        fields = [
            (field.name, pa.string_view() if "string" in str(field.type) else field.type) for field in table.schema
        ]
        self._table = table.cast(pa.schema(fields))

    def __arrow_c_stream__(self, requested_schema=None):
        return self._table.__arrow_c_stream__(requested_schema)


def rearranged_dataset(frame):
    """The stored rows are reversed and doubled, so only the dataset's indices give the frame."""
    stored = datasets.Dataset.from_pandas(pd.concat([frame, frame])[::-1], preserve_index=False)
    return stored.select(range(len(frame) - 1, -1, -1)).with_format("torch")


KINDS = {
    "pandas": lambda frame: frame.set_index(frame.columns[0]),
    "arrow": pa.Table.from_pandas,
    "stream": lambda frame: Stream(pa.Table.from_pandas(frame)),
    "dataset": rearranged_dataset,
    "iterable": lambda frame: datasets.Dataset.from_pandas(frame).to_iterable_dataset(),
    "columns": lambda frame: frame.to_dict("list"),
    "records": lambda frame: frame.to_dict("records"),
}


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    """The tables, and what the functions need besides."""
    folder = tmp_path_factory.mktemp("world")
    toy = make_toy(folder / "toy")
    captions = pd.DataFrame(made_up(200), columns=["clip_id", "caption"])
    mentions = adverb_mining.mine(captions).to_pandas()
    annotations = mentions[["clip_id", "action", "adverb", "caption"]].assign(corpus="own", start=1.5, end=4.0)
    annotations["youtube_id"] = [f"video{number:06}" for number in range(len(annotations))]
    audit = adverb_mining.audit_sample(annotations, folder / "audit", count=6).folder
    adverb_mining.audit_export(audit, folder / "sheet.csv")
    sheet = pd.read_csv(folder / "sheet.csv", dtype=str)[["item"]].assign(answer=["right", "wrong adverb"] * 3)
    adverb_mining.audit_import(audit, sheet, reviewer="first")
    votes = [(item, f"voter{voter}", int((item + voter) % 5 > 1)) for item in range(20) for voter in range(3)]
    return SimpleNamespace(
        toy=toy,
        run=toy.train(folder / "run", method="linear").folder,
        audit=audit,
        captions=captions,
        annotations=annotations,
        sheet=sheet,
        votes=pd.DataFrame(votes, columns=["item", "voter", "vote"]),
        rows=toy.rows("test")[["clip_id", "clustered_action"]],
        scores=pd.DataFrame({"clip_id": list("abcd"), "cook": [0.1, 0.9, None, 0.3], "run": [4, 1, 2, 3]}),
        results={},
    )


def parquet_rows(folder):
    return {str(path.relative_to(folder)): pd.read_parquet(path).to_json() for path in folder.rglob("*.parquet")}


def imported(world, table, out):
    adverb_mining.audit_import(world.audit, table, reviewer=out.name)
    adverb_mining.audit_export(world.audit, out.with_suffix(".csv"), reviewer=out.name)
    return out.with_suffix(".csv").read_text()


def searched(world, table, out):
    ranking = adverb_mining.search("cook", scores=table, word_vectors=world.toy.glove, out=out.with_suffix(".csv"))
    return ranking.clips.to_pylist()


def sampled(world, table, out):
    return parquet_rows(adverb_mining.audit_sample(table, out, count=10).folder)


def applied(world, table, out):
    return parquet_rows(adverb_mining.audit_apply(world.audit, table, out).folder)


CALLS = {
    "mine": ("captions", lambda world, table, out: adverb_mining.mine(table).to_arrow().to_pylist()),
    "build": ("captions", lambda world, table, out: parquet_rows(adverb_mining.build(table, out).folder)),
    "split": ("annotations", lambda world, table, out: parquet_rows(adverb_mining.split(table, out).folder)),
    "compare": (
        "annotations",
        lambda world, table, out: adverb_mining.compare(table, world.annotations[5:]).differences.to_pylist(),
    ),
    "download_clips": ("annotations", lambda world, table, out: adverb_mining.download_clips(table, out)),
    "download_subtitles": ("annotations", lambda world, table, out: adverb_mining.download_subtitles(table, out)),
    "audit_sample": ("annotations", sampled),
    "audit_apply": ("annotations", applied),
    "audit_import": ("sheet", imported),
    "audit_consensus": ("votes", lambda world, table, out: adverb_mining.audit_consensus(table).labels.to_pylist()),
    "predict": ("rows", lambda world, table, out: adverb_mining.predict(world.run, rows=table).guesses.to_pylist()),
    "search": ("scores", searched),
}


@pytest.fixture(autouse=True)
def no_downloads(monkeypatch):
    """A download returns what it would fetch."""
    monkeypatch.setattr(clips, "require_ffmpeg", lambda: None)
    for step in (clips, subtitles):
        monkeypatch.setattr(step, "fetch_all", lambda entries, *_: entries)


@pytest.mark.parametrize("function", CALLS)
def test_each_kind_of_table_gives_what_its_file_gives(world, tmp_path, function):
    name, call = CALLS[function]
    frame = getattr(world, name)
    frame.to_csv(tmp_path / f"{name}.csv", index=False)
    expected = call(world, tmp_path / f"{name}.csv", tmp_path / "file")
    assert expected
    for kind, convert in KINDS.items():
        assert call(world, convert(frame), tmp_path / kind) == expected, kind
    for wrong in (7, object(), b"rows.csv", [[1, 2]], frame.to_numpy()):
        with pytest.raises(InputError, match=r"not a table\. Give a path, a pandas or Arrow table"):
            call(world, wrong, tmp_path / "wrong")


def test_a_split_in_memory_is_checked_cleaned_and_sampled_as_its_folder_is(world, tmp_path):
    parts = {"train": world.annotations[:150], "test": world.annotations[140:]}
    folder = tmp_path / "split"
    folder.mkdir()
    for name, frame in parts.items():
        frame.to_csv(folder / f"{name}.csv", index=False)
    verdicts = adverb_mining.check(folder).splits[0].verdicts
    assert not all(verdict.kept for verdict in verdicts)
    for convert in KINDS.values():
        held = {name: convert(frame) for name, frame in parts.items()}
        assert adverb_mining.check(held).splits[0].verdicts == verdicts

    def results(source, out):
        adverb_mining.clean(source, out / "cleaned")
        adverb_mining.audit_sample(source, out / "audit", part="test")
        return parquet_rows(out)

    assert results(parts, tmp_path / "held") == results(folder, tmp_path / "stored")
    with pytest.raises(InputError, match=r"split \(DataFrame\): not a split. Give a split's folder, a DatasetDict"):
        adverb_mining.check(world.annotations)


def test_our_hugging_face_export_reads_back_as_the_split_that_it_holds(sample_dataset, tmp_path):
    adverb_mining.export(sample_dataset, tmp_path / "export", format="huggingface")
    loaded = datasets.load_dataset(str(tmp_path / "export"), "vatex-seen", cache_dir=str(tmp_path / "cache"))
    folder = sample_dataset / "splits/vatex-seen"
    checked = adverb_mining.check(loaded)
    assert checked.passed
    assert checked.splits[0].video_blind == adverb_mining.check(folder).splits[0].video_blind
    for name, source in {"held": loaded["test"].shuffle(seed=0), "stored": folder / "test.parquet"}.items():
        adverb_mining.audit_sample(source, tmp_path / name, count=5)
    assert parquet_rows(tmp_path / "held") == parquet_rows(tmp_path / "stored")
    with pytest.raises(InputError, match="holds a split, not annotations"):
        adverb_mining.split(datasets.DatasetDict(loaded, unlabelled=loaded["test"]), tmp_path / "again")


def test_the_keys_of_a_dataset_dict_are_the_divisions_of_annotations(world, tmp_path):
    parts = {"train": world.annotations[:150], "val": world.annotations[150:]}
    rows = adverb_mining.split(parts, tmp_path / "out").to_pandas()
    assert rows["division"].value_counts().to_dict() == {"train": 150, "validation": len(parts["val"])}
    with pytest.raises(InputError, match=r"several tables \(train, val\), where one is read"):
        adverb_mining.audit_consensus(parts)


def test_a_build_never_replaces_another_table_in_silence(world, tmp_path):
    first = world.captions
    second = first.assign(clip_id=first["clip_id"] + "b")
    built = adverb_mining.build(first, tmp_path)
    assert built.corpora["captions"]["inputs"][0]["file"] == "captions (DataFrame)"
    adverb_mining.build(pa.Table.from_pandas(first.assign(unrelated=1)), tmp_path)
    with pytest.raises(OutputError, match="name the new table"):
        adverb_mining.build(second, tmp_path)
    adverb_mining.build({"My Kitchen": second}, tmp_path)
    assert sorted(path.stem for path in tmp_path.glob("annotations/*")) == ["captions", "my-kitchen"]
    adverb_mining.build(second, tmp_path, replace=True)
    assert pd.read_parquet(tmp_path / "annotations/captions.parquet")["clip_id"].str.endswith("b").all()


def test_compare_knows_the_table_that_a_corpus_was_built_from(world, tmp_path):
    adverb_mining.build(world.captions, tmp_path / "built")
    more = pd.concat([world.annotations, world.annotations[:1].assign(clip_id="other")])
    reasons = {}
    for name, captions in {"none": (), "same": world.captions, "edited": world.captions[1:]}.items():
        differences = adverb_mining.compare(tmp_path / "built", more, captions=captions).differences.to_pandas()
        reasons[name] = differences.set_index("clip_id").loc["other", "reason"]
    assert reasons["none"] == reasons["edited"] != reasons["same"]


def test_tables_stand_in_a_list_beside_paths_and_are_never_changed(world, tmp_path):
    world.captions[:1].to_csv(tmp_path / "captions.csv")
    tables = [world.captions[1:3].set_index("clip_id"), world.captions[3:6].to_dict("records")]
    before = copy.deepcopy(tables)
    mentions = adverb_mining.mine([*tables, tmp_path / "captions.csv"]).to_pandas()
    assert mentions["corpus"].value_counts().to_dict() == {"captions": 1, "captions-in-memory": 2, "captions-2": 3}
    assert tables[0].equals(before[0]) and tables[1] == before[1]


def path_arguments():
    for name in adverb_mining.__all__:
        function = getattr(adverb_mining, name)
        parameters = inspect.signature(function).parameters.values() if inspect.isfunction(function) else ()
        for parameter in parameters:
            allowed = typing.get_args(parameter.annotation)
            if os.PathLike[str] in allowed and ArrowStream not in allowed:
                yield function, parameter.name


def test_a_table_in_place_of_a_folder_is_refused_by_name(world):
    for function, name in path_arguments():
        parameters = inspect.signature(function).parameters.values()
        required = {one.name: "x" for one in parameters if one.default is one.empty and one.kind != one.VAR_KEYWORD}
        with pytest.raises(InputError, match=f"`{name}` takes the path of a file or folder, not a DataFrame"):
            function(**required | {name: world.captions})
    with pytest.raises(InputError, match="Give a table as `rows`"):
        adverb_mining.predict(world.run, world.rows)

"""What an export says of its page, creators, date and licence."""

import json
from datetime import date

import pytest
from huggingface_hub import DatasetCard
from inputs import write_table

import adverb_mining
from adverb_mining import InputError
from adverb_mining.dataset.export import licences
from adverb_mining.dataset.export.licences import NO_LICENCE, named_licence

CAPTIONS = ["A man walks slowly.", "A man runs quickly."]


@pytest.fixture(scope="module")
def split(sample_dataset):
    return sample_dataset / "splits/vatex-seen"


def validated(folder):
    import mlcroissant

    metadata = mlcroissant.Dataset(folder / "croissant.json").metadata
    assert (metadata.ctx.issues.errors, metadata.ctx.issues.warnings) == (set(), set())
    return metadata


def licences_of(folder):
    """The licence's address in the Croissant file, and its id on the card."""
    address = json.loads((folder / "croissant.json").read_text(encoding="utf-8"))["license"]
    card = DatasetCard.load(folder / "README.md")
    assert card.data.get("license_link", address) == address
    return address, card.data["license"]


def test_the_defaults_validate_and_name_no_one_and_no_place(split, tmp_path):
    started = date.today()
    metadata = validated(adverb_mining.export(split, tmp_path).folder)
    assert (tmp_path / metadata.url).is_file()
    assert [creator.name for creator in metadata.creators] == ["Not stated"]
    assert started <= metadata.date_published.date() <= date.today()
    assert tmp_path.name not in (tmp_path / "croissant.json").read_text(encoding="utf-8")


def test_the_options_reach_croissant_and_the_card(split, tmp_path, cli):
    creators = ["--creator", "Zoë O'Neill", "--creator", "{Motion Lab}"]
    options = ["--url", "https://example.org/adverbs", "--date-published", "2025-03-31", "--license", "cc-by-nc-4.0"]
    cli("export", split, "--out", tmp_path, *creators, *options)
    metadata = validated(tmp_path)
    named = [(type(creator).__name__, creator.name) for creator in metadata.creators]
    assert named == [("Person", "Zoë O'Neill"), ("Organization", "Motion Lab")]
    assert metadata.url == "https://example.org/adverbs"
    assert metadata.date_published.date() == date(2025, 3, 31)
    assert licences_of(tmp_path) == ("https://spdx.org/licenses/CC-BY-NC-4.0.html", "cc-by-nc-4.0")


def test_python_may_give_one_name_a_date_and_a_licences_address(split, tmp_path):
    adverb_mining.export(split, tmp_path, creator="Ann", date_published=date(2025, 3, 31), license="https://a.org/l")
    described = json.loads((tmp_path / "croissant.json").read_text(encoding="utf-8"))
    assert (described["creator"], described["datePublished"]) == ([{"@type": "sc:Person", "name": "Ann"}], "2025-03-31")
    assert licences_of(tmp_path) == ("https://a.org/l", "other")


@pytest.mark.parametrize(
    ("text", "spdx_id", "on_the_card"),
    [
        ("MIT", "MIT", "mit"),
        ("CC BY-NC-SA 4.0", "CC-BY-NC-SA-4.0", "cc-by-nc-sa-4.0"),
        ("odc-by", "ODC-By-1.0", "odc-by"),
        ("ODbL-1.0", "ODbL-1.0", "odbl"),
        ("ogl-uk-3.0", "OGL-UK-3.0", "other"),
    ],
)
def test_an_id_becomes_its_address(text, spdx_id, on_the_card):
    licence = named_licence(text)
    assert licence.address == f"https://spdx.org/licenses/{spdx_id}.html"
    assert licence.card_fields()["license"] == on_the_card


def test_each_of_the_hubs_ids_comes_back_on_the_card():
    for hub_id in [*licences._HUB_ID_OF.values(), "other"]:
        assert named_licence(hub_id).card_fields()["license"] == hub_id


def test_the_default_licence_is_only_one_that_covers_every_row(sample_dataset, tmp_path):
    def licence_of(dataset):
        return licences_of(adverb_mining.export(dataset, tmp_path / "hf").folder)

    assert licence_of(sample_dataset) == ("https://spdx.org/licenses/MIT.html", "mit")
    entries = [{"videoID": f"dQw4w9WgXcQ_0000{n}0_0000{n}9", "enCap": [text]} for n, text in enumerate(CAPTIONS)]
    (tmp_path / "train.json").write_text(json.dumps(entries))
    dataset = adverb_mining.build(tmp_path / "train.json", tmp_path / "out", min_rows=1).folder
    assert licence_of(dataset) == ("https://spdx.org/licenses/CC-BY-4.0.html", "cc-by-4.0")
    adverb_mining.build(write_table(tmp_path / "mine.csv", enumerate(CAPTIONS)), dataset, min_rows=1)
    assert licence_of(dataset) == (NO_LICENCE.address, "other")


@pytest.mark.parametrize(
    ("option", "value"),
    [
        *[("url", value) for value in ("", "example.org/adverbs", "https://", "https://a.org/b c", "https://a\0")],
        *[("creator", value) for value in (" ", "{}", "Zo\udceb", ["Ann", None], 7)],
        *[("date_published", value) for value in ("", "31/03/2025", "2025-02-30", 2025)],
        *[("license", value) for value in ("", "cc-by", "gpl", "MIT OR Apache-2.0", "MIT+", "LicenseRef-mine")],
    ],
)
def test_a_bad_value_is_named_and_nothing_is_written(split, tmp_path, option, value):
    with pytest.raises(InputError, match=f"`{option}` is"):
        adverb_mining.export(split, tmp_path / "hf", **{option: value})
    assert not (tmp_path / "hf").exists()


def test_a_layout_with_no_place_for_a_licence_refuses_one(split, tmp_path, cli):
    message = cli("export", split, "--out", tmp_path, "--format", "csv", "--license", "mit", code=1)
    assert "--license are only for --format huggingface" in message

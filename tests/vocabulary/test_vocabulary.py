import pandas as pd
import pytest
from inputs import made_up, write_table

import adverb_mining
from adverb_mining import InputError, OutputError
from adverb_mining.vocabulary.recipe import load_recipe


@pytest.mark.parametrize("name", ["paper", "clean"])
def test_both_recipes_have_the_papers_clusters(name):
    vocabulary = load_recipe(name).vocabulary
    assert len(set(vocabulary.actions.values())) == 137
    assert len(set(vocabulary.adverbs.values())) == len(vocabulary.antonyms) == 34


def test_the_paper_recipe_has_exactly_the_published_lists(shared):
    rows = pd.concat(pd.read_csv(path) for path in shared.glob("data/published/datasets/*/annotations.csv"))
    vocabulary = load_recipe("paper").vocabulary
    assert vocabulary.actions == dict(zip(rows.action, rows.clustered_action, strict=True))
    assert vocabulary.adverbs == dict(zip(rows.adverb, rows.clustered_adverb, strict=True))


def test_clean_mends_the_published_faults():
    paper = load_recipe("paper").vocabulary
    clean = load_recipe("clean").vocabulary
    assert (paper.adverbs["violently"], clean.adverbs["violently"]) == ("gently", "firmly")
    assert clean.adverbs["unevenly"] == "unevenly"
    assert clean.actions["draw"] == "draw"
    assert not {"singe", "swinge"} & clean.actions.keys()


def test_forms():
    forms = load_recipe().vocabulary.forms
    expected = {
        "riding": "ride",
        "singing": "sing",
        "tying": "tie",
        "carries": "carry",
        "hopped": "hop",
        "threw": "throw",
    }
    assert {form: forms[form] for form in expected} == expected
    assert not {"hoping", "taping"} & forms.keys()


@pytest.fixture
def tables(tmp_path):
    adverb_mining.copy_clusters(tmp_path / "mine")
    return tmp_path / "mine"


def append(path, text):
    path.write_text(path.read_text() + text + "\n")


def test_a_users_own_adverbs_reach_the_splits(tmp_path, tables, cli):
    append(tables / "adverbs.toml", 'gracefully = ["Gracefully"]\nawkwardly = ["awkwardly"]')
    append(tables / "antonyms.toml", 'gracefully = "awkwardly"')
    captions = write_table(tmp_path / "dance.csv", made_up(200, ["gracefully", "awkwardly", "slowly", "quickly"]))
    cli("build", captions, "--clusters", tables, "--out", tmp_path / "out")
    cli("split", tmp_path / "out", "--seed", 1)
    for part in ("train", "validation", "test"):
        adverbs = pd.read_parquet(tmp_path / f"out/splits/dance-seen/{part}.parquet").clustered_adverb
        assert {"gracefully", "awkwardly"} <= set(adverbs)
    with pytest.raises(OutputError, match="would be lost"):
        adverb_mining.copy_clusters(tables)


def test_a_folder_may_hold_only_some_tables_and_has_the_last_say(tmp_path):
    (tmp_path / "adverbs.toml").write_text('wildly = ["violently"]\ncalmly = ["calmly"]\n', encoding="utf-8-sig")
    (tmp_path / "antonyms.toml").write_text('wildly = "calmly"\ncalmly = "wildly"\n')
    (finding,) = adverb_mining.explain("He shakes it violently and slowly", clusters=tmp_path).candidates
    assert (finding.clustered_adverb, finding.rejected_by) == ("wildly", None)


@pytest.mark.parametrize(
    ("table", "line", "message"),
    [
        ("verbs.toml", 'hack = ["chop"]', "'chop' is in both cut and hack"),
        ("verbs.toml", 'hack = "hack"', "not a list of words"),
        ("verbs.toml", "hack = []", "has no words"),
        ("verbs.toml", 'hack = ["-"]', "1 to 6 words"),
        ("verbs.toml", "hack = [hack]", r"line \d+"),
        ("adverbs.toml", 'wildly = ["wildly"]', "wildly has no antonym"),
        ("antonyms.toml", 'wildly = "calmly"', "wildly is not a cluster"),
        ("antonyms.toml", 'slowly = "gently"', "slowly is opposed to quickly and gently"),
        ("rules/phrases.toml", 'mine = "[up]"', "not a list of patterns"),
    ],
)
def test_a_faulty_table_is_named(tables, table, line, message):
    append(tables / table, line)
    with pytest.raises(InputError, match=rf"\.toml.*{message}"):
        load_recipe(clusters=tables)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("repair_parses = false", "", "set repair_parses to true or false"),
        ("repair_parses = false", 'repair_parses = "no"', "set repair_parses to true or false"),
        ("repair_parses", "repair", "repair is not a setting. Choose from extends, repair_parses"),
        ('["negated-verb"]', '"negated-verb"', "set rules to a list of names"),
        ("rules =", 'verbs.drop.run = ["jog"]\nrules =', "set verbs to only the tables add and remove"),
        ("rules =", 'verbs.add.run = "jog"\nrules =', "verbs.add: run is not a list of words"),
    ],
)
def test_a_faulty_recipe_names_the_setting_and_the_fix(tables, old, new, message):
    path = tables / "recipes/paper.toml"
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=rf"paper\.toml.*{message}"):
        load_recipe("paper", tables)


@pytest.mark.parametrize(
    ("pattern", "message"), [("no brackets", "square brackets"), ("[up] $nothing", "no list is named")]
)
def test_a_faulty_pattern_is_named(tables, pattern, message):
    path = tables / "rules/phrases.toml"
    path.write_text(path.read_text().replace("fixed-phrase = [", f'fixed-phrase = ["{pattern}",'))
    with pytest.raises(InputError, match=message):
        adverb_mining.explain("A man runs", clusters=tables)

import spacy
from inputs import made_up

from adverb_mining import explain, resources
from adverb_mining.mining.words import split_words
from tools.distil import student, teacher
from tools.distil.augment import augment


def parses(texts):
    nlp = spacy.load(resources.PARSER)
    return list(nlp.pipe(spacy.tokens.Doc(nlp.vocab, split_words(text.lower())) for text in texts))


def test_the_bundled_parser_is_small_and_loads_as_any_pipeline():
    assert sum(path.stat().st_size for path in resources.PARSER.rglob("*")) < 10_000_000
    assert [word.dep_ for word in spacy.load(resources.PARSER)("he runs fast")] == ["nsubj", "ROOT", "advmod"]


def test_the_teacher_gets_captions_that_may_hold_an_adverb():
    assert teacher.choose(["He  runs fast", "He runs fast", "She jumps in.", "A cat sits in a box"]) == [
        "He runs fast",
        "She jumps in.",
    ]


def test_augmenting_adds_unpunctuated_text_and_instructions():
    texts = set()
    for doc in augment(parses(["He tries to slowly cut the bread."] * 30)):
        texts.add(" ".join(word.text for word in doc))
    assert texts == {"he tries to slowly cut the bread .", "he tries to slowly cut the bread", "slowly cut the bread"}


def test_a_student_learns_and_can_mine(tmp_path, monkeypatch):
    config = student.CONFIG.read_text()
    for full, small in {
        "width = 96": "width = 32",
        "depth = 5": "depth = 2",
        "= 300": "= 1",
        "= 100\n": "= 1\n",
        "0.003": "0.01",
    }.items():
        config = config.replace(full, small)
    (tmp_path / "small.cfg").write_text(config)
    monkeypatch.setattr(student, "CONFIG", tmp_path / "small.cfg")
    docs = parses(caption for _, caption in made_up(40))
    student.train_student(docs, docs[:20], tmp_path, tmp_path / "packed", steps=40)
    finding = explain("A man slowly cuts the bread in room 3.", model=tmp_path / "packed").candidates[0]
    assert (finding.action, finding.adverb) == ("cut", "slowly")

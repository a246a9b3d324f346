from types import SimpleNamespace

import pytest

from adverb_mining.clips import pacing
from adverb_mining.clips.states import Stopped


@pytest.fixture
def pacer(monkeypatch):
    """A pacer whose waits move a clock of its own."""
    clock = [1000.0]
    monkeypatch.setattr(pacing, "time", SimpleNamespace(**vars(pacing.time) | {"monotonic": lambda: clock[0]}))
    made = pacing.Pacer(per_hour=360, pause=600)

    def wait(seconds):
        clock[0] += seconds
        return made.stopping.is_set()

    monkeypatch.setattr(made.stopping, "wait", wait)
    return made


def test_turns_are_evenly_spaced(pacer):
    assert [pacer.take_turn() for _ in range(3)] == [1000, 1010, 1020]


def test_pauses_double_and_then_the_run_stops(pacer):
    turns = []
    with pytest.raises(Stopped):
        for _ in range(10):
            turns.append(pacer.take_turn())
            pacer.limited(turns[-1])
    assert turns == [1000, 1600, 2800, 5200]
    assert "still limiting" in pacer.reason


def test_requests_already_under_way_neither_lengthen_a_pause_nor_end_a_series(pacer):
    first = pacer.take_turn()
    second = pacer.take_turn()
    third = pacer.take_turn()
    pacer.limited(first)
    pacer.limited(second)
    pacer.answered(third)
    assert pacer.sit_out_pause() == 1620
    pacer.limited(1620)
    assert pacer.take_turn() == 2820


def test_an_answer_resets_the_pause(pacer):
    pacer.limited(pacer.take_turn())
    pacer.answered(pacer.take_turn())
    pacer.limited(pacer.take_turn())
    assert pacer.take_turn() == 2210

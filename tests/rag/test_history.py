import pytest

from rag import history
from rag.history import MAX_REPLAYED, Histories
from rag.paper import Filters
from tests.ui.api.serving import FOLLOW_UP, OPPO, SPEED_UP, starter_engine


@pytest.fixture
def engine(monkeypatch):
    with starter_engine() as engine:
        engine.replayed, replay = [], engine.replay

        def record(questions, filters):
            engine.replayed.append(list(questions))
            return replay(questions, filters)

        monkeypatch.setattr(engine, "replay", record)
        yield engine


def last(histories, question, *earlier, filters=Filters()):
    return list(histories.stream(question, earlier, filters))[-1]


def test_a_follow_up_replays_nothing_and_matches_one_that_does(engine):
    histories = Histories(engine)
    last(histories, SPEED_UP)
    last(histories, "How does WARP work?")
    remembered = last(histories, FOLLOW_UP, SPEED_UP)
    assert remembered.answer.papers[0].id == OPPO and not engine.replayed
    assert last(Histories(engine), FOLLOW_UP, SPEED_UP).conversation == remembered.conversation
    assert engine.replayed == [[SPEED_UP]]


def test_other_filters_or_a_changed_library_are_replayed(engine, monkeypatch):
    histories = Histories(engine)
    last(histories, "hello")
    last(histories, "thanks", "hello", filters=Filters(year_from=2000))
    monkeypatch.setattr(type(engine.library), "generation", -1)
    last(histories, "thanks", "hello")
    assert engine.replayed == [["hello"], ["hello"]]


def test_replay_and_memory_are_bounded(engine, monkeypatch):
    monkeypatch.setattr(history, "_REMEMBERED", 1)
    histories = Histories(engine)
    for _ in range(2):
        last(histories, "thanks", *["hello"] * 100)
    assert engine.replayed == [["hello"] * MAX_REPLAYED] * 2

import pytest

from evals.question_file import Question
from evals.scoring import faults, holds
from tests.evals.helpers import MOTH, TIDE, answer


def question(kind="fact_named", gold=("tide",), must=()):
    return Question(id="q", question="?", kind=kind, gold=gold, must=must)


@pytest.mark.parametrize(
    ("text", "phrase", "expected"),
    [
        (r"only **58.9\%** of $\{N\}$", "58.9% OF n", True),
        ("by 2.8×.", "2.8", True),
        ("It is 22.", "22", True),
        ("22, then more", "22", True),
        ("12.8 and then 2.8", "2.8", True),
        ("约为60%", "60", True),
        ("12.8", "2.8", False),
        ("2.85", "2.8", False),
        ("0.22", "22", False),
        ("22.5", "22", False),
        ("1,220", "220", False),
        ("220,000", "220", False),
        ("16%", "6%", False),
        ("under 50", "under 5", False),
        ("2x8", "2.8", False),
        ("future GUIs", " GUIs", True),
        ("WebGUIs", " GUIs", False),
    ],
)
def test_phrases_match_without_case_or_markup_and_numbers_match_whole(text, phrase, expected):
    assert holds(text, phrase) is expected


def test_an_answer_needs_one_alternative_of_every_group():
    asked = question(must=(("23.5", "a quarter"), ("harbour",)))
    assert faults(asked, answer("A quarter, in harbours.")) == []
    assert faults(asked, answer("By 23.5%.")) == ["lacks “harbour”"]


def test_citation_marks_are_not_part_of_the_sentences():
    assert faults(question(must=(("1",),)), answer("Unknown.")) == ["lacks “1”"]


def test_a_gold_paper_must_be_cited_and_not_only_listed():
    listed = answer(papers=(TIDE, MOTH))
    assert faults(question(gold=("tide", "moth")), listed) == []
    listed["sentences"][0]["citations"].pop()
    assert faults(question(gold=("tide", "moth")), listed) == ["does not cite moth"]


@pytest.mark.parametrize(
    ("kind", "limit"), [("fact_named", 90), ("chinese", 90), ("compare", 150), ("find_paper", 150)]
)
def test_a_long_answer_is_wrong(kind, limit):
    assert not faults(question(kind), answer("word " * limit))
    assert faults(question(kind), answer("word " * (limit + 1)))


@pytest.mark.parametrize(
    ("kind", "right"),
    [
        ("fact_named", {"answered"}),
        ("not_stated", {"not_stated"}),
        ("no_such_paper", {"no_match", "chat"}),
        ("off_topic", {"no_match", "chat"}),
    ],
)
def test_each_kind_has_its_statuses(kind, right):
    statuses = ("answered", "not_stated", "no_match", "chat")
    assert {s for s in statuses if not faults(question(kind), answer(status=s))} == right


def test_not_stated_must_name_the_paper():
    refusal = answer(status="not_stated", papers=(MOTH,))
    assert faults(question("not_stated"), refusal) == ["does not name tide"]

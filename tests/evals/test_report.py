import json

import pytest

from evals.question_file import Question
from evals.report import build_report, parse_floor, shortfalls
from evals.run import Result, load_run
from evals.tables import report_text
from rag.errors import UsageError
from tests.evals.helpers import MOTH, answer, make_run

QUESTIONS = [Question(id=key, question=f"{key}?", gold=("tide",)) for key in "abc"]
RIGHT = Result(ranking=("tide",), answer=answer())
WRONG = Result(ranking=("moth",), answer=answer(papers=(MOTH,)))
RUN = make_run(QUESTIONS, {"a": RIGHT, "b": RIGHT, "c": WRONG})


def test_runs_are_compared_on_the_questions_that_they_share():
    reworded = Question(id="b", question="Something else?", gold=("tide",))
    earlier = make_run([QUESTIONS[0], reworded, QUESTIONS[2]], {"a": WRONG, "b": WRONG, "c": RIGHT})
    found = build_report(RUN, earlier).comparisons["earlier run"]
    assert (found.better, found.worse) == (("a",), ("c",))
    assert (found.differences["correct"].value, found.differences["correct"].n) == (0, 2)
    with pytest.raises(UsageError, match="share no question"):
        build_report(RUN, make_run([reworded], {"b": WRONG}))


def test_the_text_gives_figures_and_the_reason_for_each_failure():
    text = report_text(build_report(RUN))
    assert "0.667 [0.00, 1.00]" in text
    assert "c: does not cite tide; tide is not in the top 5" in text


def test_floors_fail_below_their_value_and_when_nothing_was_measured():
    texts = ["correct=0.6", "attempted=1", "question.recall@5=0.7", "refused=0", "other.mrr=0"]
    assert shortfalls(build_report(RUN), map(parse_floor, texts)) == [
        "question.recall@5 is 0.6667, under 0.7",
        "refused was not measured",
        "other.mrr was not measured",
    ]


@pytest.mark.parametrize("text", ["corect=0.5", "correct", "correct=80", "mrr=nan"])
def test_a_floor_that_means_nothing_is_refused(text):
    with pytest.raises(UsageError):
        parse_floor(text)


def test_a_saved_run_loads_as_it_was(tmp_path):
    path = tmp_path / "run.json"
    path.write_text(json.dumps(build_report(RUN).to_json()))
    assert load_run(path) == RUN


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"format": 1}', '{"format": 2}'])
def test_another_file_is_not_taken_for_a_run(tmp_path, text):
    path = tmp_path / "run.json"
    path.write_text(text)
    with pytest.raises(UsageError, match="saved"):
        load_run(path)

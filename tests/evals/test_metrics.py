from math import log2, sqrt

import pytest

from evals.metrics import estimate, score, summarise
from evals.question_file import Question
from evals.run import Result
from tests.evals.helpers import MOTH, TIDE, answer, make_run


def test_ranking_metrics_agree_with_their_definitions():
    questions = [Question(id=key, question="?", gold=("a", "b")) for key in ("late", "empty")]
    results = {"late": Result(ranking=tuple("xayzwb")), "empty": Result(ranking=())}
    scores = score(make_run(questions, results), "citewell")
    ndcg = (1 / log2(3) + 1 / log2(7)) / (1 + 1 / log2(3))
    assert scores["late"] == pytest.approx(
        {"recall@1": 0, "recall@5": 0.5, "recall@10": 1, "mrr": 0.5, "ndcg@10": ndcg}
    )
    assert scores["empty"] == dict.fromkeys(scores["late"], 0)


def test_each_overall_figure_counts_only_its_own_kinds():
    hit, miss = ("tide",), ("moth",)
    results = {
        "fact_named": Result(ranking=hit, answer=answer(papers=(TIDE, MOTH))),
        "follow_up": Result(ranking=miss, answer=answer(status="no_match")),
        "chinese": Result(ranking=miss, answer=answer(papers=(MOTH,))),
        "not_stated": Result(ranking=miss, answer=answer(status="not_stated")),
        "off_topic": Result(answer=answer()),
    }
    questions = [Question(id=kind, question="?", kind=kind, gold=hit) for kind in results]
    summary = summarise(questions, score(make_run(questions, results), "citewell"))
    overall = {metric: (found.value, found.n) for metric, found in summary.overall.items()}
    assert overall["recall@5"] == (1, 1)
    assert overall["correct"] == overall["attempted"] == overall["refused"] == (0.5, 2)
    assert overall["citation_precision"] == (0.5, 1)
    assert summary.kinds["chinese"]["correct"].value == 0


def test_the_interval_is_seeded_and_near_the_normal_approximation():
    values = [1.0] * 280 + [0.0] * 120
    found = estimate("correct", values)
    half = 1.96 * sqrt(0.7 * 0.3 / 400)
    assert (found.low, found.high) == pytest.approx((0.7 - half, 0.7 + half), abs=0.006)
    assert found == estimate("correct", values)


def test_pairing_sees_a_small_steady_gain_through_large_noise():
    theirs = [0.0, 0.9] * 10
    found = estimate("mrr", [value + 0.02 for value in theirs], minus=theirs)
    assert (found.low, found.value, found.high) == pytest.approx((0.02, 0.02, 0.02))


def test_times_are_medians():
    assert estimate("answer_seconds", [1, 2, 90]).value == 2

"""Scores for each question, and their averages with bootstrap intervals."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from evals.question_file import SEED, UNANSWERABLE_KINDS, Question
from evals.run import Result, Run
from evals.scoring import cited_papers, faults

RANKING_METRICS = {
    "recall@1": "R@1",
    "recall@5": "R@5",
    "recall@10": "R@10",
    "mrr": "RR@10",
    "ndcg@10": "nDCG@10",
}
ANSWER_METRICS = ("correct", "refused", "attempted", "citation_precision", "own_words")
JUDGED_METRICS = ("judged_precision", "judged_recall")
SHARES = (*RANKING_METRICS, *ANSWER_METRICS, *JUDGED_METRICS)
TIMES = ("search_seconds", "evidence_seconds", "answer_seconds")
METRICS = (*SHARES, *TIMES)

RESAMPLES = 2000

Scores = dict[str, dict[str, float]]
"""By question id, then by metric. A metric that does not apply to a question is absent."""


@dataclass(frozen=True)
class Estimate:
    """A value from `n` questions, and its 95% interval."""

    value: float
    low: float
    high: float
    n: int


@dataclass(frozen=True)
class Summary:
    overall: dict[str, Estimate]
    kinds: dict[str, dict[str, Estimate]]


@dataclass(frozen=True)
class Comparison:
    """Ours minus theirs on the questions that both have, and the questions that changed."""

    differences: dict[str, Estimate]
    better: tuple[str, ...]
    worse: tuple[str, ...]


def score(run: Run, system: str) -> Scores:
    results = run.results[system]
    asked = [question for question in run.questions if question.id in results]
    scores = _ranking_scores(asked, results)
    for question in asked:
        result = results[question.id]
        scores[question.id] |= _answer_scores(question, result) | _judged_scores(result)
        if result.search_seconds is not None:
            scores[question.id]["search_seconds"] = result.search_seconds
    return scores


def _ranking_scores(questions: Sequence[Question], results: dict[str, Result]) -> Scores:
    import ir_measures

    names = {ir_measures.parse_measure(spec): name for name, spec in RANKING_METRICS.items()}
    qrels, rankings = {}, {}
    for question in questions:
        ranking = results[question.id].ranking
        if question.gold and ranking is not None:
            qrels[question.id] = dict.fromkeys(question.gold, 1)
            rankings[question.id] = {paper: -float(rank) for rank, paper in enumerate(ranking)}
    scores: Scores = {question.id: {} for question in questions}
    for metric in ir_measures.iter_calc(list(names), qrels, rankings) if qrels else ():
        scores[metric.query_id][names[metric.measure]] = float(metric.value)
    return scores


def _answer_scores(question: Question, result: Result) -> dict[str, float]:
    answer = result.answer
    if answer is None:
        return {}
    right = float(not faults(question, answer))
    answered = answer["status"] == "answered"
    if question.kind in UNANSWERABLE_KINDS:
        scores = {"refused": right}
    else:
        scores = {"correct": right, "attempted": float(answered)}
        if cited := cited_papers(answer):
            scores["citation_precision"] = len(cited & set(question.gold)) / len(cited)
    if answered:
        scores["own_words"] = float(any(s["verdict"] == "supported" for s in answer["sentences"]))
    if seconds := answer.get("seconds"):
        scores |= {"evidence_seconds": seconds["evidence"], "answer_seconds": seconds["total"]}
    return scores


def _judged_scores(result: Result) -> dict[str, float]:
    if not result.judgements:
        return {}
    needed = [flag for judgement in result.judgements for flag in judgement.citations_needed]
    recall = {"judged_recall": fmean(judgement.supported for judgement in result.judgements)}
    return recall | ({"judged_precision": fmean(needed)} if needed else {})


def counts_overall(kind: str, metric: str) -> bool:
    """Chinese is reported on its own; retrieval is scored where the question alone asks for it."""
    if metric in RANKING_METRICS:
        return kind not in ("chinese", "follow_up", *UNANSWERABLE_KINDS)
    return kind != "chinese"


def summarise(questions: Sequence[Question], scores: Scores) -> Summary:
    def estimates(chosen: Iterable[tuple[str, list[Question]]]) -> dict[str, Estimate]:
        return {
            metric: estimate(metric, values)
            for metric, group in chosen
            if (values := [scores[q.id][metric] for q in group if metric in scores.get(q.id, {})])
        }

    by_kind: dict[str, list[Question]] = {}
    for question in questions:
        by_kind.setdefault(question.kind, []).append(question)
    kinds = {kind: estimates((m, group) for m in METRICS) for kind, group in by_kind.items()}
    return Summary(
        estimates((m, [q for q in questions if counts_overall(q.kind, m)]) for m in METRICS),
        {kind: found for kind, found in kinds.items() if found},
    )


def compare(questions: Sequence[Question], ours: Scores, theirs: Scores) -> Comparison:
    shared = [question for question in questions if question.id in ours and question.id in theirs]
    differences = {}
    for metric in METRICS:
        ids = [
            q.id
            for q in shared
            if counts_overall(q.kind, metric) and metric in ours[q.id] and metric in theirs[q.id]
        ]
        if ids:
            mine, other = ([side[i][metric] for i in ids] for side in (ours, theirs))
            differences[metric] = estimate(metric, mine, minus=other)
    changes = {q.id: _change(ours[q.id], theirs[q.id]) for q in shared}
    return Comparison(
        differences,
        better=tuple(key for key, change in changes.items() if change > 0),
        worse=tuple(key for key, change in changes.items() if change < 0),
    )


def _change(ours: dict[str, float], theirs: dict[str, float]) -> float:
    both = (m for m in ("correct", "refused", "recall@5") if m in ours and m in theirs)
    return next((ours[metric] - theirs[metric] for metric in both), 0.0)


def estimate(
    metric: str, values: Sequence[float], *, minus: Sequence[float] | None = None
) -> Estimate:
    """The mean, or for times the median. `minus` is resampled in step: a paired bootstrap."""
    average = np.median if metric in TIMES else np.mean
    ours = np.array(values)
    theirs = np.zeros(len(ours)) if minus is None else np.array(minus)
    generator = np.random.default_rng(SEED)
    resampled: list[float] = []
    for _ in range(20):  # In blocks, to bound memory on large files.
        picks = generator.integers(len(ours), size=(RESAMPLES // 20, len(ours)))
        resampled.extend(average(ours[picks], axis=1) - average(theirs[picks], axis=1))
    low, high = np.percentile(resampled, [2.5, 97.5])
    value = average(ours) - average(theirs)
    return Estimate(round(float(value), 6), round(float(low), 6), round(float(high), 6), len(ours))

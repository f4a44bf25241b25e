"""A run with its scores, summaries, comparisons and failures, and the floors it must reach."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

from evals.metrics import SHARES, Comparison, Scores, Summary, compare, score, summarise
from evals.question_file import Question
from evals.run import CITEWELL, FORMAT, Run
from evals.scoring import faults
from rag.errors import UsageError

EARLIER = "earlier run"


@dataclass(frozen=True)
class Report:
    run: Run
    scores: dict[str, Scores]
    summaries: dict[str, Summary]
    comparisons: dict[str, Comparison]
    """citewell against each other system, and against the earlier run."""
    failures: dict[str, list[str]]
    """Why citewell failed a question, by its id."""

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "summary": {system: asdict(summary) for system, summary in self.summaries.items()},
            "comparisons": {other: asdict(found) for other, found in self.comparisons.items()},
            "failures": self.failures,
        } | asdict(self.run)


def build_report(run: Run, earlier: Run | None = None) -> Report:
    scores = {system: score(run, system) for system in run.results}
    others = {system: found for system, found in scores.items() if system != CITEWELL}
    if earlier:
        same = shared_ids(run.questions, earlier)
        others[EARLIER] = {key: s for key, s in score(earlier, CITEWELL).items() if key in same}
    ours = scores[CITEWELL]
    return Report(
        run,
        scores,
        {system: summarise(run.questions, found) for system, found in scores.items()},
        {name: compare(run.questions, ours, theirs) for name, theirs in others.items()},
        {q.id: why for q in run.questions if q.id in ours and (why := _why(run, q, ours[q.id]))},
    )


def shared_ids(questions: Iterable[Question], earlier: Run) -> set[str]:
    """Two files may use one id for different questions, so the words must match too."""
    theirs = {(question.id, question.question) for question in earlier.questions}
    same = {question.id for question in questions if (question.id, question.question) in theirs}
    if not same:
        raise UsageError("The two runs share no question. Compare runs of the same file.")
    return same


def _why(run: Run, question: Question, scores: dict[str, float]) -> list[str]:
    result = run.results[CITEWELL][question.id]
    reasons = faults(question, result.answer) if result.answer else []
    if scores.get("recall@5", 1) < 1:
        top = (result.ranking or ())[:5]
        reasons += [f"{gold} is not in the top 5" for gold in question.gold if gold not in top]
    return reasons


@dataclass(frozen=True)
class Floor:
    kind: str
    metric: str
    value: float


def parse_floor(text: str) -> Floor:
    """`correct=0.8`, or for one kind `find_paper.recall@5=0.6`."""
    name, _, number = text.partition("=")
    kind, _, metric = name.strip().lower().rpartition(".")
    if metric not in SHARES:
        raise UsageError(f"Unknown metric in {text!r}. Use one of: {', '.join(SHARES)}.")
    try:
        if 0 <= float(number) <= 1:
            return Floor(kind, metric, float(number))
    except ValueError:
        pass
    raise UsageError(f"{text!r} needs a value from 0 to 1, as in {metric}=0.8.")


def shortfalls(report: Report, floors: Iterable[Floor]) -> list[str]:
    """A metric that the run did not measure falls short too: a gate must not pass unseen."""
    summary = report.summaries[CITEWELL]
    found = []
    for floor in floors:
        estimates = summary.kinds.get(floor.kind, {}) if floor.kind else summary.overall
        name = f"{floor.kind}.{floor.metric}".lstrip(".")
        if floor.metric not in estimates:
            found.append(f"{name} was not measured")
        elif (value := estimates[floor.metric].value) < floor.value:
            found.append(f"{name} is {value:.4f}, under {floor.value:g}")
    return found

"""How often the sentence checker is wrong: `python -m evals.checker DATA_FOLDER`."""

import random
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from evals.benchmarks import BENCHMARKS, corpus_records
from evals.question_file import read_json_lines
from rag.answering.support.judge import THRESHOLD
from rag.answering.verify import Verifier
from rag.errors import CitewellError
from rag.paper import Paper
from rag.readers import read_paths
from rag.settings import load_settings
from rag.text.clean import clean_text

_QUESTIONS = Path(__file__).parent / "questions"
_SCIFACT_TRAINING_PAIRS = 300


@dataclass(frozen=True)
class Case:
    sentence: str
    papers: tuple[Paper, ...]
    true: bool
    kind: str


def planted_cases(data: Path, split: str) -> list[Case]:
    rows = [row for _, row in read_json_lines(_QUESTIONS / f"planted_{split}.jsonl")]
    records = read_paths([data / "iclr2026" / "papers.jsonl"])
    papers = {paper.id: paper for paper in records if isinstance(paper, Paper)}
    if missing := {name for row in rows for name in row["paper_ids"]} - papers.keys():
        raise CitewellError(f"{data} lacks the ICLR paper {min(missing)}. Get the data again.")
    return [
        Case(
            row["sentence"],
            tuple(papers[name] for name in row["paper_ids"]),
            row["label"] == "true",
            row["kind"],
        )
        for row in rows
    ]


def scifact_cases(data: Path, split: str) -> list[Case]:
    """A case for each claim and abstract that it cites. Of the training split, a fixed sample."""
    corpus = {record["id"]: record for record in corpus_records(BENCHMARKS["scifact"], data)}
    pairs = [
        (claim, str(cited))
        for _, claim in read_json_lines(data / "scifact" / f"claims_{split}.jsonl")
        for cited in dict.fromkeys(claim["cited_doc_ids"])
    ]
    if split == "train":
        pairs = random.Random(0).sample(pairs, min(len(pairs), _SCIFACT_TRAINING_PAIRS))
    return [_scifact_case(claim, corpus[cited]) for claim, cited in pairs]


def _scifact_case(claim: dict[str, Any], record: dict[str, str]) -> Case:
    title, abstract = clean_text(record["title"]), clean_text(record["abstract"])
    evidence = claim["evidence"].get(record["id"])
    kind = evidence[0]["label"].lower() if evidence else "no_evidence"
    paper = Paper(id=record["id"], title=title, abstract=abstract)
    return Case(claim["claim"], (paper,), kind == "support", kind)


def score_cases(cases: Sequence[Case], verifier: Verifier, *, graded: bool) -> list[float]:
    """A sentence that could not be judged counts against the checker, whether true or false."""
    scores = [verifier.assess(case.sentence, case.papers, graded=graded).score for case in cases]
    return [
        float(not case.true) if score is None else score
        for case, score in zip(cases, scores, strict=True)
    ]


def rates(cases: Sequence[Case], scores: Sequence[float], threshold: float) -> tuple[float, float]:
    """The share of true sentences kept, and that of false ones caught."""
    right: dict[bool, list[bool]] = {True: [], False: []}
    for case, score in zip(cases, scores, strict=True):
        right[case.true].append((score >= threshold) == case.true)
    return sum(right[True]) / len(right[True]), sum(right[False]) / len(right[False])


def best_threshold(cases: Sequence[Case], scores: Sequence[float]) -> float:
    """The one with the best balanced accuracy. Scores above the product's are not exact."""
    options = sorted({score for score in scores if 0 < score < THRESHOLD} | {THRESHOLD})
    return max(options, key=lambda threshold: sum(rates(cases, scores, threshold)))


def report(cases: Sequence[Case], scores: Sequence[float], threshold: float) -> str:
    kept, caught = rates(cases, scores, threshold)
    lines = [
        f"  threshold {threshold:.3f}: true kept {kept:.3f}, false caught {caught:.3f}, "
        f"balanced accuracy {(kept + caught) / 2:.3f}"
    ]
    pairs = zip(cases, scores, strict=True)
    right = Counter(case.kind for case, score in pairs if (score >= threshold) == case.true)
    for (true, kind), total in sorted(Counter((case.true, case.kind) for case in cases).items()):
        lines.append(f"    {kind:<22}{right[kind]:>4} of {total:<4}{'kept' if true else 'caught'}")
    return "\n".join(lines)


def _run(title: str, cases: Sequence[Case], verifier: Verifier, *, graded: bool) -> list[float]:
    wall, cpu = time.perf_counter(), time.process_time()
    scores = score_cases(cases, verifier, graded=graded)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    cost = f"{wall / len(cases):.2f} s a sentence ({cpu / len(cases):.2f} s of CPU)"
    click.echo(f"{title}: {len(cases)} sentences, {cost}\n{report(cases, scores, THRESHOLD)}")
    return scores


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--only", type=click.Choice(["planted", "scifact"]), help="Run one of the two sets.")
@click.option("--train", is_flag=True, help="Run only the training splits, as when tuning.")
def main(data: Path, only: str | None, train: bool) -> None:
    """Measure the checker on planted errors and on SciFact. DATA holds iclr2026/ and scifact/."""
    try:
        verifier = Verifier(load_settings())
        verifier.load()
        if only != "scifact":
            split = "train" if train else "test"
            _run(f"Planted errors, {split}", planted_cases(data, split), verifier, graded=False)
        if only != "planted":
            cases = scifact_cases(data, "train")
            scores = _run("SciFact, train", cases, verifier, graded=True)
            fitted = best_threshold(cases, scores)
            if not train:
                cases = scifact_cases(data, "dev")
                scores = _run("SciFact, dev", cases, verifier, graded=True)
            click.echo(
                f"The same, at the threshold fitted on train:\n{report(cases, scores, fitted)}"
            )
    except CitewellError as error:
        raise click.ClickException(str(error)) from None


if __name__ == "__main__":
    main()

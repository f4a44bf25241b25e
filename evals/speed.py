"""citewell and the tutorial chain, timed side by side: `python -m evals.speed DATA_FOLDER`."""

import hashlib
import json
import platform
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import Any

import click

from evals import tutorial
from evals.benchmarks import BENCHMARKS, benchmark_questions, corpus_records
from evals.processes import measure
from evals.question_file import UNANSWERABLE_KINDS, Question, sample
from evals.speed_probes import Measures
from evals.tables import aligned
from rag.errors import CitewellError, UsageError
from rag.models.hub import model_folder
from rag.models.runtime import cpu_threads

ROWS = {
    "first-answer": "Start to first cited answer (s)",
    "first-answer-served": "The same, in a running server (s)",
    "index": "Whole index built (s)",
    "evidence": "Evidence or refusal, median (s)",
    "answer": "Whole answer from the LLM, median (s)",
    "search": "Search as a new process (s)",
    "help": "citewell --help (s)",
    "memory": "Peak memory when serving (GB)",
    "preparation": "Peak memory of first-run preparation (GB)",
}
Command = Callable[..., None]

CHAINS = ("citewell", "tutorial")

_SERVING = {"evidence", "answer", "memory"}
_PYTHON = (sys.executable, "-P")
_CITEWELL = (*_PYTHON, "-c", "from ui.cli.main import main; main()")
_REPEATS = 3


@dataclass(frozen=True)
class Bench:
    """One chain's inputs, and its measures as they come in."""

    papers: Path
    index: Path
    llm: str
    questions: list[str]
    query: str
    """For the search row."""
    found: Measures = field(default_factory=dict)

    def command(self, probe: str, **changes: str) -> list[str]:
        job = {
            "papers": str(self.papers),
            "index": str(self.index),
            "llm": self.llm,
            "query": self.query,
        }
        job_json = json.dumps(job | changes | {"questions": self.questions, "started": time.time()})
        return [*_PYTHON, "-m", "evals.speed_probes", probe, job_json]

    def probe(self, name: str, variables: dict[str, str] | None = None, **changes: str) -> float:
        """Runs a probe, keeps its measures, and returns its peak memory."""
        click.echo(f"Running {name}", err=True)
        measured = measure(self.command(name, **changes), variables=variables)
        self.found.update(json.loads(measured.output.splitlines()[-1]))
        return measured.peak_gb

    def build(self, probe: str, *, timed: bool) -> None:
        """Builds the index from nothing if that is being timed, or if no whole one is kept."""
        built = self.index.with_suffix(".built")
        if timed or not built.exists():
            built.unlink(missing_ok=True)
            shutil.rmtree(self.index, ignore_errors=True)
            self.probe(probe)
            built.touch()


def time_citewell(bench: Bench, rows: set[str]) -> None:
    llm = bench.llm if rows & {"answer", "memory"} else "none"
    if "help" in rows:
        bench.found["help"] = _median_seconds([*_CITEWELL, "--help"])
    if rows - {"help", "preparation"}:
        bench.probe("prepare", llm=llm)  # No other row is to pay for a first run.
    if "preparation" in rows:
        with tempfile.TemporaryDirectory(dir=bench.index.parent) as empty:
            bench.found["preparation"] = bench.probe("prepare", {"CITEWELL_CACHE": empty})
    for row in sorted(rows & {"first-answer", "first-answer-served"}):
        with tempfile.TemporaryDirectory(dir=bench.index.parent) as empty:
            bench.probe(row.replace("-", "_"), index=str(Path(empty) / "library"))
    if rows & {"index", "search", *_SERVING}:
        bench.build("index", timed="index" in rows)
    if "search" in rows:
        search = [*_CITEWELL, "search", "--library", str(bench.index), "--", bench.query]
        bench.found["search"] = _median_seconds(search)
    if rows & _SERVING:
        bench.found["memory"] = bench.probe("serve", llm=llm)


def time_tutorial(bench: Bench, rows: set[str]) -> None:
    if rows - {"help", "preparation", "first-answer-served"}:
        model_folder(tutorial.EMBEDDER)  # Downloads are not timed.
        bench.build("tutorial_index", timed=bool(rows & {"index", "first-answer"}))
    if "search" in rows:
        bench.found["search"] = _median_seconds(bench.command("tutorial_search"))
    if rows & _SERVING:
        model_folder(tutorial.llm_name(bench.llm))
        bench.found["memory"] = bench.probe("tutorial_serve")


def _median_seconds(command: Sequence[str]) -> float:
    return median(measure(command).seconds for _ in range(_REPEATS))


def choose_inputs(
    data: Path, *, papers: int | None, questions: int
) -> tuple[list[dict[str, Any]], list[Question]]:
    """Papers, the questions' own first; and questions, the answerable ones first."""
    every = benchmark_questions(BENCHMARKS["iclr"], data)
    asked = sample([q for q in every if not q.history and q.kind != "chinese"], questions)
    asked.sort(key=lambda question: question.kind in UNANSWERABLE_KINDS)
    gold = {paper for question in asked for paper in question.gold}
    records = sorted(corpus_records(BENCHMARKS["iclr"], data), key=lambda p: p["id"] not in gold)
    return records[:papers], asked


def side_by_side(rows: Sequence[str], found: dict[str, Measures]) -> dict[str, Any]:
    """Each row's two measures, and the tutorial chain's divided by citewell's."""
    table = {}
    for row in rows:
        ours, theirs = (found.get(chain, {}).get(row) for chain in CHAINS)
        cells = {"citewell": ours, "tutorial": theirs, "ratio": ours and theirs and theirs / ours}
        table[row] = {key: value and round(value, 3) for key, value in cells.items()}
    return table


def _text(result: dict[str, Any]) -> str:
    lines = [
        [ROWS[row], *("-" if value is None else f"{value:.2f}" for value in cells.values())]
        for row, cells in result["rows"].items()
    ]
    heading = "{papers:,} papers, {llm}, {threads} threads on {machine}".format(**result)
    return heading + "\n" + aligned([["", *CHAINS, "ratio"], *lines])


def _count(flag: str, default: int | None, description: str) -> Callable[[Command], Command]:
    kind = click.IntRange(1)
    return click.option(flag, type=kind, default=default, show_default=True, help=description)


@click.command()
@click.argument("data", metavar="DATA_FOLDER", type=click.Path(path_type=Path))
@_count("--papers", None, "Index only this many of the ICLR papers.")
@_count("--questions", 12, "Questions for citewell.")
@_count("--tutorial-questions", 3, "How many of those the tutorial chain's slow LLM answers.")
@click.option("--row", "rows", type=click.Choice(list(ROWS)), multiple=True, help="Only these.")
@click.option("--only", type=click.Choice(CHAINS), help="Time one chain alone.")
@click.option("--llm", default="local", metavar="SPEC", help="local or local:NAME, for both.")
@click.option("--work", type=click.Path(path_type=Path), help="Keep and reuse the indexes here.")
@click.option("--json", "as_json", is_flag=True, help="Print only JSON.")
def main(
    *,
    data: Path,
    papers: int | None,
    questions: int,
    tutorial_questions: int,
    rows: Sequence[str],
    only: str | None,
    llm: str,
    work: Path | None,
    as_json: bool,
) -> None:
    """Time citewell and the tutorial chain, each measure in a fresh process."""
    rows = [row for row in ROWS if row in rows or not rows]
    try:
        if llm.partition(":")[0] != "local":
            raise UsageError(f"Both chains must run the LLM here. Use local:NAME, not {llm}.")
        records, asked = choose_inputs(data, papers=papers, questions=questions)
        if work:
            work.mkdir(parents=True, exist_ok=True)
    except (CitewellError, OSError) as error:
        raise click.ClickException(str(error)) from None

    texts = [question.question for question in asked]
    # A query that names its paper would skip the rescoring, and flatter the search row.
    query = next((q.question for q in asked if q.kind == "find_paper"), texts[0])
    lines = sorted(json.dumps(record) + "\n" for record in records)
    corpus = "".join(lines).encode()
    found: dict[str, Measures] = {}
    errors = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(work or scratch).resolve() / hashlib.sha256(corpus).hexdigest()[:12]
        folder.mkdir(exist_ok=True)
        (folder / "papers.jsonl").write_bytes(corpus)
        plans = {"citewell": (time_citewell, texts)}
        plans["tutorial"] = (time_tutorial, texts[:tutorial_questions])
        for chain in [only] if only else CHAINS:
            time_chain, chain_questions = plans[chain]
            bench = Bench(folder / "papers.jsonl", folder / chain, llm, chain_questions, query)
            found[chain] = bench.found
            try:
                time_chain(bench, set(rows))
            except CitewellError as error:  # The minutes spent on other rows are not thrown away.
                errors.append(f"{chain}: {error}")

    result = {
        "papers": len(records),
        "llm": llm,
        "threads": cpu_threads(),
        "machine": f"{platform.system()} {platform.machine()}",
        "answers_written": {chain: m.get("answers_written", 0) for chain, m in found.items()},
        "rows": side_by_side(rows, found),
    }
    if as_json:
        click.echo(json.dumps(result))
    else:
        click.echo(_text(result))
    if errors:
        raise click.ClickException(" ".join(errors))


if __name__ == "__main__":
    main()

"""Kills `add` at many moments, and checks that nothing is lost or doubled.

    python -m evals.soak [--kills 50]

The papers and the embedder are synthetic. The store, Chroma and the kills are real.
"""

import json
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import click

from evals.synthetic import WordHashEmbedder, synthetic_papers
from rag.library import Library
from rag.paper import Paper
from rag.settings import Settings

MOMENTS = ("starting", "reading", "embedding", "chroma", "flush")
"""`flush` is the instant at which Chroma rewrites its index file, which breaks a collection."""

_STAGES = {
    "starting": "Opening",
    "reading": "Opened",
    "embedding": "Embedding papers",
    "chroma": "Writing the vector index",
    "flush": "Writing the vector index",
}
# The longest wait after a stage begins, for each paper of the run.
_SECONDS_A_PAPER = {"starting": 1e-5, "reading": 1e-3, "embedding": 4e-4, "chroma": 4e-4}
_FLUSHED_FILE = "index_metadata.pickle"
_WINDOW = 120  # Two chunks to a paper, so that half a paper would show.
_PROBES = 40


@dataclass(frozen=True)
class Round:
    moment: str
    killed: bool
    faults: list[str]


def soak_round(folder: Path, moment: str, papers: int, *, before: int, seed: int) -> Round:
    """Start from `before` papers, kill an add of `papers`, then resume and check."""
    expected = list(synthetic_papers(papers, seed=seed))
    embedder = _embedder()
    if before:
        with Library.open(folder, Settings(), create=True, embedder=embedder) as library:
            library.add(expected[:before])
    killed, acknowledged = _kill_an_add(folder, moment, papers, seed)
    with Library.open(folder, Settings(), create=True, embedder=embedder) as library:
        held = list(library.papers())
        faults = list(_faults(library, held))
        if held != expected[: len(held)] or len(held) < max(before, acknowledged):
            faults.append("papers that were reported as stored are missing or changed")
        pending, embedder.embedded = library.pending(), 0
        report = library.add(expected)
        if (report.added, report.updated) != (papers - len(held), 0):
            faults.append(f"the second add reported {report}")
        if embedder.embedded != 2 * (pending + report.added):
            faults.append(f"{embedder.embedded} chunks embedded for {pending} pending papers")
        if list(library.papers()) != expected:
            faults.append("papers are lost or doubled after resuming")
        faults += _faults(library, expected)
        if library.needs_index() or library.info()["chunks"] != 2 * papers:
            faults.append("the indexes are not whole after resuming")
    if (in_chroma := _searchable_in_chroma(folder)) != 2 * papers:
        faults.append(f"Chroma holds {in_chroma} of {2 * papers} vectors")
    return Round(moment, killed, faults)


def add_in_this_process(folder: str, papers: str, seed: str) -> None:
    """The victim. It names each stage on standard output, so that a kill can be aimed."""
    embedder = _embedder()
    records = list(synthetic_papers(int(papers), seed=int(seed)))

    def report(stage: str, done: int = 0, total: int | None = None) -> None:
        print(json.dumps([stage, done]), flush=True)

    report("Opening")
    library = Library.open(Path(folder), Settings(), create=True, embedder=embedder)
    report("Opened")
    library.add(records, progress=report)


def start_add(folder: Path, papers: int, seed: int) -> "subprocess.Popen[str]":
    code = "import sys, evals.soak; evals.soak.add_in_this_process(*sys.argv[1:])"
    command = [sys.executable, "-c", code, str(folder), str(papers), str(seed)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def _embedder() -> WordHashEmbedder:
    return WordHashEmbedder(64, window=_WINDOW)


def _kill_an_add(folder: Path, moment: str, papers: int, seed: int) -> tuple[bool, int]:
    """Whether the kill came before the add's end, and how many papers it had reported."""
    flushed = _flushes(folder)
    with start_add(folder, papers, seed) as process:
        assert process.stdout is not None
        lines = []
        for line in process.stdout:
            lines.append(line)
            if json.loads(line)[0] == _STAGES[moment]:
                break
        if moment == "flush":
            while process.poll() is None and _flushes(folder) == flushed:
                pass
        else:
            time.sleep(random.Random(seed).random() * _SECONDS_A_PAPER[moment] * papers)
        running = process.poll() is None
        process.kill()
        lines += process.stdout.readlines()
    events = [json.loads(line) for line in lines if line.endswith("\n")]
    return running, max((done for stage, done in events if stage == "Reading papers"), default=0)


def _flushes(folder: Path) -> list[int]:
    return [path.stat().st_mtime_ns for path in folder.glob(f"chroma/*/*/{_FLUSHED_FILE}")]


def _faults(library: Library, papers: list[Paper]) -> Iterator[str]:
    if len(library) != len(papers):
        yield f"the library counts {len(library)} papers and lists {len(papers)}"
    vectors = library.vectors([paper.id for paper in papers])
    if len(vectors) != len(papers) - library.pending() or {*map(len, vectors.values())} - {2}:
        yield "some paper has too few or too many vectors"
    for paper in islice(papers[::-1], 0, None, len(papers) // _PROBES + 1):
        by_title = library.keyword_search([paper.title], None, titles_only=True)
        if [id_ for id_, _ in by_title] != [paper.id]:
            yield f"keyword search does not find {paper.id} once"
        if paper.id in vectors and library.dense_search(vectors[paper.id][0], 1)[0][0] != paper.id:
            yield f"dense search does not find {paper.id}"


def _searchable_in_chroma(folder: Path) -> int:
    """Asks Chroma itself, since the library would hide a fault by scanning."""
    import chromadb

    (path,) = (folder / "chroma").iterdir()
    with chromadb.PersistentClient(path) as client:  # type: ignore[attr-defined]
        found = client.get_collection("chunks", embedding_function=None).get(include=["embeddings"])
        return len(found["embeddings"])


@click.command(help=__doc__)
@click.option("--kills", default=50, type=click.IntRange(1), show_default=True)
@click.option("--papers", default=800, type=click.IntRange(10), show_default=True)
def main(kills: int, papers: int) -> None:
    rounds: list[Round] = []
    seed = 0
    while len(rounds) < kills:
        moment = MOMENTS[len(rounds) % len(MOMENTS)]
        # Every other round adds to a library that is already whole.
        before = papers // 4 * (len(rounds) % 2)
        with tempfile.TemporaryDirectory() as folder:
            result = soak_round(Path(folder), moment, papers, before=before, seed=seed)
        seed += 1
        # An add that finished before its kill proves nothing, and is tried again.
        if result.killed or result.faults:
            rounds.append(result)
            click.echo(f"{len(rounds):3} {moment:10} {'; '.join(result.faults) or 'whole'}")
    failed = sum(bool(result.faults) for result in rounds)
    click.echo(f"{kills} kills, {failed} with faults (synthetic papers and embedder)")
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()

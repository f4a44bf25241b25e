"""Kills `add` at many moments, and checks that nothing is lost or doubled.

    python -m evals.soak [--kills 50]

The papers and the embedder are synthetic. The store, Chroma and the kills are real.
"""

import itertools
import json
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import click
import psutil

from evals.synthetic import WordHashEmbedder, synthetic_papers
from rag.library import Library, chroma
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
_FLUSHED_FILE = "chroma/*/*/index_metadata.pickle"
_WINDOW = 120  # Two chunks to a paper, so that half a paper would show.
_PROBES = 40
_CHUNKS_TO_A_FLUSH = 25  # Far fewer than usual, for many flushes to aim at.
_MOST_TRIES = 20
_SETTINGS = Settings.model_validate({})  # The defaults, whatever the environment says.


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
        with Library.open(folder, _SETTINGS, create=True, embedder=embedder) as library:
            library.add(expected[:before])
    killed, acknowledged = _kill_an_add(folder, moment, papers, seed)
    with Library.open(folder, _SETTINGS, create=True, embedder=embedder) as library:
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
    chroma.BATCH = _CHUNKS_TO_A_FLUSH
    embedder = _embedder()
    records = list(synthetic_papers(int(papers), seed=int(seed)))

    def report(stage: str, done: int = 0, total: int | None = None) -> None:
        print(json.dumps([stage, done]), flush=True)

    report("Opening")
    library = Library.open(Path(folder), _SETTINGS, create=True, embedder=embedder)
    report("Opened")
    library.add(records, progress=report)


def start_add(folder: Path, papers: int, seed: int) -> "subprocess.Popen[str]":
    code = "import sys, evals.soak; evals.soak.add_in_this_process(*sys.argv[1:])"
    command = [sys.executable, "-c", code, str(folder), str(papers), str(seed)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def _embedder() -> WordHashEmbedder:
    return WordHashEmbedder(64, window=_WINDOW)


def _kill_an_add(folder: Path, moment: str, papers: int, seed: int) -> tuple[bool, int]:
    """Whether the kill hit its moment, and how many papers the add had reported."""
    with start_add(folder, papers, seed) as process:
        assert process.stdout is not None
        lines = []
        for line in process.stdout:
            lines.append(line)
            if json.loads(line)[0] == _STAGES[moment]:
                break
        if moment == "flush":
            _freeze_in_flush(folder, process)
        else:
            time.sleep(random.Random(seed).random() * _SECONDS_A_PAPER[moment] * papers)
        hit = process.poll() is None
        process.kill()
        lines += process.stdout.readlines()
    if moment == "flush":
        hit = any(map(_torn, folder.glob(_FLUSHED_FILE)))
    events = [json.loads(line) for line in lines if line.endswith("\n")]
    return hit, max((done for stage, done in events if stage == "Reading papers"), default=0)


def _freeze_in_flush(folder: Path, process: "subprocess.Popen[str]") -> None:
    """The file is torn for under a millisecond, so freeze at each change and look again."""
    victim = psutil.Process(process.pid)
    while process.poll() is None and not (paths := list(folder.glob(_FLUSHED_FILE))):
        time.sleep(0.01)
    while process.poll() is None:
        if _torn(paths[0]):
            victim.suspend()
            time.sleep(0.05)
            if _torn(paths[0]):
                return
            victim.resume()
        time.sleep(0.0001)


def _torn(path: Path) -> bool:
    return not path.read_bytes().endswith(b".")  # Every whole pickle does.


def _faults(library: Library, papers: list[Paper]) -> Iterator[str]:
    if len(library) != len(papers):
        yield f"the library counts {len(library)} papers and lists {len(papers)}"
    vectors = library.vectors([paper.id for paper in papers])
    if len(vectors) != len(papers) - library.pending() or {*map(len, vectors.values())} - {2}:
        yield "some paper has too few or too many vectors"
    for paper in papers[:: -(len(papers) // _PROBES + 1)]:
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
@click.option("--moment", "moments", type=click.Choice(MOMENTS), multiple=True, default=MOMENTS)
def main(kills: int, papers: int, moments: tuple[str, ...]) -> None:
    seeds = itertools.count()
    failed = missed = 0
    for number in range(kills):
        moment = moments[number % len(moments)]
        # Every other round adds to a library that is already whole.
        before = papers // 4 * (number % 2)
        for seed in itertools.islice(seeds, _MOST_TRIES):
            with tempfile.TemporaryDirectory() as folder:
                result = soak_round(Path(folder), moment, papers, before=before, seed=seed)
            if result.killed or result.faults:
                break
            missed += 1
        else:
            raise click.ClickException(f"No kill hit the {moment}. Try more --papers.")
        failed += bool(result.faults)
        click.echo(f"{number + 1:3} {moment:10} {'; '.join(result.faults) or 'whole'}")
    click.echo(f"{kills} kills, {failed} with faults; {missed} more came late and were repeated.")
    click.echo("The papers and the embedder are synthetic.")
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()

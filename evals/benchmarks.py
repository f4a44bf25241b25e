"""Public data sets: their questions, and libraries of their papers that are built once."""

import hashlib
import json
import lzma
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evals.question_file import Question, read_json_lines, read_questions
from rag.errors import CitewellError
from rag.progress import Progress, silent
from rag.settings import Settings

if TYPE_CHECKING:
    from rag.engine import Engine


@dataclass(frozen=True)
class Benchmark:
    """File names are relative to the data folder."""

    corpus: str
    corpus_files: tuple[str, ...]
    question_file: str
    retrieval_only: bool = True


BENCHMARKS = {
    "iclr": Benchmark("iclr", ("iclr2026/papers.jsonl",), "iclr2026/questions.jsonl", False),
    "litsearch": Benchmark(
        "litsearch", ("litsearch/paper_ids.txt", "acl/papers.jsonl.xz"), "litsearch/questions.jsonl"
    ),
    "scifact": Benchmark("scifact", ("scifact/corpus.jsonl",), "scifact/claims_dev.jsonl"),
    "scifact-train": Benchmark("scifact", ("scifact/corpus.jsonl",), "scifact/claims_train.jsonl"),
}


def benchmark_questions(benchmark: Benchmark, data: Path) -> list[Question]:
    path = _existing(data, benchmark.question_file)
    if benchmark.corpus != "scifact":
        return read_questions(path)
    try:
        return [
            Question(
                id=str(claim["id"]),
                question=claim["claim"],
                kind="claim",
                gold=tuple(str(paper) for paper in claim["cited_doc_ids"]),
            )
            for _, claim in read_json_lines(path)
        ]
    except (KeyError, TypeError):
        raise CitewellError(f"{path} is not a file of SciFact claims. Download it again.") from None


def corpus_records(benchmark: Benchmark, data: Path) -> Iterator[dict[str, Any]]:
    """The papers, as records that `citewell add` reads from JSON Lines."""
    paths = [_existing(data, name) for name in benchmark.corpus_files]
    try:
        if benchmark.corpus == "litsearch":
            wanted = set(paths[0].read_text(encoding="utf-8-sig").split())
            with lzma.open(paths[1], "rt", encoding="utf-8") as lines:
                yield from (paper for paper in map(json.loads, lines) if paper["id"] in wanted)
        elif benchmark.corpus == "scifact":
            for _, paper in read_json_lines(paths[0]):
                abstract = " ".join(sentence.strip() for sentence in paper["abstract"])
                yield {"id": str(paper["doc_id"]), "title": paper["title"], "abstract": abstract}
        else:
            yield from (paper for _, paper in read_json_lines(paths[0]))
    except (KeyError, TypeError, ValueError, EOFError, lzma.LZMAError):
        raise CitewellError(f"{paths[-1]} is damaged or another file. Get it again.") from None


def benchmark_engine(
    benchmark: Benchmark, data: Path, settings: Settings, progress: Progress = silent
) -> "Engine":
    """A named library is used as it is. Otherwise one is kept for each corpus and embedder."""
    from rag.engine import Engine

    if settings.library is not None:
        return Engine(settings, progress=progress)
    digest = hashlib.sha256(f"{settings.preset} {settings.embedder}".encode())
    for name in benchmark.corpus_files:
        digest.update(_existing(data, name).read_bytes())
    folder = settings.cache / "benchmarks" / f"{benchmark.corpus}-{digest.hexdigest()[:12]}"
    papers, added = folder / "papers.jsonl", folder / "added"
    own = settings.model_copy(update={"library": folder / "library"})
    engine = Engine(own, create=True, progress=progress)
    if not added.exists():
        lines = [json.dumps(record) + "\n" for record in corpus_records(benchmark, data)]
        papers.write_text("".join(lines), encoding="utf-8")
        engine.add([papers], index=False, progress=progress)
        added.touch()
    engine.own_library().index(progress)
    return engine


def _existing(data: Path, name: str) -> Path:
    if not (data / name).is_file():
        raise CitewellError(f"{data / name} is missing. Name the data folder that holds {name}.")
    return data / name

"""The starter corpus: model-written summaries, in a library of their own in the cache."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from rag.library import Library
from rag.paper import Paper
from rag.retrieval.terms import stems
from rag.settings import Settings
from rag.text.names import NAMES_VERSION

_PACKAGED = Path(__file__).with_name("starter.jsonl")
SEEDS = Path(__file__).parents[1] / "seeds"

# On the 38 starter papers, a summary shares over half of its rare words with its own abstract,
# and under a fifth with any other.
_SAME_PAPER_FROM = 0.4


def open_starter(settings: Settings, *, with_dropped: bool = True) -> Library:
    """Its papers are stored and found by keyword; embedding them is left to the caller."""
    summaries = _PACKAGED if _PACKAGED.exists() else SEEDS / "starter.jsonl"
    dropped = _dropped_files() if with_dropped and not _PACKAGED.exists() else []
    digest = hashlib.sha256(summaries.read_bytes() + str(NAMES_VERSION).encode())
    for path in dropped:
        digest.update(f"{path}{path.stat().st_size}{path.stat().st_mtime_ns}".encode())
    folder = settings.cache.expanduser() / "starter" / digest.hexdigest()[:16]
    local = settings.model_copy(update={"chroma_url": None})
    library = Library.open(folder, local, create=True)
    if not (folder / "complete").exists():
        library.add(_papers(summaries, dropped), index=False)
        (folder / "complete").touch()
    return library


def _dropped_files() -> list[Path]:
    ours = {SEEDS / "starter.jsonl", SEEDS / "README.md"}
    files = (path for path in SEEDS.rglob("*") if path.is_file() and path not in ours)
    return sorted(path for path in files if not path.name.startswith("."))


def _papers(summaries_file: Path, dropped: list[Path]) -> Iterator[Paper]:
    """The dropped papers, and the summaries of all others."""
    from rag.readers import read_paths

    summaries = [p for p in read_paths([summaries_file]) if isinstance(p, Paper)]
    words = [stems(summary.abstract) for summary in summaries]
    rare = {
        summary: {word for word in own if sum(word in other for other in words) <= 2}
        for summary, own in zip(summaries, words, strict=True)
    }
    for paper in read_paths(dropped) if dropped else ():
        if not isinstance(paper, Paper):
            continue
        present = stems(paper.abstract)
        shares = {summary: len(own & present) / len(own) for summary, own in rare.items()}
        summary = max(shares, key=shares.__getitem__, default=None)
        if summary and shares[summary] >= _SAME_PAPER_FROM:
            del rare[summary]
            if paper.title_derived:
                paper = replace(
                    summary, abstract=paper.abstract, original=paper.original, model_written=False
                )
        yield paper
    yield from (replace(summary, source="starter") for summary in rare)

"""Time and memory while one library is filled: `python -m evals.growth FILE NEW_FOLDER`."""

import itertools
import json
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
import psutil

from evals.scale import refuse_existing
from rag.engine import Engine
from rag.errors import CitewellError
from rag.settings import Settings, load_settings

PARTS = 5


@dataclass(frozen=True)
class Sample:
    done: int
    seconds: float
    cpu_seconds: float
    memory: int


def growth(settings: Settings, path: Path) -> dict[str, Any]:
    """Adds a file as `citewell add` does, and gives each stage's cost in parts of equal work."""
    refuse_existing(settings.library_folder)
    process = psutil.Process()

    def sample(done: int) -> Sample:
        return Sample(done, time.perf_counter(), time.process_time(), process.memory_info().rss)

    stages: dict[str, list[Sample]] = defaultdict(list)
    engine = Engine(settings, create=True)
    try:
        engine.own_library().embedder.embed_query("Loading the model is not part of any stage.")
        start = sample(0)
        report = engine.add(
            [path], progress=lambda name, done, _: stages[name].append(sample(done))
        )
        end = sample(0)
        vectors = engine.own_library().info()["chunks"]
    finally:
        engine.close()
    return {
        "papers": report.added,
        "vectors": vectors,
        "seconds": round(end.seconds - start.seconds),
        "cpu_seconds": round(end.cpu_seconds - start.cpu_seconds),
        "stages": {name: in_parts(samples) for name, samples in stages.items()},
    }


def in_parts(samples: list[Sample]) -> list[dict[str, float]]:
    """If time is linear and memory bounded, every part reads the same."""
    cuts = sorted({(len(samples) - 1) * part // PARTS for part in range(PARTS + 1)})
    parts = []
    for first, last in itertools.pairwise(cuts):
        before, after = samples[first], samples[last]
        if count := after.done - before.done:
            parts.append(
                {
                    "up_to": after.done,
                    "ms_each": round(1000 * (after.seconds - before.seconds) / count, 2),
                    "cpu_ms_each": round(
                        1000 * (after.cpu_seconds - before.cpu_seconds) / count, 2
                    ),
                    "memory_mb": round(max(s.memory for s in samples[first : last + 1]) / 1e6),
                }
            )
    return parts


@click.command()
@click.argument("file", type=Path)
@click.argument("folder", metavar="NEW_FOLDER", type=Path)
def main(file: Path, folder: Path) -> None:
    """Add FILE to a new library, and print the cost of each fifth of each stage."""
    try:
        click.echo(json.dumps(growth(load_settings(library=folder), file), indent=2))
    except CitewellError as error:
        raise click.ClickException(str(error)) from None


if __name__ == "__main__":
    main()

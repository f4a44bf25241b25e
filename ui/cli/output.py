"""Results go to standard output; progress and warnings go to standard error."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from rag.paper import MODEL_WRITTEN_LABEL, Paper
from rag.progress import Progress

# Escape sequences in a title or an answer would otherwise drive the terminal.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_BYTES_FROM = 5_000_000


def show(text: str = "") -> None:
    click.echo(_CONTROL.sub("", text))


def warn(text: str) -> None:
    click.echo(_CONTROL.sub("", text), err=True)


def show_json(value: Any) -> None:
    line = json.dumps(value, ensure_ascii=False)
    # Some readers of JSON Lines take these for line ends.
    click.echo(re.sub("[\x7f-\x9f\u2028\u2029]", lambda m: f"\\u{ord(m[0]):04x}", line))


def paper_line(paper: Paper) -> str:
    details = [
        paper.venue or str(paper.year or ""),
        "title derived" if paper.title_derived else "",
        MODEL_WRITTEN_LABEL if paper.model_written else "",
    ]
    shown = "; ".join(detail for detail in details if detail)
    return f"{paper.title} ({shown})" if shown else paper.title


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """One bar on standard error for each stage that is reported."""
    bars: dict[str, Any] = {}

    def report(stage: str, done: int, total: int | None) -> None:
        if stage not in bars:
            if done == total:
                return
            from tqdm import tqdm

            for finished in bars.values():
                finished.close()
            bars.clear()
            large = (total or 0) >= _BYTES_FROM
            bars[stage] = tqdm(desc=stage, total=total, unit="", unit_scale=large, mininterval=1)
        bars[stage].total = total
        bars[stage].update(done - bars[stage].n)
        if done == total:
            bars.pop(stage).close()

    try:
        yield report
    finally:
        for bar in bars.values():
            bar.close()

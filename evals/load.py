"""Has several people hold conversations with one server, which it starts on loopback.

    python -m evals.load [--people 10] [--seconds 300] [--library DIR] [--llm SPEC]

Everyone opens with a paper of their own and then types the same follow-ups. A conversation is
crossed if a reply rests on other papers than it did when one person held it alone.
"""

import itertools
import json
import os
import re
import secrets
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import click
import httpx
import numpy as np
import psutil

from rag.errors import CitewellError
from rag.library import Library

Script = tuple[str, ...]

_OPENINGS = ('What does "{title}" propose?', "Is there a paper on {words}?")
_FOLLOW_UPS = ("What results does it report?", "What problem does it address?")
_PATIENCE_SECONDS = 600
_MEMORY_PERIODS = 10


@dataclass(frozen=True)
class Reply:
    asked: Script
    """The question, after the ones that led to it."""
    outcome: Literal["answered", "refused", "error"]
    detail: str = ""
    question: str = ""
    papers: tuple[str, ...] = ()
    evidence_seconds: float = 0.0
    total_seconds: float = 0.0
    by_llm: bool = False
    llm_busy: bool = False
    retry_seconds: float = 0.0


def ask(client: httpx.Client, asked: Script, *, quotes_only: bool = False) -> Reply:
    body = {"question": asked[-1], "history": asked[:-1], "quotes_only": quotes_only}
    began, evidence_seconds, name = time.perf_counter(), 0.0, ""
    try:
        with client.stream("POST", "/api/ask/stream", json=body) as response:
            if response.status_code == 503 and "Retry-After" in response.headers:
                return Reply(asked, "refused", retry_seconds=float(response.headers["Retry-After"]))
            if response.status_code != 200:
                return Reply(asked, "error", f"{response.status_code} {response.read()[:200]!r}")
            for line in response.iter_lines():
                field, _, value = line.partition(": ")
                name = value if field == "event" else name
                if (field, name) == ("data", "evidence"):
                    evidence_seconds = time.perf_counter() - began
                elif (field, name) == ("data", "error"):
                    return Reply(asked, "error", value)
                elif (field, name) == ("data", "done"):
                    answer = json.loads(value)
                    return Reply(
                        asked,
                        "answered",
                        question=answer["question"],
                        papers=tuple(paper["id"] for paper in answer["papers"]),
                        evidence_seconds=evidence_seconds,
                        total_seconds=time.perf_counter() - began,
                        by_llm=answer["llm"] != "none",
                        llm_busy=any("busy" in notice for notice in answer["notices"]),
                    )
    except httpx.HTTPError as error:
        return Reply(asked, "error", repr(error))
    return Reply(asked, "error", "the stream ended without an answer")


def summarise(
    alone: Sequence[Reply], together: Sequence[Reply], memory: Sequence[float]
) -> dict[str, Any]:
    expected = {reply.asked: (reply.asked[-1], reply.papers) for reply in alone}
    answered = [reply for reply in together if reply.outcome == "answered"]
    errors = [reply.detail for reply in (*alone, *together) if reply.outcome == "error"]
    periods = np.array_split(np.array(memory), min(_MEMORY_PERIODS, len(memory)))
    return {
        "answered": len(answered),
        "errors": len(errors),
        "first_errors": errors[:5],
        "crossed": sum((r.question, r.papers) != expected[r.asked] for r in answered),
        "refused": sum(reply.outcome == "refused" for reply in together),
        "written_by_llm": sum(reply.by_llm for reply in answered),
        "quoted_as_llm_busy": sum(reply.llm_busy for reply in answered),
        "evidence_seconds_alone": _spread([reply.evidence_seconds for reply in alone]),
        "evidence_seconds_together": _spread([reply.evidence_seconds for reply in answered]),
        "total_seconds_together": _spread([reply.total_seconds for reply in answered]),
        "memory_mb": [round(float(period.max()) / 1e6) for period in periods],
    }


def run_load(
    library: Path, llm: str, *, people: int, seconds: float, pause: float
) -> dict[str, Any]:
    with _server(library, llm) as (client, process):
        health = _wait_until_ready(client)
        scripts = _scripts(client, health["papers"], 2 * people)
        ask(client, ("Which paper is about evaluation?",))  # Loads whatever is left to load.
        click.echo(f"One person holds {len(scripts)} conversations.", err=True)
        alone = [ask(client, turn, quotes_only=True) for turn in _turns(scripts)]
        click.echo(f"{people} people ask for {seconds:g} seconds.", err=True)
        over = threading.Event()
        with ThreadPoolExecutor(people) as pool:
            own = (scripts[n % len(scripts) :: people] for n in range(people))
            talks = [pool.submit(_converse, client, theirs, pause, over) for theirs in own]
            try:
                memory = _watch_memory(process, seconds)
            finally:
                over.set()
        together = [reply for talk in talks for reply in talk.result()]
    facts = {"people": people, "seconds": seconds, "papers": health["papers"], "llm": health["llm"]}
    return facts | summarise(alone, together, memory)


def _converse(
    client: httpx.Client, scripts: Sequence[Script], pause: float, over: threading.Event
) -> list[Reply]:
    replies = []
    for turn in itertools.cycle(_turns(scripts)):
        replies.append(ask(client, turn))
        if over.wait(replies[-1].retry_seconds or pause):
            break
    return replies


def _turns(scripts: Sequence[Script]) -> list[Script]:
    return [script[: n + 1] for script in scripts for n in range(len(script))]


def _scripts(client: httpx.Client, papers: int, wanted: int) -> list[Script]:
    scripts: list[Script] = []
    for n, offset in enumerate(range(0, papers, max(papers // wanted, 1))[:wanted]):
        page = client.get("/api/papers", params={"offset": offset, "limit": 1}).json()
        title = page["papers"][0]["title"]
        words = title.rpartition(": ")[2].lower().rstrip("?.")
        scripts.append((_OPENINGS[n % 2].format(title=title, words=words), *_FOLLOW_UPS))
    return scripts


@contextmanager
def _server(library: Path, llm: str) -> Iterator[tuple[httpx.Client, psutil.Process]]:
    password = secrets.token_urlsafe()
    command = [sys.executable, "-P", "-c", "from ui.cli.main import main; main()", "serve"]
    command += ["--host", "127.0.0.1", "--port", "0", "--library", str(library), "--llm", llm]
    variables = os.environ | {"CITEWELL_PASSWORD": password}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=variables) as process:
        try:
            assert process.stdout is not None
            url = re.search(r"http://\S+", process.stdout.readline())
            if url is None:
                raise CitewellError("The server did not start. Its message is above.")
            with httpx.Client(
                base_url=url[0],
                auth=("load", password),
                timeout=_PATIENCE_SECONDS,
                limits=httpx.Limits(max_connections=None, max_keepalive_connections=0),
                trust_env=False,
            ) as client:
                yield client, psutil.Process(process.pid)
        finally:
            process.terminate()


def _wait_until_ready(client: httpx.Client) -> dict[str, Any]:
    """While vectors fill in, the same question can find other papers."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        health: dict[str, Any] = client.get("/api/health").json()
        if health["llm_ready"] and not health["pending"]:
            return health
        time.sleep(1)
    raise CitewellError("The server's LLM or index is not ready. Run `citewell doctor`.")


def _watch_memory(process: psutil.Process, seconds: float) -> list[float]:
    samples, deadline = [process.memory_info().rss], time.monotonic() + seconds
    while time.monotonic() < deadline:
        time.sleep(0.5)
        samples.append(process.memory_info().rss)
    return samples


def _spread(seconds: Sequence[float]) -> dict[str, float]:
    shares = {"median": 50, "p95": 95, "max": 100} if seconds else {}
    return {name: round(float(np.percentile(seconds, share)), 2) for name, share in shares.items()}


@click.command(help=__doc__)
@click.option("--people", default=10, type=click.IntRange(1, 200), show_default=True)
@click.option("--seconds", default=300.0, type=click.FloatRange(1), show_default=True)
@click.option("--pause", default=2.0, type=click.FloatRange(0), help="Seconds between questions.")
@click.option("--library", type=click.Path(path_type=Path), help="Default: the starter corpus.")
@click.option("--llm", default="local", show_default=True)
@click.option("--json", "as_json", is_flag=True, help="Print only JSON.")
def main(
    people: int, seconds: float, pause: float, library: Path | None, llm: str, as_json: bool
) -> None:
    try:
        if library and not Library.exists(library):
            raise CitewellError(f"There is no library in {library}. Make one with `citewell add`.")
        with tempfile.TemporaryDirectory() as empty:
            folder = library or Path(empty)
            report = run_load(folder, llm, people=people, seconds=seconds, pause=pause)
    except CitewellError as error:
        raise click.ClickException(str(error)) from None
    if as_json:
        click.echo(json.dumps(report))
    else:
        for name, value in report.items():
            click.echo(f"{name.replace('_', ' '):<26} {_shown(value)}")
    sys.exit(bool(report["errors"] or report["crossed"] or not report["answered"]))


def _shown(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} {figure}" for name, figure in value.items())
    return " ".join(map(str, value)) or "none" if isinstance(value, list) else str(value)


if __name__ == "__main__":
    main()

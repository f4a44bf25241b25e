"""The wall time and peak memory of a command."""

import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import psutil

from rag.errors import CitewellError

_SAMPLE_SECONDS = 0.05
# Finding descendants reads the whole process table, which would slow what is being timed.
_SAMPLES_PER_SEARCH = 10


@dataclass(frozen=True)
class Measured:
    seconds: float
    peak_gb: float
    """The highest sampled sum of resident memory over the process and all its descendants."""
    output: str


def measure(command: Sequence[str], *, variables: Mapping[str, str] | None = None) -> Measured:
    peak = 0
    ended = threading.Event()

    def watch(pid: int) -> None:
        nonlocal peak
        while not ended.is_set():
            family = _family(pid)
            for _ in range(_SAMPLES_PER_SEARCH):
                peak = max(peak, sum(map(_resident_bytes, family)))
                ended.wait(_SAMPLE_SECONDS)

    environment = os.environ | dict(variables or {})
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        started = time.perf_counter()
        with subprocess.Popen(command, stdout=output, stderr=errors, env=environment) as process:
            threading.Thread(target=watch, args=[process.pid], daemon=True).start()
            try:
                status = process.wait()
            finally:
                ended.set()
                process.kill()
        seconds = time.perf_counter() - started
        output.seek(0)
        errors.seek(0)
        if status:
            lines = errors.read().decode(errors="replace").strip().splitlines() or ["no message"]
            raise CitewellError(f"A measured process ended with status {status}: {lines[-1]}")
        return Measured(seconds, peak / 1e9, output.read().decode(errors="replace"))


def _family(pid: int) -> list[psutil.Process]:
    try:
        root = psutil.Process(pid)
        return [root, *root.children(recursive=True)]
    except psutil.Error:
        return []


def _resident_bytes(process: psutil.Process) -> int:
    try:
        return int(process.memory_info().rss)
    except psutil.Error:
        return 0

"""`citewell doctor`: what is in place and what is wrong. It downloads and changes nothing."""

import os
import platform
import shutil
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Literal

import click

from rag.errors import CitewellError
from rag.settings import Settings, config_path
from ui.cli.options import LIBRARY, LLM, json_option, with_settings
from ui.cli.output import show, show_json

Status = Literal["ok", "note", "problem"]
Result = tuple[Status, str]

_ROOM_FOR_MODELS = 2e9


@dataclass(frozen=True)
class Check:
    name: str
    status: Status
    detail: str


@click.command("doctor")
@json_option
@with_settings(*LIBRARY, *LLM)
def doctor_command(settings: Settings, as_json: bool) -> None:
    """Report on the library, models, device and LLM. Exits with 1 if there is a problem."""
    checks = []
    for name, examine in _examinations(settings):
        try:
            check = Check(name, *examine())
        except CitewellError as error:
            check = Check(name, "problem", str(error))
        checks.append(check)
        if not as_json:
            show(f"{check.status:<8} {check.name:<16} {check.detail}")
    healthy = all(check.status != "problem" for check in checks)
    if as_json:
        show_json({"ok": healthy, "checks": [asdict(check) for check in checks]})
    if not healthy:
        raise SystemExit(1)


def _examinations(settings: Settings) -> Iterator[tuple[str, Callable[[], Result]]]:
    from rag.models.checker import CHECKER
    from rag.models.presets import SENTENCE_RANKER, SPAN_READER, preset_of

    preset = preset_of(settings)
    models = {
        "embedder": settings.embedder or preset.embedder,
        "rescorer": preset.rescorer,
        "sentence ranker": SENTENCE_RANKER,
        "span reader": SPAN_READER,
        "checker": CHECKER,
    }
    yield "version", _version
    yield "settings", _settings_file
    yield "library", partial(_library, settings)
    yield "cache", partial(_cache, settings.cache.expanduser())
    yield from ((job, partial(_model, name)) for job, name in models.items() if name)
    yield "device", partial(_device, settings)
    yield "llm", partial(_llm, settings)


def _version() -> Result:
    python = f"Python {platform.python_version()}, {platform.system()} {platform.machine()}"
    return "ok", f"citewell {version('citewell')} on {python}."


def _settings_file() -> Result:
    path = config_path()
    return "ok", f"Read from {path}." if path.exists() else f"No file at {path}; none is needed."


def _library(settings: Settings) -> Result:
    from rag.library import Library

    folder = settings.library_folder
    empty = f"No papers in {folder}. Add some with `citewell add FILE`."
    if settings.library is None and not Library.exists(folder):
        return "note", f"{empty} The starter corpus is used meanwhile."
    with Library.open(folder, settings) as library:
        info = library.info()
    if not info["papers"]:
        return "note", empty
    held = f"{info['papers']:,} paper{'s' * (info['papers'] != 1)} in {info['folder']}"
    if info["chroma"] == "unreachable":
        return "problem", f"{held}. The Chroma server does not answer: check --chroma-url."
    if info["pending"]:
        return "note", f"{held}; {info['pending']:,} without vectors. Run `citewell reindex`."
    if info["chroma"] != "current":
        return "note", f"{held}; the vector index is out of date. Run `citewell reindex`."
    return "ok", f"{held}, all indexed."


def _cache(folder: Path) -> Result:
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        return "problem", f"Cannot write to {folder}. Point CITEWELL_CACHE at another folder."
    free = shutil.disk_usage(nearest).free
    room = f"{folder} has {free / 1e9:,.1f} GB free."
    if free < _ROOM_FOR_MODELS:
        return "note", f"{room} That may be too little to prepare a model."
    return "ok", room


def _model(name: str) -> Result:
    from rag.models.hub import cached_folder

    if cached_folder(name):
        return "ok", f"{name} is on this machine."
    if Path(name).expanduser().is_absolute() or name.startswith("."):
        return "problem", f"{name} is not a folder. Check --embedder."
    return "note", f"{name} is not downloaded yet; its first use will fetch it."


def _device(settings: Settings) -> Result:
    import psutil

    from rag.models.runtime import cpu_threads, pick_device

    memory = psutil.virtual_memory()
    room = f"{memory.available / 1e9:.1f} of {memory.total / 1e9:.1f} GB of memory free"
    return "ok", f"{pick_device(settings.device)}, {cpu_threads()} threads, {room}."


def _llm(settings: Settings) -> Result:
    from rag.models.llm import open_llm

    llm = open_llm(settings)
    if llm is None:
        return "ok", "None: answers are quotes."
    privacy = " Questions and abstracts leave this machine." if llm.leaves_machine else ""
    return "ok", llm.probe() + privacy

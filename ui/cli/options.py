"""Options that several commands share."""

import functools
import re
from collections.abc import Callable
from typing import Any

import click

from rag.errors import UsageError
from rag.paper import Filters
from rag.settings import Settings, load_settings

Command = Callable[..., None]

LIBRARY = ("library", "preset", "embedder", "device", "chroma_url")
LLM = ("llm", "llm_url")

_METAVARS = {"library": "DIR", "llm": "SPEC", "llm_url": "URL", "chroma_url": "URL", "port": "N"}

json_option = click.option("--json", "as_json", is_flag=True, help="Print only JSON.")


def with_settings(*names: str) -> Callable[[Command], Command]:
    """Give a command one flag for each named setting, and pass it `settings`."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**arguments: Any) -> None:
            flags = {name: arguments.pop(name) for name in names}
            command(settings=load_settings(**flags), **arguments)

        for name in reversed(names):
            field = Settings.model_fields[name]
            click.option(
                f"--{name.replace('_', '-')}",
                is_flag=field.annotation is bool,
                default=None,
                metavar=_METAVARS.get(name, name.upper()),
                help=field.description,
            )(run)
        return run

    return decorate


def with_filters(command: Command) -> Command:
    """Give a command the filter flags, and pass it `filters`."""

    @click.option("--year", metavar="YEARS", help="Only this year or range: 2024, 2020-2024.")
    @click.option("--venue", help="Only venues with these words, such as oral.")
    @click.option("--area", help="Only areas with these words.")
    @click.option("--author", help="Only papers by this author.")
    @click.option("--source", help="Only papers read from this file.")
    @functools.wraps(command)
    def run(year: str | None, **arguments: Any) -> None:
        first, last = _years(year)
        words = {name: arguments.pop(name) for name in ("venue", "area", "author", "source")}
        command(filters=Filters(year_from=first, year_to=last, **words), **arguments)

    return run


def _years(text: str | None) -> tuple[int | None, int | None]:
    if text is None:
        return None, None
    match = re.fullmatch(r"(\d{4})?([-–])?(\d{4})?", text.strip())
    if not match or not (match[1] or match[3]):
        raise UsageError(f"--year {text} is not a year. Write 2024, 2020-2024 or 2020-.")
    first, last = (int(year) if year else None for year in (match[1], match[3]))
    return (first, last) if match[2] else (first, first)

"""Commands that change or describe the library."""

from pathlib import Path

import click

from rag.engine import Engine
from rag.errors import CitewellError, UsageError
from rag.library import AddReport, Library
from rag.library.indexer import EMBEDDING_STAGE
from rag.models.runtime import give_way
from rag.paper import Filters
from rag.progress import Progress
from rag.settings import Settings
from ui.cli.options import LIBRARY, json_option, with_filters, with_settings
from ui.cli.output import paper_line, progress_bars, show, show_json, warn

_MOST_SHOWN = 20
_LONG_WAIT_PAPERS = 200
_CHROMA = {
    "current": "up to date",
    "due": "out of date, damaged or missing; `citewell reindex` rebuilds it",
    "unreachable": "the server does not answer; searches scan the stored vectors",
    "empty": "no vectors yet",
}


@click.command("add")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=Path)
@click.option(
    "--column",
    "columns",
    metavar="FIELD=NAME",
    multiple=True,
    help="The column of a table that holds a field, such as abstract=Summary. Repeatable.",
)
@json_option
@with_settings(*LIBRARY)
def add_command(
    settings: Settings, paths: tuple[Path, ...], columns: tuple[str, ...], as_json: bool
) -> None:
    """Read files and folders into the library, and index them."""
    named = _columns(columns)
    with progress_bars() as progress:
        engine = Engine(settings, create=True, progress=progress)
        report = engine.add(list(paths), columns=named or None, progress=_with_hint(progress))
    read = report.added + report.updated + report.unchanged
    if as_json:
        show_json(report.to_json())
    else:
        for item in report.skipped[:_MOST_SHOWN]:
            warn(f"Skipped {item.where}: {item.reason}")
        if len(report.skipped) > _MOST_SHOWN:
            warn(f"Skipped {len(report.skipped) - _MOST_SHOWN:,} more; --json lists them.")
        if read:
            show(f"{_summary(report)} The library has {_papers(len(engine.own_library()))}.")
    if not read:
        raise CitewellError("No paper could be read. Name files that hold abstracts.")


@click.command("list")
@json_option
@with_settings(*LIBRARY)
@with_filters
def list_command(settings: Settings, filters: Filters, as_json: bool) -> None:
    """Show every paper, or those that the filters allow."""
    library = _library_in_use(settings)
    shown = 0
    for paper in library.papers(filters):
        if as_json:
            show_json(paper.to_json())
        else:
            show(f"{paper.id}  {paper_line(paper)}")
        shown += 1
    if not shown:
        warn("No paper passes these filters." if len(library) else "The library is empty.")


@click.command("remove")
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--source", metavar="FILE", help="Remove the papers that were read from this file.")
@json_option
@with_settings(*LIBRARY)
def remove_command(
    settings: Settings, ids: tuple[str, ...], source: str | None, as_json: bool
) -> None:
    """Remove papers by id, DOI, arXiv id or OpenReview id. Your files are not touched."""
    if bool(ids) == bool(source):
        raise UsageError("Give either the ids that `citewell list` shows, or --source FILE.")
    library = _own_library(settings)
    if source:
        found = library.ids_from(_one_source(library, source))
    else:
        found = [_known_id(library, text) for text in ids]
    removed = library.remove(found)
    if as_json:
        show_json({"removed": removed})
    else:
        show(f"Removed {_papers(removed)}. The library has {_papers(len(library))}.")


@click.command("info")
@json_option
@with_settings(*LIBRARY)
def info_command(settings: Settings, as_json: bool) -> None:
    """Describe the library: its size, its sources and the state of its indexes."""
    info = _library_in_use(settings).info()
    if as_json:
        show_json(info)
        return
    waiting = f"; {_papers(info['pending'])} waiting for `citewell reindex`"
    show(f"Folder    {info['folder']} (format {info['format']}, {info['bytes'] / 1e6:,.1f} MB)")
    show(f"Papers    {info['papers']:,}")
    show(f"Vectors   {info['chunks']:,} by {info['embedder']}{waiting if info['pending'] else ''}")
    show(f"Chroma    {_CHROMA[info['chroma']]}")
    sources = list(info["sources"].items())
    for source, papers in sources[:_MOST_SHOWN]:
        show(f"Source    {source} ({_papers(papers)})")
    if len(sources) > _MOST_SHOWN:
        show(f"Source    {len(sources) - _MOST_SHOWN:,} more; --json lists them")


@click.command("reindex")
@json_option
@with_settings(*LIBRARY)
def reindex_command(settings: Settings, as_json: bool) -> None:
    """Rebuild the indexes from the store. Only text without a vector is embedded."""
    library = _own_library(settings)
    with progress_bars() as progress:
        library.reindex(progress)
    if as_json:
        show_json(library.info())
    else:
        show(f"Indexed {_papers(len(library))}.")


def _library_in_use(settings: Settings) -> Library:
    engine = Engine(settings)
    if engine.using_starter:
        warn(
            "Your library is empty, so this is the starter corpus. Add papers with `citewell add`."
        )
    return engine.library


def _own_library(settings: Settings) -> Library:
    engine = Engine(settings)
    if engine.using_starter:
        raise CitewellError("Your library is empty. Add papers with `citewell add FILE`.")
    return engine.own_library()


def _known_id(library: Library, text: str) -> str:
    paper = library.by_identifier(text)
    if paper is None:
        raise CitewellError(
            f"No paper has the id {text}, so none was removed. See `citewell list`."
        )
    return paper.id


def _one_source(library: Library, given: str) -> str:
    """Removing takes a whole path or file name, never the loose match that filters use."""
    sources = library.values("source")
    exact = [name for name in (given, str(Path(given).expanduser().resolve())) if name in sources]
    found = exact[:1] or [name for name in sources if Path(name).name == given]
    if len(found) != 1:
        what = f"{len(found)} sources are" if found else "No source is"
        raise CitewellError(f"{what} called {given}. Give a whole path from `citewell info`.")
    return found[0]


def _with_hint(progress: Progress) -> Progress:
    def report(stage: str, done: int, total: int | None) -> None:
        if stage == EMBEDDING_STAGE and not done and (total or 0) >= _LONG_WAIT_PAPERS:
            warn("You can ask already, in another terminal: keywords serve while vectors fill in.")
            give_way()
        progress(stage, done, total)

    return report


def _columns(options: tuple[str, ...]) -> dict[str, str]:
    columns = {}
    for option in options:
        field, _, name = (part.strip() for part in option.partition("="))
        if not field or not name:
            raise UsageError(f"--column {option} is not FIELD=NAME. Write, say, abstract=Summary.")
        columns[field.lower()] = name
    return columns


def _summary(report: AddReport) -> str:
    counts = [f"Added {report.added:,}, updated {report.updated:,}, unchanged {report.unchanged:,}"]
    if report.duplicates:
        counts.append(f"duplicates merged {report.duplicates:,}")
    if report.skipped:
        counts.append(f"skipped {len(report.skipped):,}")
    return ", ".join(counts) + "."


def _papers(count: int) -> str:
    return f"{count:,} paper{'' if count == 1 else 's'}"

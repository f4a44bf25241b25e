"""`citewell export`."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

import click

from rag.engine import Engine
from rag.errors import CitewellError
from rag.export import FORMATS, ExportReport, format_for, write_papers
from rag.paper import Filters, Paper
from rag.settings import Settings
from ui.cli.options import LIBRARY, with_filters, with_settings
from ui.cli.output import warn


@click.command("export")
@click.argument("file", required=False, type=Path)
@click.option(
    "--format",
    "format_name",
    type=click.Choice(list(FORMATS), case_sensitive=False),
    help="Default: what FILE's ending says, or else bibtex.",
)
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
@with_settings(*LIBRARY)
@with_filters
def export_command(
    settings: Settings, filters: Filters, file: Path | None, format_name: str | None, force: bool
) -> None:
    """Write the papers to FILE (.bib, .ris, .csv or .jsonl), or to standard output."""
    path = None if file is None or str(file) == "-" else file.expanduser()
    format_name = format_name or (format_for(path) if path else "bibtex")
    engine = Engine(settings)
    if engine.using_starter:
        warn("Your library is empty, so this is the starter corpus.")
    if not engine.library.count(filters):
        raise CitewellError("There is no paper to export. See `citewell list`, or drop a filter.")
    papers = engine.library.papers(filters)
    if path:
        report = _write_file(papers, path, format_name, force=force)
        warn(f"Wrote {report.papers:,} paper{'' if report.papers == 1 else 's'} to {path}.")
    else:
        report = write_papers(papers, sys.stdout, format_name)
    for warning in report.warnings:
        warn(f"Warning: {warning}")


def _write_file(
    papers: Iterable[Paper], path: Path, format_name: str, *, force: bool
) -> ExportReport:
    """The file appears whole or not at all."""
    # Excel takes a CSV file for UTF-8 only if it has a byte order mark.
    encoding = "utf-8-sig" if format_name == "csv" else "utf-8"
    try:
        target = path.resolve()
        if target.exists() and not (force and target.is_file()):
            fix = ", or give --force" if target.is_file() else ""
            raise CitewellError(f"{path} exists. Choose another name{fix}.")
        partial = target.with_name(f".citewell-{os.getpid()}.partial")
        try:
            with partial.open("w", encoding=encoding) as stream:
                report = write_papers(papers, stream, format_name)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise CitewellError(
            f"Cannot write {path}: {error.strerror}. Choose another place."
        ) from None
    return report

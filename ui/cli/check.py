"""`citewell check`."""

import itertools
import sys
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import click

from rag.answering.check import MAX_DRAFT_CHARACTERS, Finding, Passage, draft_sentences
from rag.engine import Engine
from rag.errors import UsageError
from rag.paper import Filters
from rag.settings import Settings
from ui.cli.options import LIBRARY, json_option, with_filters, with_settings
from ui.cli.output import paper_line, progress_bars, show, show_json, warn

_BYTES_A_CHARACTER = 4
_DRAFT_SUFFIXES = (".tex", ".md", ".txt")


@click.command("check")
@click.argument("text", nargs=-1)
@json_option
@with_filters
@with_settings(*LIBRARY)
def check_command(
    text: tuple[str, ...], as_json: bool, filters: Filters, settings: Settings
) -> None:
    """Show the papers that support or contradict each sentence of TEXT.

    With - for TEXT, the draft is read from standard input. It may be LaTeX or Markdown.
    """
    draft = _standard_input() if text == ("-",) else " ".join(text)
    if len(text) == 1 and " " not in text[0] and Path(text[0]).suffix in _DRAFT_SUFFIXES:
        raise UsageError(f"TEXT is the draft itself. For a file: citewell check - < {text[0]}")
    draft_sentences(draft)  # Refuse a bad draft before any model loads.
    with progress_bars() as progress, closing(Engine(settings, progress=progress)) as engine:
        if engine.using_starter:
            warn("Using the starter corpus. Add your own papers with `citewell add FILE`.")
        findings = engine.check(draft, filters=filters)
    if as_json:
        show_json({"findings": [finding.to_json() for finding in findings]})
        return
    for place, finding in enumerate(findings, 1):
        _show_finding(place, finding)
    warn("Only abstracts were read, and the checker makes mistakes: read the quotes.")


def _standard_input() -> str:
    # One character too many is enough to refuse the draft.
    data = sys.stdin.buffer.read(_BYTES_A_CHARACTER * (MAX_DRAFT_CHARACTERS + 2))
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        return data.decode("utf-16", errors="replace")
    if b"\0" in data or data.startswith(b"%PDF"):
        raise UsageError("The draft is not text. Save it as plain text, LaTeX or Markdown.")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")


def _show_finding(place: int, finding: Finding) -> None:
    show(f"{place}. {finding.text}")
    _show_passages("Supported by", finding.supporting)
    _show_passages("Contradicted by", finding.contradicting)
    if finding.unchecked:
        show(f"   Not checked: {finding.unchecked}.")
    elif not finding.supporting and not finding.contradicting:
        show("   No abstract found that supports or contradicts this.")
    show()


def _show_passages(relation: str, passages: Sequence[Passage]) -> None:
    for paper, own in itertools.groupby(passages, lambda passage: passage.paper):
        show(f"   {relation} {paper_line(paper)} {paper.url or ''}".rstrip())
        for passage in own:
            show(f"     “{passage.quote}”")
            if passage.reason:
                show(f"     Note: {passage.reason}.")

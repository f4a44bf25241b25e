"""Text to HTML. Whatever comes from a paper, a file name, a user or a model stays text."""

import itertools
import json
import re
from collections.abc import Iterable, Sequence
from typing import Any
from urllib.parse import quote

import jinja2
from markupsafe import Markup, escape

from rag.answer import Citation
from rag.paper import MODEL_WRITTEN_LABEL, Paper
from rag.text.maths import maths_spans

Span = tuple[int, int]

# Gradio typesets what stands between these two. With "$" it would take prices for maths.
_OPEN, _CLOSE = "\ue000", "\ue001"
MATHS_DELIMITERS: list[dict[str, str | bool]] = [{"left": _OPEN, "right": _CLOSE, "display": False}]
_NO_DELIMITERS = str.maketrans(_OPEN + _CLOSE, "\ufffd\ufffd")
_MAX_FORMULA = 400
_NOT_A_FORMULA = re.compile(r"\\(?:[gex]?def|let|(?:re)?newcommand|href|url|includegraphics|html)")


def render(template: str, macro: str, **values: Any) -> str:
    """One line of HTML, which Gradio's Markdown reader passes on whole."""
    html = getattr(_TEMPLATES.get_template(f"{template}.html").module, macro)(**values)
    line = " ".join(filter(None, (part.strip() for part in re.split(r"[\r\n]", html))))
    # Gradio holds the place of each formula with a run of percent signs.
    return line.replace("%%", "%&#37;")


def rich(text: str, marked: Iterable[Span] = (), strong: Iterable[Span] = ()) -> Markup:
    """Escaped text with its maths typeset, and the given spans highlighted or bold."""
    text = text.translate(_NO_DELIMITERS)
    formulas = dict(maths_spans(text))
    marks, bolds = (_around(formulas, spans, len(text)) for spans in (marked, strong))
    cuts = sorted({0, len(text), *itertools.chain(*formulas.items(), *marks, *bolds)})
    html = Markup()
    for is_marked, pieces in itertools.groupby(
        itertools.pairwise(cuts), lambda piece: _inside(marks, piece[0])
    ):
        run = Markup()
        for start, end in pieces:
            piece = _formula(text[start:end]) if start in formulas else escape(text[start:end])
            run += Markup("<strong>{}</strong>").format(piece) if _inside(bolds, start) else piece
        html += Markup("<mark>{}</mark>").format(run) if is_marked else run
    return html.replace("\n", Markup("<br>"))


def _around(formulas: dict[int, int], spans: Iterable[Span], length: int) -> list[Span]:
    """Spans within the text, widened so that none ends inside a formula."""
    widened = []
    for start, end in spans:
        if 0 <= start < end <= length:
            touched = [(a, b) for a, b in formulas.items() if a < end and start < b]
            edges = [start, end, *itertools.chain(*touched)]
            widened.append((min(edges), max(edges)))
    return widened


def _inside(spans: Sequence[Span], offset: int) -> bool:
    return any(start <= offset < end for start, end in spans)


def _formula(source: str) -> Markup:
    if len(source) > _MAX_FORMULA or _NOT_A_FORMULA.search(source):
        return escape(source)
    # Gradio escapes a formula itself, so angle brackets are spelt out in place of entities.
    formula = source.strip("$").replace("<", r"\lt ").replace(">", r"\gt ").replace("\n", " ")
    return Markup(f'<span class="maths">{_OPEN}{formula}{_CLOSE}</span>')


def link(paper: Paper) -> str | None:
    """The paper's web address. No other scheme is ever linked."""
    if paper.url and re.fullmatch(r"https?://[^\s<>\"]+", paper.url, re.IGNORECASE):
        return paper.url
    return f"https://doi.org/{quote(paper.doi)}" if paper.doi else None


def byline(paper: Paper, *, max_authors: int = 3) -> str:
    """Authors, venue and year, as far as they are known."""
    authors = ", ".join(paper.authors[:max_authors])
    if len(paper.authors) > max_authors:
        authors += " et al."
    year = str(paper.year or "")
    parts = (authors, paper.venue, "" if year in (paper.venue or "") else year)
    return " · ".join(part for part in parts if part)


def counted(number: int, noun: str = "paper") -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _spans_of(citations: Iterable[Citation], n: int) -> list[Span]:
    return [(citation.start, citation.end) for citation in citations if citation.n == n]


def _key_spans(text: str, citations: Iterable[Citation], key: Sequence[Citation]) -> list[Span]:
    """Where a sentence repeats the answering words of an abstract that it cites."""
    spans = []
    for cited, words in itertools.product(citations, key):
        if words.n == cited.n and cited.start <= words.start and words.end <= cited.end:
            start = words.start - cited.start if text == cited.quote else text.find(words.quote)
            spans.append((start, start + len(words.quote)))
    return spans


def _action(name: str, **arguments: Any) -> Markup:
    """The attributes of a button that static/page.js acts on."""
    return Markup('type="button" name="{}" value="{}"').format(name, json.dumps(arguments))


def _as_text(value: Any) -> Any:
    plain = isinstance(value, str) and not isinstance(value, Markup)
    return value.translate(_NO_DELIMITERS) if plain else value


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("ui.page"),
    autoescape=True,
    finalize=_as_text,
    undefined=jinja2.StrictUndefined,
)
_TEMPLATES.filters.update(rich=rich, link=link, byline=byline, counted=counted)
_TEMPLATES.globals.update(
    action=_action,
    spans_of=_spans_of,
    key_spans=_key_spans,
    MODEL_WRITTEN_LABEL=MODEL_WRITTEN_LABEL,
)

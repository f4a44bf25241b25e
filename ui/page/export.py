"""An answer as Markdown, as LaTeX with its BibTeX, or as CSV."""

import csv
import io
import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from urllib.parse import quote

from rag.answer import Answer, Sentence, Table
from rag.export import bibtex_entries, latex_escape, safe_cell
from rag.paper import MODEL_WRITTEN_LABEL, Paper
from rag.text.maths import maths_spans
from ui.page.markup import byline, link

NOT_STATED = "not stated"

_MARKDOWN_SIGNS = re.compile(r"[\\`*_\[\]<>|$~]|&(?=#?\w+;)|^[#+-]")


def markdown(answer: Answer) -> str:
    blocks = [_markdown_text(answer.message)]
    if answer.table:
        blocks.append(_markdown_table(answer.table, answer.papers))
    for section, sentences in _sections(answer):
        blocks.append(f"### {_markdown_text(section)}" if section else "")
        lines = [_markdown_sentence(sentence) for sentence in sentences]
        is_list = answer.layout == "list"
        blocks.append("\n".join(f"- {line}" for line in lines) if is_list else " ".join(lines))
    blocks += [f"> {_markdown_text(notice)}" for notice in answer.notices]
    if answer.papers:
        sources = (f"{n}. {_markdown_source(paper)}" for n, paper in enumerate(answer.papers, 1))
        blocks += ["**Sources**", "\n".join(sources)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def latex(answer: Answer) -> str:
    """Text to paste into a paper. Its `\\cite` keys are those of `bibtex(answer)`."""
    keys = [key for key, _ in bibtex_entries(answer.papers)]

    def written(sentence: Sentence) -> str:
        return _latex_sentence(sentence, keys)

    remarks = [answer.message, *answer.notices]
    remarks += [
        f"{key}: checked against a {MODEL_WRITTEN_LABEL}."
        for key, paper in zip(keys, answer.papers, strict=True)
        if paper.model_written
    ]
    blocks = ["\n".join(f"% {_one_line(remark)}" for remark in remarks if remark)]
    if answer.table:
        blocks.append(_latex_table(answer.table, answer.papers, keys, written))
    for section, sentences in _sections(answer):
        blocks.append(rf"\paragraph{{{latex_escape(section)}}}" if section else "")
        lines = [written(sentence) for sentence in sentences]
        if answer.layout == "list":
            # The braces keep a leading "[" from being read as the item's label.
            lines = [r"\begin{itemize}", *(rf"  \item{{}} {s}" for s in lines), r"\end{itemize}"]
        blocks.append("\n".join(lines))
    return "\n\n".join(filter(None, blocks)) + "\n"


def bibtex(answer: Answer) -> str:
    return "\n\n".join(entry.strip() for _, entry in bibtex_entries(answer.papers)) + "\n"


def spreadsheet(answer: Answer) -> str:
    """One row a paper: a table's cells, or else what the answer says of that paper."""
    columns = answer.table.columns if answer.table else ("Answer",)
    rows = [["Paper", *columns, "Authors", "Year", "Venue", "Link", "Note"]]
    for n, paper in enumerate(answer.papers, 1):
        if answer.table and n <= len(answer.table.rows):
            cells = [_flagged(cell) if cell else NOT_STATED for cell in answer.table.rows[n - 1]]
        else:
            about = (s for s in answer.sentences if any(c.n == n for c in s.citations))
            cells = [" ".join(map(_flagged, about)), *[""] * (len(columns) - 1)]
        note = MODEL_WRITTEN_LABEL if paper.model_written else ""
        details = ["; ".join(paper.authors), str(paper.year or ""), paper.venue or ""]
        rows.append([paper.title, *cells, *details, link(paper) or "", note])
    text = io.StringIO()
    csv.writer(text).writerows([safe_cell(cell) for cell in row] for row in rows)
    return text.getvalue()


def _sections(answer: Answer) -> Iterator[tuple[str | None, Iterator[Sentence]]]:
    """Sentences by heading. Those of an answer with a table only repeat its cells."""
    return itertools.groupby(() if answer.table else answer.sentences, lambda s: s.section)


def _numbers(sentence: Sentence) -> list[int]:
    return list(dict.fromkeys(citation.n for citation in sentence.citations))


def _flagged(sentence: Sentence) -> str:
    return f"{sentence.text} (unverified)" if sentence.verdict == "unverified" else sentence.text


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _markdown_text(text: str) -> str:
    """Escaped, apart from formulas that could not be taken for a tag, a link or a table cell."""
    text = _one_line(text)
    pieces, done = [], 0
    for start, end in maths_spans(text):
        formula = text[start:end].replace("<", r"\lt ").replace("|", r"\vert ").replace("](", "] (")
        pieces += [_MARKDOWN_SIGNS.sub(r"\\\g<0>", text[done:start]), formula]
        done = end
    return "".join([*pieces, _MARKDOWN_SIGNS.sub(r"\\\g<0>", text[done:])])


def _markdown_sentence(sentence: Sentence) -> str:
    text = _markdown_text(_flagged(sentence))
    marks = "".join(f"[{n}]" for n in _numbers(sentence))
    return f"{f'“{text}”' if sentence.verdict == 'quoted' else text} {marks}".strip()


def _markdown_source(paper: Paper) -> str:
    title = _markdown_text(paper.title)
    if url := link(paper):
        title = f"[{title}]({quote(url, safe=':/?&=#%+@,;')})"
    note = f"({MODEL_WRITTEN_LABEL})" if paper.model_written else ""
    return " · ".join(filter(None, (title, _markdown_text(byline(paper)), note)))


def _markdown_table(table: Table, papers: Sequence[Paper]) -> str:
    rows = [["Paper", *map(_markdown_text, table.columns)], ["---"] * (len(table.columns) + 1)]
    for n, (paper, row) in enumerate(zip(papers, table.rows, strict=False), 1):
        cells = (_markdown_sentence(cell) if cell else NOT_STATED for cell in row)
        rows.append([f"{_markdown_text(paper.title)} [{n}]", *cells])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _latex_sentence(sentence: Sentence, keys: Sequence[str]) -> str:
    text = latex_escape(_one_line(sentence.text))
    cited = ",".join(keys[n - 1] for n in _numbers(sentence))
    stop = "." if cited and text.endswith(".") else ""
    text = text.removesuffix(stop)
    if sentence.verdict == "quoted":
        text = f"``{text}''"
    elif sentence.verdict == "unverified":
        text += r" \textbf{(unverified)}"
    return rf"{text}~\cite{{{cited}}}{stop}" if cited else text


def _latex_table(
    table: Table, papers: Sequence[Paper], keys: Sequence[str], written: Callable[[Sentence], str]
) -> str:
    count = len(table.columns) + 1
    column = rf"p{{\dimexpr\linewidth/{count}-2\tabcolsep\relax}}"
    rows = [["Paper", *map(latex_escape, table.columns)]]
    for paper, key, row in zip(papers, keys, table.rows, strict=False):
        cells = (written(cell) if cell else NOT_STATED for cell in row)
        rows.append([rf"{latex_escape(paper.title)}~\cite{{{key}}}", *cells])
    lines = [rf"{' & '.join(row)} \\ \hline" for row in rows]
    return "\n".join([rf"\begin{{tabular}}{{{column * count}}} \hline", *lines, r"\end{tabular}"])

"""An answer as the Markdown that chat clients show. Words of papers and models stay words."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from urllib.parse import quote

from rag.answer import Answer, Checked, Done, Event, Evidence, Sentence, Table
from rag.paper import MODEL_WRITTEN_LABEL, Paper
from rag.text.maths import maths_spans
from ui.page.markup import byline, link

BROKE_OFF = "\n\n*The model's reply broke off there. This is the answer:*\n\n"

# Many clients link a bare address, even an escaped one. None looks inside a code span.
_ADDRESS = re.compile(r"//|www\.|\w\.[^\W\d_]{2}|@[\w-]{1,63}\.[^\W\d]", re.IGNORECASE)
# "]" is left alone, because some clients take \[...\] for a formula.
_SIGNS = re.compile(r"[\\`*\[<|$~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w{1,32};)")
_BLOCK_START = re.compile(r"^[#>+=-]|^(\d{1,9})(?=[.)](?: |$))")
_OWN_MARK = re.compile(r" \\(\[\d{1,4}\])")
_UNSAFE_MATHS = re.compile(r"`|\]\(|\\(?:href|url|includegraphics|html)")


def chat_text(answer: Answer) -> str:
    blocks = [_body(answer), *(f"> {escaped(notice)}" for notice in answer.notices)]
    if answer.papers:
        sources = (f"- [{n}] {_source(paper)}" for n, paper in enumerate(answer.papers, 1))
        blocks += ["Sources:", "\n".join(sources)]
    return "\n\n".join(filter(None, blocks))


class ChatWriter:
    """Turns events into pieces of text that are never taken back. Drafts give none."""

    def __init__(self) -> None:
        self._so_far: Answer | None = None
        self._sent = ""

    def piece(self, event: Event) -> str:
        match event:
            case Evidence(answer) if not answer.table:
                self._so_far = replace(answer, sentences=())
            case Checked(sentence) if self._so_far:
                self._so_far = replace(self._so_far, sentences=(*self._so_far.sentences, sentence))
                return self._rest_of(_body(self._so_far))
            case Done(answer):
                return self._rest_of(chat_text(answer))
        return ""

    def _rest_of(self, text: str) -> str:
        sent, self._sent = self._sent, text
        # After a provider's failure, the final answer drops the sentences that came before it.
        return text[len(sent) :] if text.startswith(sent) else BROKE_OFF + text


def escaped(text: str) -> str:
    """One line that makes no link, image, tag or heading. Plain formulas are kept."""
    text = " ".join(text.split())
    pieces, done = [], 0
    for start, end in maths_spans(text):
        formula = text[start:end]
        if not _UNSAFE_MATHS.search(formula) and not _ADDRESS.search(formula):
            formula = formula.replace("<", r"\lt ").replace(r"\|", r"\Vert ")
            pieces += [_escaped_words(text[done:start]), formula.replace("|", r"\vert ")]
            done = end
    line = "".join([*pieces, _escaped_words(text[done:])])
    return _BLOCK_START.sub(lambda found: f"{found[1]}\\" if found[1] else f"\\{found[0]}", line)


def _escaped_words(text: str) -> str:
    return " ".join(map(_escaped_word, text.replace("](", "] (").split(" ")))


def _escaped_word(word: str) -> str:
    if not _ADDRESS.search(word):
        return _SIGNS.sub(r"\\\g<0>", word)
    address = word.rstrip(".,;")
    return f"`{address.replace('`', '%60').replace('|', '%7C')}`{word[len(address) :]}"


def _body(answer: Answer) -> str:
    blocks = [_OWN_MARK.sub(r" \1", escaped(answer.message))]
    outside = list(answer.sentences)
    if table := answer.table:
        blocks.append("\n".join(_table_lines(table, answer.papers)))
        cells = set(itertools.chain(*table.rows))
        outside = [s for s in outside if s not in cells and s.section not in table.columns]
    for section, sentences in itertools.groupby(outside, lambda sentence: sentence.section):
        blocks.append(f"### {escaped(section)}" if section else "")
        if answer.layout == "prose":
            blocks.append(" ".join(map(_sentence, sentences)))
            continue
        for cited, run in itertools.groupby(sentences, lambda sentence: bool(sentence.citations)):
            lines = [_sentence(sentence) for sentence in run]
            blocks += ["\n".join(f"- {line}" for line in lines)] if cited else lines
    return "\n\n".join(filter(None, blocks))


def _sentence(sentence: Sentence) -> str:
    return replace(sentence, text=escaped(sentence.text)).marked()


def _table_lines(table: Table, papers: Sequence[Paper]) -> Iterator[str]:
    rows = [["Paper", *map(escaped, table.columns)], ["---"] * (len(table.columns) + 1)]
    for n, (paper, row) in enumerate(zip(papers, table.rows, strict=False), 1):
        cells = (_sentence(cell) if cell else "not stated" for cell in row)
        rows.append([f"{escaped(paper.title)} [{n}]", *cells])
    return (f"| {' | '.join(row)} |" for row in rows)


def _source(paper: Paper) -> str:
    """The one link is the paper's own address, written out so that it cannot pose as another."""
    url = link(paper)
    parts = (
        escaped(paper.title) + (" (title derived)" if paper.title_derived else ""),
        escaped(byline(paper)),
        MODEL_WRITTEN_LABEL if paper.model_written else "",
        f"<{quote(url, safe=':/?&=#%+@,;')}>" if url else "",
    )
    return " · ".join(filter(None, parts))

"""An answer, and the stream of events that leads to it."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any, Literal

from rag.conversation import Conversation
from rag.paper import Paper

Status = Literal["answered", "not_stated", "no_match", "chat"]
Verdict = Literal["quoted", "supported", "unverified", "computed"]


@dataclass(frozen=True)
class Citation:
    """Words of one abstract. `quote` always equals `abstract[start:end]`."""

    n: int
    paper_id: str
    start: int
    end: int
    quote: str


def cite(paper: Paper, n: int, start: int, end: int) -> Citation:
    return Citation(n, paper.id, start, end, paper.abstract[start:end])


@dataclass(frozen=True)
class Sentence:
    text: str
    verdict: Verdict
    citations: tuple[Citation, ...] = ()
    section: str | None = None
    """The heading that it stands under, in an answer grouped by theme."""

    def marked(self) -> str:
        """The sentence as shown in plain text, with its citation marks."""
        marks = "".join(f"[{n}]" for n in dict.fromkeys(c.n for c in self.citations))
        text = f"“{self.text}”" if self.verdict == "quoted" else self.text
        flag = "(unverified)" if self.verdict == "unverified" else ""
        return " ".join(part for part in (text, flag, marks) if part)

    def to_json(self) -> dict[str, Any]:
        shape: dict[str, Any] = {
            "text": self.text,
            "verdict": self.verdict,
            "citations": [asdict(citation) for citation in self.citations],
        }
        return shape | ({"section": self.section} if self.section else {})


@dataclass(frozen=True)
class Table:
    """A comparison. Row i is about the answer's paper i; an empty cell is not stated."""

    columns: tuple[str, ...]
    rows: tuple[tuple[Sentence | None, ...], ...]

    def to_json(self) -> dict[str, Any]:
        rows = [[cell.to_json() if cell else None for cell in row] for row in self.rows]
        return {"columns": list(self.columns), "rows": rows}


@dataclass(frozen=True, kw_only=True)
class Answer:
    """A paper's citation number is its place in `papers`, counted from 1."""

    question: str
    status: Status
    sentences: tuple[Sentence, ...] = ()
    papers: tuple[Paper, ...] = ()
    notices: tuple[str, ...] = ()
    message: str = ""
    """What citewell itself says before any sentences: a refusal, a greeting, a lead-in."""
    layout: Literal["prose", "list"] = "prose"
    table: Table | None = None
    key: tuple[Citation, ...] = ()
    """The few words inside the quotes that answer the question, where they are known."""
    llm: str = "none"
    evidence_seconds: float = 0.0
    total_seconds: float = 0.0

    @property
    def text(self) -> str:
        if self.layout == "list":
            body = "\n".join(_list_lines(self.sentences))
        else:
            body = " ".join(sentence.marked() for sentence in self.sentences)
        return "\n".join(part for part in (self.message, body) if part)

    def to_json(self) -> dict[str, Any]:
        shape = {
            "question": self.question,
            "status": self.status,
            "text": self.text,
            "sentences": [sentence.to_json() for sentence in self.sentences],
            "papers": [paper.to_json() | {"n": n} for n, paper in enumerate(self.papers, 1)],
            "notices": list(self.notices),
            "llm": self.llm,
            "seconds": {
                "evidence": round(self.evidence_seconds, 3),
                "total": round(self.total_seconds, 3),
            },
        }
        return shape | ({"table": self.table.to_json()} if self.table else {})


def _list_lines(sentences: Iterable[Sentence]) -> Iterable[str]:
    section = None
    for sentence in sentences:
        if sentence.section and sentence.section != section:
            yield f"\n{sentence.section}"
        section = sentence.section
        yield f"- {sentence.marked()}" if sentence.citations else sentence.marked()


@dataclass(frozen=True)
class Evidence:
    """Always first: the answer in quotes, or the refusal."""

    answer: Answer


@dataclass(frozen=True)
class Draft:
    """All that the LLM has written and the checker has not yet seen. Replaces the last Draft."""

    text: str


@dataclass(frozen=True)
class Checked:
    """One more sentence that has left the checker and stays in the answer."""

    sentence: Sentence


@dataclass(frozen=True)
class Done:
    """Always last: the final answer, and the conversation to pass with the next question."""

    answer: Answer
    conversation: Conversation


Event = Evidence | Draft | Checked | Done

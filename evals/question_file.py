"""Question files, and how their gold papers are found in a library."""

import json
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rag.errors import CitewellError, UsageError

if TYPE_CHECKING:
    from rag.library import Library

STARTER_QUESTIONS = Path(__file__).parent / "questions" / "starter.jsonl"
NO_PAPER_KINDS = ("no_such_paper", "off_topic")
UNANSWERABLE_KINDS = ("not_stated", *NO_PAPER_KINDS)
SEED = 0


@dataclass(frozen=True, kw_only=True)
class Question:
    id: str
    question: str
    kind: str = "question"
    gold: tuple[str, ...] = ()
    history: tuple[str, ...] = ()
    must: tuple[tuple[str, ...], ...] = ()
    """The answer needs one alternative from each group."""
    evidence: tuple[str, ...] = ()
    gold_phrases: tuple[str, ...] = ()
    """Words from each gold paper's abstract, for libraries that give it another id."""


def read_json_lines(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object in the file, with its line number."""
    try:
        raw = path.read_bytes()
        # PowerShell's redirection writes UTF-16.
        text = raw.decode("utf-16" if raw[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except OSError as error:
        raise CitewellError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except UnicodeError:
        raise CitewellError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
            json.dumps(record, ensure_ascii=False).encode()  # Refuses half a surrogate pair.
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise UsageError(f"{path}, line {number}: not a JSON object. Write one object a line.")
        yield number, record


def read_questions(path: Path) -> list[Question]:
    questions: dict[str, Question] = {}
    for number, record in read_json_lines(path):
        try:
            question = _question(record, default_id=f"line-{number}")
            if question.id in questions:
                raise ValueError(f"the id {question.id!r} is taken. Give each question its own")
        except ValueError as error:
            raise UsageError(f"{path}, line {number}: {error}.") from None
        questions[question.id] = question
    if not questions:
        raise UsageError(f'{path} is empty. Write lines like {{"question": "…", "gold": ["ID"]}}.')
    return list(questions.values())


def _question(record: dict[str, Any], *, default_id: str) -> Question:
    text = record.get("question")
    if not isinstance(text, str) or not text.strip():
        raise ValueError('no question. Add "question": "…"')
    gold = _texts(record.get("gold"), "gold")
    kind = "_".join(str(record.get("kind") or "").lower().replace("-", " ").split())
    if not kind and record.get("gold") == []:
        kind = "no_such_paper"
    if not gold and kind not in NO_PAPER_KINDS:
        raise ValueError('no gold paper. Add "gold": ["ID"], or "kind": "no_such_paper"')
    phrases = _texts(record.get("gold_phrases"), "gold_phrases")
    if phrases and len(phrases) != len(gold):
        raise ValueError("gold_phrases and gold differ in length. Give one phrase for each paper")
    must = record.get("must") or []
    groups = (_texts(group, "must") for group in (must if isinstance(must, list) else [must]))
    return Question(
        id=default_id if record.get("id") is None else str(record["id"]),
        question=text,
        kind=kind or "question",
        gold=gold,
        history=_texts(record.get("history"), "history"),
        must=tuple(group for group in groups if group),
        evidence=_texts(record.get("evidence"), "evidence"),
        gold_phrases=phrases,
    )


def _texts(value: Any, field: str) -> tuple[str, ...]:
    items = [] if value is None else value if isinstance(value, list) else [value]
    if not all(type(item) in (str, int, float) and str(item).strip() for item in items):
        raise ValueError(f'{field} holds something other than text. Write a list like ["a", "b"]')
    return tuple(str(item) for item in items)


def sample(questions: Sequence[Question], size: int | None) -> list[Question]:
    """The same `size` questions every time, with the kinds in their proportions, in file order."""
    if size is None or size >= len(questions):
        return list(questions)
    by_kind = defaultdict(list)
    for question in random.Random(SEED).sample(list(questions), len(questions)):
        by_kind[question.kind].append(question)
    turn = {q.id: (i + 0.5) / len(kind) for kind in by_kind.values() for i, q in enumerate(kind)}
    chosen = set(sorted(turn, key=turn.__getitem__)[:size])
    return [question for question in questions if question.id in chosen]


def find_gold(
    questions: Sequence[Question], library: "Library"
) -> tuple[list[Question], dict[str, str]]:
    """The questions with the library's own ids as gold, and why any gold id was not found.

    Gold that is not found stays in its question, so that it counts as a miss.
    """
    found: dict[str, str] = {}
    for gold in dict.fromkeys(gold for question in questions for gold in question.gold):
        if paper := library.get(gold) or library.by_identifier(gold):
            found[gold] = paper.id
    phrases = {
        gold: phrase
        for question in questions
        for gold, phrase in zip(question.gold, question.gold_phrases, strict=False)
        if gold not in found
    }
    holders = _papers_holding(phrases, library)
    found |= {gold: ids[0] for gold, ids in holders.items() if len(ids) == 1}
    missing = {
        gold: f"{len(holders[gold])} papers hold its phrase"
        if gold in holders
        else "not in the library"
        for question in questions
        for gold in question.gold
        if gold not in found
    }
    resolved = [
        replace(question, gold=tuple(dict.fromkeys(found.get(g, g) for g in question.gold)))
        for question in questions
    ]
    return resolved, missing


def _papers_holding(phrases: dict[str, str], library: "Library") -> dict[str, list[str]]:
    wanted = {gold: " ".join(phrase.lower().split()) for gold, phrase in phrases.items()}
    holders = defaultdict(list)
    for paper in library.papers() if wanted else ():
        abstract = " ".join(paper.abstract.lower().split())
        for gold, phrase in wanted.items():
            if phrase in abstract:
                holders[gold].append(paper.id)
    return dict(holders)

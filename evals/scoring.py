"""The rules that say whether one answer is correct. Answers are in the shape of `ask --json`."""

import re
from typing import Any

from evals.question_file import NO_PAPER_KINDS, Question

AnswerJson = dict[str, Any]

WORD_LIMIT = 90
WORD_LIMITS = {"compare": 150, "find_paper": 150}

_MARKUP = str.maketrans("", "", "$\\{}*")


def faults(question: Question, answer: AnswerJson) -> list[str]:
    """Every reason why the answer is wrong; none if it is correct."""
    status = answer["status"]
    if question.kind in NO_PAPER_KINDS:
        return [] if status in ("no_match", "chat") else [f"status is {status} instead of no_match"]
    wanted = "not_stated" if question.kind == "not_stated" else "answered"
    if status != wanted:
        return [f"status is {status} instead of {wanted}"]
    if wanted == "not_stated":
        named = {paper["id"] for paper in answer["papers"]}
        return [f"does not name {gold}" for gold in question.gold if gold not in named]

    cited = cited_papers(answer)
    text = " ".join(sentence["text"] for sentence in answer["sentences"])
    found = [f"does not cite {gold}" for gold in question.gold if gold not in cited]
    found += [
        "lacks " + " or ".join(f"“{alternative}”" for alternative in group)
        for group in question.must
        if not any(holds(text, alternative) for alternative in group)
    ]
    words, limit = len(text.split()), WORD_LIMITS.get(question.kind, WORD_LIMIT)
    return found + ([f"{words} words, over the limit of {limit}"] if words > limit else [])


def cited_papers(answer: AnswerJson) -> set[str]:
    return {c["paper_id"] for sentence in answer["sentences"] for c in sentence["citations"]}


def holds(text: str, phrase: str) -> bool:
    """Whether the phrase is in the text, whatever the case and markup. 2.8 is not in 12.85."""
    phrase = phrase.lower().translate(_MARKUP)
    before = r"(?<!\d)(?<!\d[.,])" if phrase[:1].isdigit() else ""
    after = r"(?![.,]?\d)" if phrase[-1:].isdigit() else ""
    return bool(re.search(before + re.escape(phrase) + after, text.lower().translate(_MARKUP)))

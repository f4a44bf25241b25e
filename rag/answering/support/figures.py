"""Traces each number of a claim to the sentence that gives it."""

import re
from dataclasses import dataclass

from rag.answering.support.labels import misplaced
from rag.answering.support.names import spells
from rag.answering.support.numbers import Quantity, quantities, same_value
from rag.answering.support.qualifiers import lost_qualifier, may_stand_for
from rag.answering.support.source import Line, Source
from rag.answering.support.words import terms

_LIST = re.compile(r"(?:[^,:;]{1,80}, ){0,8}[^,:;]{0,80}? and ")
_LONGEST_LIST = 6


@dataclass(frozen=True)
class Traced:
    lines: tuple[Line, ...]
    """The sentences that give the numbers; after a fault, the one that shows it, if any."""
    fault: str | None = None


def trace_numbers(claim: str, source: Source) -> Traced:
    wanted = terms(claim)
    nearest_first = sorted(source.lines, key=lambda line: -source.weight(wanted & line.terms))
    lines: list[Line] = []
    for claimed in quantities(claim):
        # "One" is as often an article or a pronoun.
        if claimed.spelled and claimed.value == 1:
            continue
        traced = _trace(claimed, claim, nearest_first)
        if traced is None and not _needs_no_line(claimed, claim, source):
            return Traced((), f"the abstract does not give {claimed.text}")
        if traced and traced.fault:
            return traced
        lines += traced.lines if traced else ()
    return Traced(tuple(dict.fromkeys(lines)))


def _trace(claimed: Quantity, claim: str, lines: list[Line]) -> Traced | None:
    """The nearest sentence with the number decides: a far one could excuse any misuse of it."""
    for line in lines:
        faults = [
            _fault(claimed, claim, stated, line.text)
            for stated in quantities(line.text)
            if may_stand_for(claimed, stated)
        ]
        if faults:
            return Traced((line,), faults[0] if all(faults) else None)
    return None


def _fault(claimed: Quantity, claim: str, stated: Quantity, source: str) -> str | None:
    if rival := misplaced(claimed, claim, stated, source):
        return f"the abstract gives {rival.text} for that, not {claimed.text}"
    return lost_qualifier(claimed, claim, stated, source)


def _needs_no_line(claimed: Quantity, claim: str, source: Source) -> bool:
    """A part of a name, the paper's year, a number of the title, or a count of a list."""
    before = claim[: claimed.start].split()[-1:]
    if before and before[0][0].isupper() and spells(source.text, before[0] + claimed.text):
        return True
    if claimed.text[-1] in "MB" and spells(source.text, claimed.text):
        return True
    in_title = any(same_value(claimed, stated) for stated in quantities(source.title))
    if in_title or claimed.text == str(source.paper.year):
        return True
    counts = claimed.spelled and claimed.unit == "plain" and claimed.value <= _LONGEST_LIST
    return counts and _is_list_length(claimed, claim, source)


def _is_list_length(claimed: Quantity, claim: str, source: Source) -> bool:
    """Whether the abstract lists so many things, and nowhere counts them otherwise."""
    counted = terms(" ".join(claim[claimed.end :].split()[:3]))
    for line in source.lines:
        for stated in quantities(line.text):
            if stated.value != 1 and counted & terms(" ".join(line.text[stated.end :].split()[:3])):
                return False
    lengths = {
        length
        for line in source.lines
        for found in _LIST.finditer(line.text)
        for length in range(2, found[0].count(",") + 3)
    }
    return claimed.value in lengths


def foreign_number(text: str, sources: list[Source]) -> str | None:
    """A number of a sentence in another language that no abstract has, however it is written."""
    stated = [quantity for source in sources for quantity in quantities(source.text)]
    # Much of the world writes 1.234,5 for 1,234.5.
    swapped = re.sub(r"(?<=\d)[.,](?=\d)", lambda mark: ",."[mark[0] == ","], text)
    missing = [
        [
            claimed.text
            for claimed in quantities(reading)
            if not claimed.spelled
            and not any(same_value(claimed, quantity) for quantity in stated)
            and not any(claimed.text[-1] in "MB" and spells(s.text, claimed.text) for s in sources)
        ]
        for reading in (text, swapped)
    ]
    return missing[0][0] if all(missing) else None

"""Judges one claim against one paper: first by code, then by the entailment model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from rag.answering.support.comparisons import is_reversed
from rag.answering.support.figures import trace_numbers
from rag.answering.support.names import unknown_names
from rag.answering.support.numbers import quantities
from rag.answering.support.premises import candidates, nearest_first
from rag.answering.support.qualifiers import lost_hedge
from rag.answering.support.source import Line, Source
from rag.answering.support.voice import is_copy, plain_claim, premise
from rag.answering.support.words import terms
from rag.models.checker import Reading
from rag.progress import Progress

# Fitted on planted_train.jsonl, and tried on a sample of SciFact train, as are the next two.
THRESHOLD = 0.6
"""The least score of a supported claim."""
_SURE_CONTRADICTION = 0.95
# The model calls unrelated sentences contradictory, so one must share this much of the claim.
_SAME_SUBJECT = 0.5
# Below THRESHOLD, so that no reading outweighs a fault. Chosen on the same SciFact sample.
_FAULT_DISCOUNT = 0.25


class Reader(Protocol):
    def load(self, progress: Progress) -> None: ...

    def read(self, premise: str, claim: str) -> Reading: ...


@dataclass(frozen=True)
class Judgement:
    score: float
    """From 0 to 1: how surely the lines support the claim."""
    lines: tuple[Line, ...] = ()
    fault: str | None = None
    """What code found wrong. The score is then below THRESHOLD."""


def judge(text: str, source: Source, reader: Reader, *, graded: bool = False) -> Judgement:
    """A claim with a fault scores 0 unread, or if `graded`, a share of the model's score."""
    claim = plain_claim(text)
    for line in source.lines:
        if is_copy(claim, line, source):
            return Judgement(1, (line,))
    found = _by_code(claim, source)
    if found.fault:
        return replace(found, score=_despite_fault(claim, source, reader)) if graded else found
    best = Judgement(0)
    for lines, titled in candidates(claim, source, found.lines):
        evidence = premise(lines, claim, source, titled=titled)
        reading = reader.read(evidence, claim)
        if _score(reading) >= THRESHOLD:
            fewest = _fewest(lines, found.lines, claim, source, reader) if titled else lines
            return Judgement(_score(reading), fewest)
        best = max(best, Judgement(_score(reading), lines), key=lambda found: found.score)
        if _contradicts(reading, evidence, claim):
            break  # More sentences could only hide it.
    return best


def refute(text: str, source: Source, reader: Reader) -> Judgement | None:
    """The sentence that contradicts a claim which the paper does not support, if there is one."""
    claim = plain_claim(text)
    if unknown_names(claim, source.text):
        return None
    found = _by_code(claim, source)
    if found.fault and found.lines:
        lines = found.lines[:1]
        return found if _same_subject(premise(lines, claim, source), claim) else None
    for line in nearest_first(claim, source)[:2]:
        evidence = premise([line], claim, source)
        if found.fault and not quantities(line.text):
            continue
        if _same_subject(evidence, claim) and _contradicts(
            reader.read(evidence, claim), evidence, claim
        ):
            return Judgement(0, (line,), found.fault)
    return None


def _by_code(claim: str, source: Source) -> Judgement:
    """A fault, or else the lines that give the claim's numbers."""
    if unknown := unknown_names(claim, source.text):
        return Judgement(0, (), f"the abstract does not mention {unknown[0]}")
    traced = trace_numbers(claim, source)
    if traced.fault:
        return Judgement(0, traced.lines, traced.fault)
    for line in traced.lines or nearest_first(claim, source)[:1]:
        if fault := lost_hedge(claim, line.text):
            return Judgement(0, (line,), fault)
        if is_reversed(claim, premise([line], claim, source)):
            return Judgement(0, (line,), "the abstract compares them the other way round")
    return Judgement(0, traced.lines)


def _despite_fault(claim: str, source: Source, reader: Reader) -> float:
    """The rules also object to synonyms and derived numbers, which the model may see through."""
    premises = list(candidates(claim, source, ()))
    if not premises:
        return 0
    widest, titled = premises[-1]
    evidence = premise(widest, claim, source, titled=titled)
    return _FAULT_DISCOUNT * _score(reader.read(evidence, claim))


def _score(reading: Reading) -> float:
    """A model torn between yes and no has mostly met a subtle error, so doubt counts twice."""
    return reading.entailment**2 / max(reading.entailment + reading.contradiction, 1e-9)


def _contradicts(reading: Reading, evidence: str, claim: str) -> bool:
    return reading.contradiction >= _SURE_CONTRADICTION and _same_subject(evidence, claim)


def _same_subject(evidence: str, claim: str) -> bool:
    wanted = terms(claim)
    return len(wanted & terms(evidence)) >= _SAME_SUBJECT * len(wanted)


def _fewest(
    lines: Sequence[Line], needed: Sequence[Line], claim: str, source: Source, reader: Reader
) -> tuple[Line, ...]:
    """Drop lines, the least related first, for as long as the rest support the claim."""
    kept = list(lines)
    for line in reversed(nearest_first(claim, source)):
        if line not in kept or line in needed:
            continue
        rest = [other for other in kept if other != line]
        evidence = premise(rest, claim, source, titled=True)
        if not rest or _score(reader.read(evidence, claim)) < THRESHOLD:
            break
        kept = rest
    return tuple(kept)

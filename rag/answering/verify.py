"""Checks a sentence against abstracts, and ties it to the words that support it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rag.answer import Citation, Sentence, cite
from rag.answering.reply import has_link
from rag.answering.support.attribution import Part, named_in, split_by_paper
from rag.answering.support.figures import foreign_number
from rag.answering.support.guards import is_english, is_instruction
from rag.answering.support.judge import THRESHOLD, Judgement, Reader, judge
from rag.answering.support.names import spells
from rag.answering.support.premises import covering
from rag.answering.support.source import LONGEST_SENTENCE, Line, Source, read_source
from rag.answering.support.words import terms
from rag.models.checker import Checker
from rag.paper import Paper
from rag.progress import Progress, silent
from rag.settings import Settings

_MOST_PAPERS_TRIED = 3


@dataclass(frozen=True)
class Assessment:
    score: float | None
    """From 0 to 1, how surely the papers support the sentence; None if that cannot be judged."""
    citations: tuple[Citation, ...] = ()
    fault: str | None = None
    """What code found wrong. The sentence is then never supported."""

    @property
    def supported(self) -> bool:
        return self.score is not None and self.score >= THRESHOLD


def attach_spans(text: str, papers: Sequence[Paper]) -> Sentence:
    """The text with the sentences that it most rests on. Nothing is checked."""
    sources = [read_source(paper) for paper in papers]
    chosen = named_in(text, sources) or _nearest_first(text, sources)[:1]
    found = [(source, covering(text, source)) for source in chosen]
    return Sentence(text, "unverified", _citations(found, sources))


class Verifier:
    """Cheap to build: the model loads when it is first needed. Safe to use from many threads."""

    def __init__(self, settings: Settings, reader: Reader | None = None) -> None:
        self.reader = reader or Checker(settings)

    def load(self, progress: Progress = silent) -> None:
        self.reader.load(progress)

    def verify(self, text: str, papers: Sequence[Paper]) -> Sentence | None:
        """None if the sentence fails. A citation's number is its paper's place, from 1."""
        assessment = self.assess(text, papers)
        if assessment.score is None:
            return Sentence(text, "unverified", assessment.citations)
        return Sentence(text, "supported", assessment.citations) if assessment.supported else None

    def assess(self, text: str, papers: Sequence[Paper], *, graded: bool = False) -> Assessment:
        """`graded` ranks the sentences that a rule fails, for one more reading. None passes."""
        if fault := _refusal(text, papers):
            return Assessment(0, fault=fault)
        sources = [read_source(paper) for paper in papers]
        if not _can_judge(text, sources):
            if number := foreign_number(text, named_in(text, sources) or sources):
                return Assessment(0, fault=f"the abstract does not give {number}")
            return Assessment(None, attach_spans(text, papers).citations)
        attempts = []
        for parts in _readings(text, sources):
            attempts.append(self._assess_parts(parts, sources, graded=graded))
            if attempts[-1].supported:
                break
        unnamed = Assessment(0, fault="no one abstract speaks of all the papers that it names")
        return max(attempts, key=lambda attempt: attempt.score or 0, default=unnamed)

    def _assess_parts(
        self, parts: Sequence[Part], sources: Sequence[Source], *, graded: bool
    ) -> Assessment:
        """A sentence is as well supported as its weakest part."""
        judged: list[tuple[Source, Judgement]] = []
        for part in parts:
            judged.append((part.source, judge(part.claim, part.source, self.reader, graded=graded)))
            if judged[-1][1].score < THRESHOLD:
                break
        weakest = min((judgement for _, judgement in judged), key=lambda found: found.score)
        citations = _citations([(source, found.lines) for source, found in judged], sources)
        return Assessment(weakest.score, citations, weakest.fault)


def _refusal(text: str, papers: Sequence[Paper]) -> str | None:
    if not papers or not any(char.isalnum() for char in text):
        return "there is nothing to compare"
    if len(text) > LONGEST_SENTENCE:
        return "it is too long to check"
    if has_link(text):
        return "it has a link or markup"
    return "it is an instruction" if is_instruction(text) else None


def _can_judge(text: str, sources: Sequence[Source]) -> bool:
    """The model reads English only. A copy of a sentence needs no model."""
    if any(text == line.text for source in sources for line in source.lines):
        return True
    abstracts = [source.paper.abstract for source in _nearest_first(text, sources)]
    return is_english(text, " ".join(abstracts)) and is_english(abstracts[0])


def _readings(text: str, sources: Sequence[Source]) -> Iterable[Sequence[Part]]:
    """The ways in which the papers could support the text, the likeliest first."""
    if parts := split_by_paper(text, sources):
        yield parts
    # A paper can speak only for the methods that it mentions.
    named = named_in(text, sources)
    names = [[name for name in source.names if spells(text, name)] for source in named]
    able = [
        source
        for source in dict.fromkeys([*named, *_nearest_first(text, sources)])
        if all(any(spells(source.text, name) for name in own) for own in names)
    ]
    for source in able[:_MOST_PAPERS_TRIED]:
        yield [Part(text, source)]


def _nearest_first(text: str, sources: Sequence[Source]) -> list[Source]:
    wanted = terms(text)
    return sorted(sources, key=lambda source: -len(wanted & source.terms))


def _citations(
    found: Iterable[tuple[Source, Iterable[Line]]], sources: Sequence[Source]
) -> tuple[Citation, ...]:
    citations = (
        cite(source.paper, sources.index(source) + 1, line.start, line.end)
        for source, lines in found
        for line in lines
    )
    return tuple(dict.fromkeys(citations))

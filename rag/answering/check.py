"""For each sentence of the user's own draft, the papers that support or contradict it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from rag.answering.support.attribution import named_in, split_by_paper
from rag.answering.support.guards import is_english
from rag.answering.support.judge import refute
from rag.answering.support.source import LONGEST_SENTENCE, Source, read_source
from rag.answering.support.words import terms
from rag.answering.verify import Verifier
from rag.errors import UsageError
from rag.paper import Paper
from rag.progress import Progress, silent
from rag.text.clean import clean_text
from rag.text.sentences import split_sentences

MAX_DRAFT_CHARACTERS = 20_000
MAX_DRAFT_SENTENCES = 200

_MOST_PAPERS = 3
# A paper is read only if it has this share of a sentence's words.
_LEAST_OVERLAP = 0.4
_FEWEST_TERMS = 3

_YEAR = r"(?:19|20)\d\d[a-z]?"
_SURNAME = r"(?:(?:van|von|de|der) ){0,2}[A-ZÀ-Þ][\w'’-]{1,30}"
_AUTHORS = rf"{_SURNAME}(?: et al\.?|(?:, {_SURNAME}){{0,3}},? (?:and|\\?&) {_SURNAME})"
_WORK = rf"(?:{_AUTHORS},?|{_SURNAME},) {_YEAR}(?:, (?:{_YEAR}|pp?\. ?[\d–-]{{1,9}})){{0,5}}"
_ARGUMENTS = r"\*?(?:\[[^\[\]]{0,80}\]){0,2}\{[^{}]{0,500}\}"
_AUTHORS_AS_SUBJECT = re.compile(
    rf"\\(?:[Cc]itet|[Tt]extcite|[Cc]iteauthor|newcite){_ARGUMENTS}"
    rf"|\b(?:{_AUTHORS} \({_YEAR}\)|{_SURNAME} et al\.)"
)
_MARK = re.compile(
    rf"[ ~]?(?:\\(?:[a-z]{{0,6}}[Cc]ite[a-z]{{0,6}}|label|footnote){_ARGUMENTS}"
    rf"|[(\[](?:see |e\.g\.,? |cf\. )?{_WORK}(?:; {_WORK}){{0,20}}[)\]]|\({_YEAR}\)"
    r"|\[-?@[^\[\]]{1,300}\]|\[[1-9]\d{0,2}(?: ?[,;–-] ?\d{1,3}){0,20}\])"
)
# LaTeX comments, and the lines of LaTeX and Markdown that only give structure.
_NOT_PROSE = re.compile(
    r"^[ \t]*(?:%.*|#{1,6} .*)|\\(?:(?:sub){0,2}section|paragraph|begin|end)\*?\{[^{}]{0,200}\}",
    re.MULTILINE,
)
_NEW_BLOCK = re.compile(r"\n[ \t]*(?:(?=\n)|[-*•] |\d{1,2}[.)] |\\item\b)")


@dataclass(frozen=True)
class Passage:
    """Words of one abstract. `quote` always equals `paper.abstract[start:end]`."""

    paper: Paper
    start: int
    end: int
    reason: str | None = None
    """How the draft departs from these words, where code can say."""

    @property
    def quote(self) -> str:
        return self.paper.abstract[self.start : self.end]

    def to_json(self) -> dict[str, Any]:
        span = {"start": self.start, "end": self.end, "quote": self.quote}
        return {"paper": self.paper.to_json(), **span, "reason": self.reason}


@dataclass(frozen=True)
class Finding:
    text: str
    """The sentence as it was checked, without markup and citation marks."""
    supporting: tuple[Passage, ...] = ()
    contradicting: tuple[Passage, ...] = ()
    unchecked: str | None = None
    """Why the sentence could not be checked, if so."""

    def to_json(self) -> dict[str, Any]:
        return {
            "text": self.text,
            "supporting": [passage.to_json() for passage in self.supporting],
            "contradicting": [passage.to_json() for passage in self.contradicting],
            "unchecked": self.unchecked,
        }


def check_draft(
    text: str,
    search: Callable[[str], Sequence[Paper]],
    verifier: Verifier,
    progress: Progress = silent,
) -> list[Finding]:
    """One finding for each sentence, in order. `search` gives papers for one, the best first."""
    sentences = draft_sentences(text)
    verifier.load(progress)
    findings = []
    for sentence in sentences:
        reason = _why_unchecked(sentence)
        finding = Finding(sentence, unchecked=reason)
        findings.append(finding if reason else _check(sentence, search(sentence), verifier))
        progress("Checking sentences", len(findings), len(sentences))
    return findings


def draft_sentences(text: str) -> list[str]:
    """The sentences of a draft in LaTeX, Markdown or plain text. Refuses none, or too many."""
    if len(text) > MAX_DRAFT_CHARACTERS:
        raise UsageError(
            f"The draft is over {MAX_DRAFT_CHARACTERS:,} characters. Check one section at a time."
        )
    prose = _NOT_PROSE.sub(_blank, "\n" + "\n".join(text.lstrip("\ufeff").splitlines()))
    sentences = [
        sentence[0].upper() + sentence[1:] if sentence.startswith("the authors") else sentence
        for block in _NEW_BLOCK.split(prose)
        for sentence in split_sentences(_without_marks(block))
        if any(char.isalnum() for char in sentence)
    ]
    if not sentences:
        raise UsageError("The draft is empty. Give one or more sentences to check.")
    if len(sentences) > MAX_DRAFT_SENTENCES:
        raise UsageError(
            f"The draft has over {MAX_DRAFT_SENTENCES} sentences. Check one section at a time."
        )
    return sentences


def _blank(line: re.Match[str]) -> str:
    # A comment may stand in the middle of a sentence; a heading ends one.
    return "\\relax" if line[0].lstrip().startswith("%") else "\n\n"


def _without_marks(block: str) -> str:
    text = _MARK.sub(_unless_narrative, " ".join(block.replace("\\relax", "").split()))
    text = _AUTHORS_AS_SUBJECT.sub(lambda mark: _authors(text[: mark.start()]), text)
    return clean_text(re.sub(rf" \({_YEAR}\)", "", text))


def _unless_narrative(mark: re.Match[str]) -> str:
    """Keep "\\citet{x}" and the year of "Lee and Kim (2024)": they are parts of the sentence."""
    bare = mark[0].lstrip(" ~")
    narrative = _AUTHORS_AS_SUBJECT.fullmatch(bare) or re.fullmatch(rf"\({_YEAR}\)", bare)
    return mark[0] if narrative else ""


def _authors(before: str) -> str:
    return "The authors" if before.rstrip()[-1:] in ".!?" else "the authors"


def _why_unchecked(sentence: str) -> str | None:
    if len(sentence) > LONGEST_SENTENCE:
        return "it is too long"
    if not is_english(sentence):
        return "the checker reads only English"
    return "it is too short to be a claim" if len(terms(sentence)) < _FEWEST_TERMS else None


def _check(sentence: str, papers: Sequence[Paper], verifier: Verifier) -> Finding:
    sources = [read_source(paper) for paper in papers]
    parts = split_by_paper(sentence, sources)
    if parts:
        # Half a sentence is not support, but half a sentence can be wrong.
        whole = _supporting(sentence, named_in(sentence, sources), verifier)
        wrong = [] if whole else [_contradicting(p.claim, p.source, verifier) for p in parts]
        return Finding(sentence, tuple(whole), tuple(one for found in wrong for one in found))
    supporting: list[Passage] = []
    contradicting: list[Passage] = []
    for source in _worth_reading(sentence, sources):
        found = _supporting(sentence, [source], verifier)
        supporting += found
        contradicting += [] if found else _contradicting(sentence, source, verifier)
    return Finding(sentence, tuple(supporting), tuple(contradicting))


def _worth_reading(sentence: str, sources: Sequence[Source]) -> list[Source]:
    """The papers that the sentence names, or else those that share enough of its words."""
    wanted = terms(sentence)
    near = [s for s in sources if len(wanted & s.terms) >= _LEAST_OVERLAP * len(wanted)]
    if named := named_in(sentence, sources):
        main = terms(" ".join(name for source in named for name in source.aliases[:1]))
        near = [*named, *(source for source in near if main <= source.terms)]
    return list(dict.fromkeys(near))[:_MOST_PAPERS]


def _supporting(sentence: str, sources: Sequence[Source], verifier: Verifier) -> list[Passage]:
    papers = [source.paper for source in sources]
    assessment = verifier.assess(sentence, papers)
    citations = assessment.citations if assessment.supported else ()
    return [Passage(papers[cited.n - 1], cited.start, cited.end) for cited in citations]


def _contradicting(claim: str, source: Source, verifier: Verifier) -> list[Passage]:
    against = refute(claim, source, verifier.reader) if is_english(source.text) else None
    if against is None:
        return []
    return [Passage(source.paper, line.start, line.end, against.fault) for line in against.lines]

"""Has a language model put the evidence into prose, and keeps only what the checker passes.

The quoted answer is the floor: whatever the model gets wrong or leaves out is given as the quote.
"""

import re
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from rag.answer import Answer, Checked, Draft
from rag.answering import prompts
from rag.answering.assembly import Assembly
from rag.answering.budget import fit_prompt
from rag.answering.coverage import is_key
from rag.answering.drafting import Checker, Drafter, Judged, Restart
from rag.answering.support.guards import is_english
from rag.conversation import Conversation
from rag.errors import CitewellError
from rag.models.llm import LanguageModel, Message
from rag.paper import Paper

Writing = Generator[Draft | Checked, None, Answer]

_WORDS_ON_ONE_PAPER = 90
_WORDS_ON_SEVERAL = 150
_SMALL_REPLY_TOKENS = 96
_SMALL_PROMPT_QUESTION = 400  # Characters. A longer question only confuses a small model.
_CAPABLE_SENTENCES = 8
_ASKS_FOR_LANGUAGE = re.compile(
    r"\b(?:answer|reply|respond|write|explain|say|summari[sz]e|translate)\b[^.?]{0,60}"
    r"\b(?:in|into|to) (?:\w{3,}ese|(?!english)\w{3,}ish|french|german|dutch|greek|arabic"
    r"|hindi|thai|hebrew|czech|korean|italian|russian|ukrainian|persian|indonesian)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class _Job:
    """One request to the model."""

    messages: list[Message]
    max_tokens: int
    papers: Sequence[Paper]
    sentences: int


def write_answer(
    llm: LanguageModel, verifier: Checker, evidence: Answer, conversation: Conversation
) -> Writing:
    """The quoted answer in the model's checked words. A failing model leaves it as it is."""
    quotes = _quotes_by_paper(evidence)
    words = _WORDS_ON_SEVERAL if len(quotes) > 1 else _WORDS_ON_ONE_PAPER
    # A small model only restates, so its answer has no reason to outgrow a short quoted one.
    quoted = sum(len(sentence.text.split()) for sentence in evidence.sentences)
    short = quoted <= _WORDS_ON_ONE_PAPER
    most_words = None if llm.capable else _WORDS_ON_ONE_PAPER if short else words
    assembly = Assembly(evidence, paper_by_paper=not llm.capable, most_words=most_words)

    def jobs() -> Iterator[_Job]:
        if llm.capable:
            task = prompts.answer_task(words - 20)
            fitted = fit_prompt(llm, task, quotes, conversation.questions, evidence.question)
            assembly.notices += fitted.notices
            yield _Job(fitted.messages, fitted.max_tokens, list(quotes), _CAPABLE_SENTENCES)
            return
        # A question that names two papers makes a small model credit one with the other's work.
        plain = len(quotes) == 1 and len(evidence.question) <= _SMALL_PROMPT_QUESTION
        for paper, texts in quotes.items():
            if plain:
                messages = prompts.small_prompt(paper, texts, evidence.question)
            else:
                messages = prompts.small_prompt(paper, _to_restate(paper, texts, evidence), None)
            yield _Job(messages, _SMALL_REPLY_TOKENS, [paper], 2 if plain else 1)

    return (yield from _write(llm, verifier, assembly, evidence.question, jobs() if quotes else ()))


def write_paragraph(
    llm: LanguageModel, verifier: Checker, evidence: Answer, instruction: str
) -> Writing:
    """Related-work prose in the third person. A paper left without a sentence keeps its quote."""
    quotes = _quotes_by_paper(evidence)
    assembly = Assembly(evidence, paper_by_paper=not llm.capable, keep_key_facts=False)

    def jobs() -> Iterator[_Job]:
        if llm.capable:
            fitted = fit_prompt(llm, prompts.paragraph_task(), quotes, (), instruction)
            assembly.notices += fitted.notices
            yield _Job(fitted.messages, fitted.max_tokens, list(quotes), 2 * len(quotes) + 2)
            return
        for paper, texts in quotes.items():
            yield _Job(prompts.small_prompt(paper, texts, None), _SMALL_REPLY_TOKENS, [paper], 1)

    return (yield from _write(llm, verifier, assembly, instruction, jobs() if quotes else ()))


def _write(
    llm: LanguageModel, verifier: Checker, assembly: Assembly, request: str, jobs: Iterable[_Job]
) -> Writing:
    def show(steps: Generator[Draft | Judged | Restart, None, None]) -> Iterator[Draft | Checked]:
        with closing(steps):
            for step in steps:
                if isinstance(step, Draft):
                    yield step
                elif isinstance(step, Restart):
                    assembly.clear()
                else:
                    yield from map(Checked, assembly.offer(step.sentence))

    foreign = llm.capable and (not is_english(request) or _ASKS_FOR_LANGUAGE.search(request))
    try:
        with closing(Drafter(verifier, english_only=not foreign)) as drafter:
            for job in jobs:
                reply = llm.stream(job.messages, max_tokens=job.max_tokens)
                yield from show(drafter.read(reply, job.papers, most=job.sentences))
            yield from show(drafter.drain())
    except CitewellError as error:  # From the model, or from a checker that cannot be loaded.
        notice = f"{error} The answer is given in quotes."
        return replace(assembly.evidence, notices=(*assembly.evidence.notices, notice), llm="none")
    yield from map(Checked, assembly.close())
    return assembly.answer(llm.name)


def _to_restate(paper: Paper, texts: list[str], evidence: Answer) -> list[str]:
    """As much as one sentence can keep: the key quotes, or else one that names the method."""
    keyed = {quote.text for quote in evidence.sentences if is_key(quote, evidence.key)}
    subject = prompts.subject_of(paper)
    naming = [text for text in texts if subject in text]
    return [text for text in texts if text in keyed] or (naming or texts)[:1]


def _quotes_by_paper(evidence: Answer) -> dict[Paper, list[str]]:
    papers = {paper.id: paper for paper in evidence.papers}
    quotes: dict[Paper, list[str]] = {}
    for sentence in evidence.sentences:
        if sentence.citations:
            quotes.setdefault(papers[sentence.citations[0].paper_id], []).append(sentence.text)
    return quotes

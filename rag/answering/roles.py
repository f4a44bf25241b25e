"""The part that a sentence plays in an abstract."""

import re
from collections.abc import Sequence

from rag.answering.support.guards import is_instruction
from rag.paper import Paper
from rag.text.names import introduced_names
from rag.text.sentences import Span, sentence_spans

RESULT = re.compile(
    r"\b(?:experiment\w*|results?|evaluat\w+|outperform\w*|achiev\w+|surpass\w*|improv\w+|reduc\w+"
    r"|empirically|find|found|reveals?|state-of-the-art|attains?|reach\w*)\b",
    re.IGNORECASE,
)
_PRESENTS = re.compile(
    r"\b(?:we|paper|work|study|authors) (?:\w+ ){0,2}?"
    r"(?:propose|introduce|present|develop|design|release|build|construct)s?\b",
    re.IGNORECASE,
)
_OWN_WORK = re.compile(r"\b(?:we|our|here|th(?:is|e) (?:paper|work|study)|the authors)\b", re.I)
_FIGURE = re.compile(
    r"(?<![\w.(-])\d(?!\)|D\b)|\(\d[\d.,]*[^\d)]|\b(?:two|three|four|five|six|seven|eight|nine|ten"
    r"|eleven|twelve|\w+teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|"
    r"hundreds?|thousands?|millions?|billions?|half|twice|double[sd]?"
    r"|orders? of magnitude)\b",
    re.IGNORECASE,
)
_LEANS_BACK = re.compile(r"(?:It|Its|They|Their|This(?! paper| work| study)|These)\b")


def quotable_spans(abstract: str) -> list[Span]:
    """The sentences, less any that give orders to a model."""
    spans = sentence_spans(abstract)
    return [span for span in spans if not is_instruction(abstract[slice(*span)])] or spans


def has_figure(text: str) -> bool:
    """Whether the text gives a quantity. The digits of GPT-4, 3D and "(1)" are none."""
    return bool(_FIGURE.search(text))


def leans_back(sentence: str) -> bool:
    """Whether it needs the sentence before it, as one that starts with "It" does."""
    return bool(_LEANS_BACK.match(sentence))


def main_sentence(paper: Paper, sentences: Sequence[str]) -> int:
    """Where the background ends and the paper says what it does."""
    name = own_name(paper)
    presenting = [at for at, text in enumerate(sentences) if _PRESENTS.search(text)]
    naming = [at for at, text in enumerate(sentences) if name and name in text]
    own = [at for at, text in enumerate(sentences) if _OWN_WORK.search(text)]
    both = [at for at in presenting if at in naming]
    return next((found[0] for found in (both, naming, presenting, own) if found), 0)


def own_name(paper: Paper) -> str | None:
    names = introduced_names("" if paper.title_derived else paper.title, paper.abstract)
    return next(iter(names), None)

"""Whether a model's prose says what a quote says, so that the quote can be left out."""

import re
from collections.abc import Sequence

from rag.answer import Citation, Sentence
from rag.text.names import WORD, looks_like_name

_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
_COUNT = re.compile(r"two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|half|twice")
_FILLER = re.compile(
    r"an?|the|of|to|in|on|at|by|for|with|from|as|and|or|that|which|this|these|it|its|their|we|our"
    r"|is|are|was|were|be|been|has|have|can|also|both|such|e\.g|i\.e|via|through|using"
)
_STEM_LETTERS = 5
_ENOUGH_WORDS = 0.7


def is_key(quote: Sentence, key: Sequence[Citation]) -> bool:
    return bool(_keys_in(quote, key))


def covers(prose: str, quote: Sentence, key: Sequence[Citation], question: str) -> bool:
    """True if the prose has all figures and names, and most words, of the key or else the quote."""
    said = _terms(prose)

    def kept(text: str) -> bool:
        # A figure in the question may be its false premise, so only words are taken as known.
        known = _terms(question) - set(_FIGURE.findall(question))
        new = _terms(text) - known
        return _facts(text) - known <= said and len(new & said) >= _ENOUGH_WORDS * len(new)

    return all(map(kept, [found.quote for found in _keys_in(quote, key)] or [quote.text]))


def _facts(text: str) -> set[str]:
    """Figures and names."""
    names = [
        match[0]
        for match in WORD.finditer(text)
        if looks_like_name(match[0])
        or _COUNT.fullmatch(match[0])
        or (match[0][0].isupper() and match.start() > 0)
    ]
    return _terms(" ".join(names)) | set(_FIGURE.findall(text))


def repeats(text: str, earlier: str) -> bool:
    """True if the text has nothing that the earlier text lacks."""
    return text in earlier or (text.isascii() and _terms(text) <= _terms(earlier))


def _terms(text: str) -> set[str]:
    words = re.findall(r"[^\W\d_]{2,}", text.lower())
    stems = {w.removesuffix("s")[:_STEM_LETTERS] for w in words if not _FILLER.fullmatch(w)}
    return stems | set(_FIGURE.findall(text))


def _keys_in(quote: Sentence, key: Sequence[Citation]) -> list[Citation]:
    return [
        found
        for found in key
        if any(
            found.paper_id == span.paper_id and found.start < span.end and span.start < found.end
            for span in quote.citations
        )
    ]

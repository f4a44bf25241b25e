"""Sentence boundaries as offsets, so that a citation can point at them."""

import re

Span = tuple[int, int]

_BOUNDARY = re.compile(r"""[.!?]{1,9}["'”’)\]]*(?=\s)|[。！？]+[”’）」]*|\n""")
_ABBREVIATION = re.compile(
    r"(?:^|[\s(\[])(?:e\.g|i\.e|et al|vs|cf|viz|approx|resp|figs?|eqs?|sec|incl|dr|prof|ca"
    r"|w\.r\.t|a\.k\.a|i\.i\.d|u\.s|u\.k|st|no|vol|v\.s)\.$",
    re.IGNORECASE,
)
_ENUMERATOR = re.compile(r"(?:^|[:;]\s)\s*\d{1,2}\.$")
# "vLLM" and "mRNA" can open a sentence; a plain lower-case word cannot.
_CONTINUES = re.compile(r"\s{0,9}[a-z]+(?![\w-]{0,20}[A-Z\d])\b")
_LOOK_BACK = 12


def sentence_spans(text: str) -> list[Span]:
    """Start and end of each sentence, without the white space between them."""
    spans: list[Span] = []
    start = 0
    for boundary in _BOUNDARY.finditer(text):
        end = boundary.end()
        if boundary.group()[0] in ".!?":
            before = text[max(start, end - _LOOK_BACK) : end]
            if (
                _ABBREVIATION.search(before)
                or _ENUMERATOR.search(before)
                or _CONTINUES.match(text, end)
            ):
                continue
        spans += _trimmed(text, start, end)
        start = end
    return spans + _trimmed(text, start, len(text))


def split_sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def _trimmed(text: str, start: int, end: int) -> list[Span]:
    piece = text[start:end]
    if not piece.strip():
        return []
    return [(start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip()))]

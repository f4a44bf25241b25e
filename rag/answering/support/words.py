"""Words as the checks compare them: stemmed, and without those that carry no content."""

import functools
import re
import threading

from rag.text.names import name_key

TOKEN = re.compile(r"[^\W_]+(?:(?:[-‑–@^_]|\.(?=\d)|(?<=\d),(?=\d{3}))[^\W_]+)*\+*")
_JOINT = re.compile(r"[-‑–_]")


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


FUNCTION_WORDS = word_set(
    """a about above across after against all also although among an and any are as at be because
    been before being below besides between both but by can could did do does during each either
    even every for from had has have how however if in instead into is it its itself just may
    might more moreover most must no nor not of on once one ones only onto or other others our out
    over per rather respectively s should since so some still such than that the their them then
    there these they this those though through thus to too under unlike up upon us use used uses
    using very via was we were what when where whereas whether which while who whose why will with
    within without would yet"""
)
_stemming = threading.Lock()


@functools.lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    # British and American spellings must meet, and so must LLM and LLMs.
    plain = re.sub(r"(?<=\w{3})([iy])s(?=(?:e[sdr]?|ers|ing|ations?)$)", r"\1z", name_key(word))
    plain = plain[:-1] if re.search(r"[A-Z]{2}s$", word) else plain
    with _stemming:
        return str(_stemmer().stemWord(plain))  # type: ignore[attr-defined]


@functools.cache
def _stemmer() -> object:
    import Stemmer

    return Stemmer.Stemmer("english")


def parts(token: str) -> list[str]:
    return _JOINT.split(token)


def is_content(token: str) -> bool:
    return token.lower() not in FUNCTION_WORDS


def terms(text: str) -> frozenset[str]:
    """The stems of the content words, with compounds taken apart."""
    pieces = (piece for token in TOKEN.findall(text) for piece in parts(token))
    return frozenset(stem(piece) for piece in pieces if is_content(piece))

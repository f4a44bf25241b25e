"""Mends slips of the keyboard against the library's own words."""

import re
import string

from rag.library import Library
from rag.retrieval.wording import STOP_WORDS
from rag.text.names import name_key

_PLAIN_WORD = re.compile(r"(?<![\w-])[A-Za-z][a-z]{4,19}(?![\w-])")
_MOST_MENDED = 4
_SHORTEST_MENDED_NAME = 6
_LONG_NAME = 12
_BRITISH = (("is(e|ing|ation)", r"iz\1"), ("ys(e|ing)", r"yz\1"), ("our", "or"), ("tre", "ter"))


def mend_words(text: str, library: Library) -> str:
    """Replace each word that no paper uses by a word one slip away that some paper does."""
    words = [word.lower() for word in dict.fromkeys(_PLAIN_WORD.findall(text))]
    counts = library.document_frequency(words)
    unknown = [w for w, n in zip(words, counts, strict=True) if not n and w not in STOP_WORDS]
    mended = {word: _mended(word, library) for word in unknown[:_MOST_MENDED]}
    return _PLAIN_WORD.sub(lambda word: mended.get(word[0].lower()) or word[0], text)


def is_everyday_word(word: str, library: Library) -> bool:
    """An embedder's vocabulary doubles as a dictionary: a common word is one token."""
    return word.isalpha() and library.embedder.count_tokens([word.lower()])[0] == 1


def _mended(word: str, library: Library) -> str | None:
    candidates = [re.sub(british, american, word) for british, american in _BRITISH]
    if not is_english_word(word, library):
        candidates += _one_slip_from(word)
    if common := next((near for near in candidates if near in STOP_WORDS), None):
        return common
    counts = library.document_frequency(candidates)
    found = [(n, near) for n, near in zip(counts, candidates, strict=True) if n]
    # The index holds stems, so junk such as "modeles" counts too; a real word has fewer tokens.
    tokens = library.embedder.count_tokens([near for _, near in found])
    best = max(zip(found, tokens, strict=True), key=lambda x: (x[0][0], -x[1]), default=None)
    return best[0][1] if best else None


def is_english_word(word: str, library: Library) -> bool:
    """An everyday word, or a form of one such as "weakest"."""
    plain = re.sub(r"(?:i?est|i?er|i?ly|y|ness|ed|ing|s)$", "", word)
    return is_everyday_word(word, library) or (len(plain) > 3 and is_everyday_word(plain, library))


def _one_slip_from(word: str) -> list[str]:
    near = []
    for at in range(1, len(word) + 1):
        head, tail = word[:at], word[at:]
        near += [head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]]
        near += [head + letter + tail[cut:] for letter in string.ascii_lowercase for cut in (0, 1)]
    return list(dict.fromkeys(near))


def mend_name(text: str, library: Library) -> str | None:
    """The name that `text` misspells. Short names and version numbers must be exact."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    key, names = name_key(text), library.introduced_names()
    if len(key) < _SHORTEST_MENDED_NAME:
        return None
    slips = 2 if len(key) >= _LONG_NAME else 1
    for near, _, _ in process.extract(key, names.keys(), scorer=OSA.distance, score_cutoff=slips):
        if near[0] == key[0] and re.findall(r"[\d+]", near) == re.findall(r"[\d+]", key):
            return names[near]
    return None


def near_names(text: str, library: Library) -> list[str]:
    from rapidfuzz import fuzz, process

    names = library.introduced_names()
    found = process.extract(
        name_key(text), names.keys(), scorer=fuzz.ratio, score_cutoff=66, limit=3
    )
    return [names[key] for key, _, _ in found]

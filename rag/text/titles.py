"""A title to show for an abstract that came without one."""

import re

from rag.text.names import introduced_names
from rag.text.sentences import split_sentences

_MOST_WORDS = 12
_MOST_CHARACTERS = 100
_OPENING = 3000
_DESCRIPTION = r"(?: ?\([^()]{1,90}\))?\)?(?:, ?| ?[—–:] ?)(an? |the )(.{20,200})"
_LOOSE_END = re.compile(
    r"(?: (?:a|an|the|of|to|in|on|for|with|and|or|by|that|which|as|is|are|from|their|its|has|have"
    r"|yet|but|at|via|can))+$"
)


def derive_title(abstract: str) -> str:
    """The method's name with the words that describe it, or else the opening words."""
    abstract = abstract[:_OPENING]
    opening = next(iter(split_sentences(abstract)), abstract)
    for name in introduced_names("", abstract)[:1]:
        described = re.search(re.escape(name) + _DESCRIPTION, abstract)
        if described:
            words = split_sentences(described[1] + described[2])[0]
            return f"{name}: {_shortened(words)}"
        # Two letters, as in "Bradley-Terry (BT)", name nothing by themselves.
        if len(name) > 2 and name.lower() not in _shortened(opening).lower():
            return f"{name}: {_shortened(opening)}"
    return _shortened(opening)


def _shortened(sentence: str) -> str:
    sentence = sentence.rstrip(".。")
    short = " ".join(sentence.split()[:_MOST_WORDS])
    if len(short) > _MOST_CHARACTERS:
        short = short[:_MOST_CHARACTERS].rsplit(" ", 1)[0]
    if short == sentence:
        return sentence
    if short.count("(") > short.count(")"):
        short = short[: short.rindex("(")] or short
    if short.count("$") % 2:
        short = short[: short.rindex("$")] or short
    return _LOOSE_END.sub("", short.rstrip()).rstrip(",;:") + "…"

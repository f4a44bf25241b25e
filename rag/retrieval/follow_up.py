"""Tells a follow-up question from a change of subject."""

import re
from collections.abc import Sequence

from rag.library import Library
from rag.paper import Paper
from rag.retrieval.language import is_english
from rag.retrieval.terms import covered, missing, stems, term_weights

_CHANGE = re.compile(
    r"\b(?:forget (?:that|it)|never ?mind|(?:new|different|another|unrelated) "
    r"(?:topic|question|subject|one)|switching|moving on|on another note)\b",
    re.IGNORECASE,
)
_REFERS_BACK = re.compile(
    r"\b(?:it|its|they|their|them|those|these|the (?:paper|authors?|method|model|benchmark|dataset)"
    r"|th(?:is|at) (?:paper|work|method|one|approach)|(?:is|was|does|do) th(?:is|at))\b|它|他们|该",
    re.IGNORECASE,
)
_CARRIES_ON = re.compile(r"^(?:(?:ok|okay),? )?(?:and|but|so|also|(?:what|how) about)\b", re.I)
_DEFINITION = re.compile(r"(?:what (?:is|are)|who is|explain|tell me about|define) (?!the\b)", re.I)
_FRAGMENT = 4
_LONG_QUESTION = 9


def continues(question: str, focus: Sequence[Paper], library: Library, *, new_name: bool) -> bool:
    """Whether a question that names no paper is still about the papers in focus."""
    if _CHANGE.search(question):
        return False
    weights = term_weights(question, library)
    if _REFERS_BACK.search(question) and len(weights) < _LONG_QUESTION:
        return True
    if new_name:
        return False
    if not weights or not is_english(question):
        return not weights or len(question) < 20
    text = " ".join(f"{paper.title} {paper.abstract}" for paper in focus)
    fragment = len(weights) <= _FRAGMENT
    if covered(weights, text) >= 0.5 or (fragment and _CARRIES_ON.search(question)):
        return True
    if _DEFINITION.match(question):
        return False
    unheard_of = library.document_frequency(list(weights)).count(0)
    # "the games" are the paper's games, if it has any.
    known = (stems(noun) <= stems(text) for noun in re.findall(r"\bthe (\w+)", question))
    if fragment and any(known) and unheard_of < 2:
        return True
    new_words = missing(weights, text)
    hits = library.keyword_search(list(new_words), 5, titles_only=True)
    titles = [paper.title for paper in library.get_many([id_ for id_, _ in hits])]
    if len(new_words) > 1 and any(covered(new_words, title) >= 0.75 for title in titles):
        return False
    return fragment and (not unheard_of or len(question.split()) <= _FRAGMENT)

"""Splits a topic into its ideas, each with the other ways in which papers write it."""

import re
from collections import Counter

from rag.library import Library
from rag.retrieval.terms import stems
from rag.retrieval.wording import keywords
from rag.text.names import name_key

Concept = tuple[str, ...]
"""Words and phrases, any of which says the same thing."""

_MOST_CONCEPTS = 12
LANGUAGE_MODEL = ("llm", "language model")
_DEFENCE = ("defense", "defence", "defend", "safeguard", "guardrail")
_SPEED = ("faster", "speedup", "accelerate", "latency")
# Words that a topic can do without.
_LIGHT = frozenset(
    """approaches better building dealing handling improving making methods mitigating preventing
    reducing research solving tackling techniques""".split()
)
# Broad kinds of work that an abstract seldom calls by the reader's word.
_ALSO_WRITTEN = {
    "llm": LANGUAGE_MODEL,
    "llms": LANGUAGE_MODEL,
    "vision": ("visual", "image", "video", "vlm", "mllm", "lvlm"),
    **dict.fromkeys(("defense", "defenses", "defence", "defences", "defending"), _DEFENCE),
    **dict.fromkeys(("faster", "speeding", "accelerating"), _SPEED),
    "audio": ("speech", "acoustic"),
    "theory": ("theoretical", "theorem", "provably"),
    "theoretical": ("theory", "theorem", "provably"),
    "multimodal": ("multi-modal", "mllm", "vision-language"),
}


def concepts_of(topic: str, library: Library) -> list[Concept]:
    topic = re.sub(r"\b(?:large )language models?\b", "LLM", topic, flags=re.IGNORECASE)
    topic = re.sub(r"\bmachine (?=unlearning)", "", topic, flags=re.IGNORECASE)
    every = keywords(topic)
    words = ([word for word in every if word not in _LIGHT] or every)[:_MOST_CONCEPTS]
    forms = {word: [word, *(_ALSO_WRITTEN.get(word) or _spelled(word, library))] for word in words}
    for size in (2, 3, 4):
        for at in range(len(words) - size + 1):
            run = words[at : at + size]
            initials = "".join(word[0] for word in run)
            if any(stems(long) == stems(" ".join(run)) for long in _spelled(initials, library)):
                for word in run:
                    forms[word].append(initials)
    return [tuple(dict.fromkeys(found)) for found in forms.values()]


def _spelled(word: str, library: Library) -> list[str]:
    """What an acronym stands for in most of the papers that spell it out."""
    if len(word) > 6:
        return []
    uses = library.named(name_key(word)) + library.named(f"{name_key(word)}s")
    spelled = Counter(name.expansion.lower().rstrip("s") for _, name in uses if name.expansion)
    # A paper's own coinage, such as AGENT, says nothing of the plain word.
    if not spelled or 2 * len(uses) < min(library.document_frequency([word])[0], 200):
        return []
    long, count = spelled.most_common(1)[0]
    return [long] if 2 * count > spelled.total() else []

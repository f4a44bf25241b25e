"""Names groups of papers by the phrases that set each group apart."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from rag.paper import Paper
from rag.retrieval.terms import stems
from rag.retrieval.wording import STOP_WORDS

_WORD_OR_BREAK = re.compile(r"[^\W_]{1,30}(?:-[^\W_]{1,30}){0,3}|[^\w\s]")
_LONGEST_PHRASE = 3
_READ_CHARACTERS = 700
_ABSTRACT_WEIGHT = 0.4
_PHRASE_BONUS = (1.0, 1.7, 1.8)
_LONGEST_LABEL = 44
# Words that any abstract may hold, and that name no subject.
_BREAKS = STOP_WORDS | frozenset(
    """achieve achieves across address against among approach approaches based become becomes better
    beyond challenge challenges challenging critical crucial current demonstrate despite during
    effective enable enables enabling enhance enhancing even every existing find first further
    however improve improves improving including increasingly introduce introduces key lack make
    makes method methods must need new novel now often propose proposed proposes provide provides
    recent recently rely remain remains require requires results rethinking revisiting several show
    shows significant significantly simple still study three toward towards two typically various
    well widely within without work yet authors called""".split()
)
# A phrase of only these words fits too many groups to name one.
_WIDE = frozenset(
    """analysis automatic aware data efficient framework general generation high language large
    learning llm llms long model models novel performance problem problems quality robust system
    systems task tasks text time training""".split()
)
_ALMOST_ALWAYS = 0.75


def label_groups(groups: Sequence[Sequence[Paper]], *, given: str = "", most: int = 2) -> list[str]:
    """A distinct label for each group. A phrase that only repeats `given` is never one."""
    spellings: dict[str, Counter[str]] = {}
    counts = [_phrase_counts(group, spellings) for group in groups]
    everywhere: Counter[str] = Counter()
    for count in counts:
        everywhere.update(count)
    taken: set[frozenset[str]] = set()
    labels = [""] * len(groups)
    for at in sorted(range(len(groups)), key=lambda at: -len(groups[at])):
        ranked = _telling(counts[at], everywhere, len(groups[at]))
        chosen = _choose(ranked, stems(given), taken, most)
        label = ", ".join(_spelled(phrase, spellings[phrase]) for phrase in chosen)
        label = label[:1].upper() + label[1:] if label[1:2].islower() else label
        labels[at] = label or f"Group {at + 1}"
    return labels


def _phrase_counts(papers: Sequence[Paper], spellings: dict[str, Counter[str]]) -> Counter[str]:
    """In how many papers each phrase is. One that only an abstract has counts for less."""
    counts: dict[str, float] = {}
    for paper in papers:
        weights = {}
        heading = ". ".join([*paper.keywords, "" if paper.title_derived else paper.title])
        for text, weight in ((paper.abstract[:_READ_CHARACTERS], _ABSTRACT_WEIGHT), (heading, 1.0)):
            for phrase in _phrases(text):
                key = phrase.lower()
                weights[key] = weight
                if key not in spellings:
                    spellings[key] = Counter()
                spellings[key][phrase] += 1
        for key, weight in weights.items():
            counts[key] = counts.get(key, 0.0) + weight
    return Counter(counts)


def _phrases(text: str) -> Iterator[str]:
    run: list[str] = []
    for word in _WORD_OR_BREAK.findall(text):
        if len(word) < 2 or word.isdigit() or word.lower() in _BREAKS:
            run = []
            continue
        run = [*run[1 - _LONGEST_PHRASE :], word]
        yield from (" ".join(run[start:]) for start in range(len(run)))


def _telling(counts: Counter[str], everywhere: Counter[str], size: int) -> list[str]:
    """Phrases that many papers of the group have, and few others. The best first."""

    def merit(phrase: str) -> float:
        shared = counts[phrase] - (0.8 if size > 1 else 0.0)
        return shared * counts[phrase] / everywhere[phrase] * _PHRASE_BONUS[phrase.count(" ")]

    common = [phrase for phrase, _ in counts.most_common(400)]
    # "Reinforcement" is only the start of a phrase, if "learning" almost always follows.
    starts = {
        start
        for phrase in common
        if counts[phrase] >= _ALMOST_ALWAYS * counts[start := phrase.rpartition(" ")[0]]
    }
    usable = (
        phrase
        for phrase in common
        if phrase not in starts and not set(phrase.split()) <= _WIDE
        if " " in phrase or counts[phrase] >= min(2, size / 2)
        if not phrase.endswith((" large", " language"))
    )
    return sorted(usable, key=merit, reverse=True)


def _choose(ranked: list[str], given: set[str], taken: set[frozenset[str]], most: int) -> list[str]:
    chosen: list[str] = []
    used: set[str] = set()
    for phrase in ranked[:40]:
        roots = frozenset(stems(phrase))
        fits = len(", ".join([*chosen, phrase])) <= _LONGEST_LABEL
        telling = stems(" ".join(word for word in phrase.split() if word not in _WIDE)) - given
        if fits and telling and roots not in taken and not roots & used:
            chosen.append(phrase)
            used |= roots
            taken.add(roots)
        if len(chosen) == most:
            break
    return chosen


def _spelled(phrase: str, spellings: Counter[str]) -> str:
    """Lower case, but for words such as LLM, and those that are never written so."""
    usual = spellings.most_common(1)[0][0]
    if phrase in spellings and spellings[phrase] * 4 >= spellings[usual]:
        return phrase
    return re.sub(r"\b[A-Z][a-z]+\b", lambda word: word[0].lower(), usual)

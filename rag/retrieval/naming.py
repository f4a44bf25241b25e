"""Finds the papers that a question names: by method name, acronym, title or identifier."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from rag.library import Library
from rag.paper import Paper
from rag.retrieval.spelling import is_english_word, is_everyday_word, mend_name, mend_words
from rag.retrieval.wording import STOP_WORDS, keywords
from rag.text.names import WORD, Name, looks_like_name, name_key

_IDENTIFIER = re.compile(
    r"10\.\d{4,9}/[^\s\"”]+|(?<![\d.])\d{4}\.\d{4,5}(?:v\d+)?(?!\d)|https?://[^\s\"”]+"
    r"|(?<![\w.-])(?=[\w.-]*\d)[\w.-]{7,40}|\b[A-Za-z]{10}\b"
)
_QUOTED = re.compile(r"[\"“《]([^\"“”《》]{4,300})[\"”》]|(?<!\w)['‘](.{4,300}?)['’](?!\w)")
_MOST_WORDS = 6
_MOST_TOKENS = 120
# A name that more papers than this use without introducing it is a term of the field.
_MOST_MENTIONS = 12


@dataclass(frozen=True)
class Mention:
    """A name in a question."""

    text: str
    start: int
    end: int
    role: Literal["paper", "maybe", "mentioned", "unknown"]
    """It is these papers' name; it may be, or is only a word; they only use it; nobody does."""
    paper_ids: tuple[str, ...] = ()
    expansions: tuple[str, ...] = ()
    typed: str | None = None
    """The misspelling that was taken for this name."""


def find_mentions(question: str, library: Library) -> list[Mention]:
    """Every name in the question, in order. The longer of two overlapping names wins."""
    mentions: list[Mention] = []
    for finder in (_by_identifier, _by_title, _by_name, _without_a_paper):
        for mention in finder(question, library, mentions):
            if _free(mention.start, mention.end, mentions):
                mentions.append(mention)
    return sorted(mentions, key=lambda mention: mention.start)


def _free(start: int, end: int, taken: list[Mention]) -> bool:
    return all(end <= other.start or other.end <= start for other in taken)


def _by_identifier(question: str, library: Library, taken: list[Mention]) -> Iterator[Mention]:
    for match in _IDENTIFIER.finditer(question):
        text = match[0].rstrip("?.,;:)")
        end = match.start() + len(text)
        paper = None if text.isalpha() and text[1:].islower() else library.by_identifier(text)
        if paper:
            yield Mention(text, match.start(), end, "paper", (paper.id,))
        elif re.match(r"10\.\d{4,9}/|\d{4}\.\d{4,5}", text):
            yield Mention(text, match.start(), end, "unknown")


def _by_title(question: str, library: Library, taken: list[Mention]) -> Iterator[Mention]:
    from rapidfuzz import fuzz

    for match in _QUOTED.finditer(question):
        text = match[1] or match[2]
        if len(text.split()) < 2:
            continue
        key = name_key(text)
        fits = [
            (max(fuzz.ratio(key, title), fuzz.ratio(key, title[: len(key)]) - 1), paper.id)
            for paper in _titled_like(text, library)
            for title in map(name_key, (paper.title, paper.title.partition(":")[2]))
        ]
        best = max((fit for fit, _ in fits), default=0)
        if best >= 90:
            ids = tuple(dict.fromkeys(id_ for fit, id_ in fits if fit == best))
            yield Mention(text, *match.span(), "paper", ids)
        elif _reads_as_title(text) and not library.document_frequency([text])[0]:
            yield Mention(text, *match.span(), "unknown")
    asked = name_key(question).replace("+", "")
    for paper in _titled_like(question, library):
        for part in (paper.title, *paper.title.split(":", 1)):
            words = re.findall(r"\w+", part)
            if len(words) <= 3 or name_key("".join(words)) not in asked:
                continue  # Compiling a pattern for every title would take longer than the search.
            found = re.search(r"\W*".join(words), question, re.IGNORECASE)
            # Half a title may be an ordinary phrase, unless it is written as a title.
            if found and (part == paper.title or _reads_as_title(found[0])):
                yield Mention(found[0], *found.span(), "paper", (paper.id,))


def _titled_like(text: str, library: Library) -> list[Paper]:
    hits = library.keyword_search(keywords(text), 8, titles_only=True)
    return library.get_many([id_ for id_, _ in hits])


def _reads_as_title(text: str) -> bool:
    words = [word for word in text.split() if word.lower() not in STOP_WORDS]
    return len(words) >= 3 and all(not word[0].islower() for word in words)


def _by_name(question: str, library: Library, taken: list[Mention]) -> Iterator[Mention]:
    words = list(WORD.finditer(question))[:_MOST_TOKENS]
    for size in range(_MOST_WORDS, 0, -1):
        for first, last in zip(words, words[size - 1 :], strict=False):
            start, end = first.start(), last.end()
            text = question[start:end]
            if not _free(start, end, taken) or re.search(r"[,;?]|\. ", text):
                continue
            if not keywords(text) and not looks_like_name(text):
                continue
            uses = library.named(name_key(text), limit=60)
            own = _owners(uses, library)
            owners = tuple(id_ for id_, _ in own)
            if not owners:
                continue
            if _is_the_name(text, uses, len(owners), library, opens=start == 0):
                # "SoLA" is not "SOLA", where the user takes the trouble.
                exact = [use for use in own if use[1].text == text and not text.isupper()]
                ids = tuple(id_ for id_, _ in (exact or own))
                yield Mention(own[0][1].text, start, end, "paper", ids, _expansions(uses))
            elif size == 1 and library.document_frequency([text])[0] <= 2 * _MOST_MENTIONS:
                yield Mention(text, start, end, "maybe", owners)


def _owners(uses: list[tuple[str, Name]], library: Library) -> list[tuple[str, Name]]:
    """Of a name that others use too, a passing "we design a loss (MSE)" makes no owner."""
    own = [(id_, name) for id_, name in uses if name.introduced]
    if len(uses) - len(own) < 2:
        return own
    papers = {paper.id: paper for paper in library.get_many([id_ for id_, _ in own])}
    return [(i, name) for i, name in own if i in papers and _times_used(papers[i], name.text) > 1]


def _is_the_name(
    text: str, uses: list[tuple[str, Name]], owners: int, library: Library, *, opens: bool
) -> bool:
    if len(uses) - owners > _MOST_MENTIONS:
        return False
    words = text.split()
    if len(words) > 1 and name_key(text) != name_key(" ".join(w for w in words if keywords(w))):
        # "a gent" is not "Agent", though "Rubrics as Rewards" is itself.
        return any(name.text.lower() == text.lower() for _, name in uses)
    if text[0].islower() and any(name.text == text and not name.introduced for _, name in uses):
        return False  # mAP is not MAP.
    if any(looks_like_name(word) for word in words) and not any(map(str.islower, words)):
        return True
    others = library.document_frequency([text])[0] - len(uses)
    if not text[0].islower() and not words[-1].islower() and not opens:
        return others <= _MOST_MENTIONS
    parts = re.split(r"[ -]", text)
    everyday = all(is_everyday_word(part, library) for part in parts)
    return others <= (0 if everyday else 2) and not (everyday and len(parts) == 1)


def _without_a_paper(question: str, library: Library, taken: list[Mention]) -> Iterator[Mention]:
    for word in list(WORD.finditer(question))[:_MOST_TOKENS]:
        text = word[0]
        if not _free(*word.span(), taken) or not keywords(text) or text[0].isdigit():
            continue
        name_like = looks_like_name(text)
        uses = library.named(name_key(text), limit=60) if name_like or len(text) > 4 else []
        if uses and (name_like or library.document_frequency([text])[0] <= len(uses)):
            yield _mentioned(word, uses, library)
        elif not library.document_frequency([text])[0]:
            coined = name_like or (text[0].isupper() and word.start() > 0)
            if not name_like and is_everyday_word(text, library):
                continue
            if meant := mend_name(text, library):
                for found in _by_name(f" {meant}", library, []):
                    yield replace(found, start=word.start(), end=word.end(), typed=text)
            elif (coined and not re.search(r"-[a-z]+$", text)) or _is_new_word(text, library):
                yield Mention(text, *word.span(), "unknown")
        elif text.istitle() and word.start() and not is_everyday_word(text, library):
            users = [id_ for id_, _ in library.keyword_search([text], 2)]
            if len(users) == 1:
                owns = any(_dwells_on(paper, text) for paper in library.get_many(users))
                yield Mention(text, *word.span(), "paper" if owns else "maybe", tuple(users))


def _is_new_word(text: str, library: Library) -> bool:
    """A name typed in lower case: in no paper, no dictionary, and no slip from a known word."""
    parts = [part for part in text.split("-") if len(part) > 5 and part.isascii()]
    return any(
        not library.document_frequency([part])[0]
        and not is_english_word(part, library)
        and mend_words(part, library) == part
        for part in parts
    )


def _mentioned(word: re.Match[str], uses: list[tuple[str, Name]], library: Library) -> Mention:
    ids = tuple(id_ for id_, _ in uses)
    mention = Mention(uses[0][1].text, *word.span(), "mentioned", ids, _expansions(uses))
    if len(ids) > 3:
        return mention
    # The rules for "we propose X" miss some names. A paper that keeps using a rare one owns it.
    owners = tuple(paper.id for paper in library.get_many(ids) if _dwells_on(paper, word[0]))
    return replace(mention, role="paper", paper_ids=owners) if len(owners) == 1 else mention


def _dwells_on(paper: Paper, name: str) -> bool:
    background = paper.abstract.partition(". ")[0]
    acts = re.search(rf"[.,] {re.escape(name)} (?:\w+ly )?[a-z]+s\b", paper.abstract, re.I)
    at_home = bool(acts) or _times_used(paper, name) > 2
    return at_home and name_key(name) not in name_key(background)


def _times_used(paper: Paper, name: str) -> int:
    spelled = r"\W?".join(re.findall(r"[^\W_]|\+", name))
    return len(re.findall(rf"(?<!\w){spelled}(?!\w)", f"{paper.title} {paper.abstract}", re.I))


def _expansions(uses: list[tuple[str, Name]]) -> tuple[str, ...]:
    spelled = [name.expansion for _, name in uses if name.expansion]
    distinct: dict[str, str] = {}
    for expansion in spelled:
        distinct.setdefault(name_key(expansion).replace("s", "").replace("z", ""), expansion)
    return tuple(distinct.values())

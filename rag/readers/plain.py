"""Lists of abstracts in plain text or Markdown, with or without titles."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import IO

from rag.paper import Skipped
from rag.readers.decoding import read_whole
from rag.readers.plain_blocks import (
    LONGEST_ABSTRACT,
    LONGEST_TITLE,
    Block,
    ends_sentence,
    split_blocks,
)
from rag.readers.record import Record, Records
from rag.text.sentences import sentence_spans

# In characters. Two abstracts together are seldom shorter than one long one.
_USUAL_LONGEST = 2000
_SHORT_PARAGRAPH = 400
_FEWEST_WORDS = 4

_SECTIONS = (
    r"(?:materials and )?methods?|methodology|results?|findings|conclusions?|discussion|design"
    r"|setting|participants|interpretation|funding|limitations|trial registration|方法|结果|结论"
)
_SECTION_HEADING = re.compile(rf"(?i)(?:background|objectives?|aims?|purpose|{_SECTIONS}):?")
# No abstract opens with these.
_CONTINUATION = re.compile(
    rf"\W{{0,2}}(?:(?i:(?:{_SECTIONS})\W{{0,2}}[:：])|(?:METHODS|RESULTS|CONCLUSIONS?) "
    r"|(?:However|Moreover|Furthermore|Finally"
    r"|Specifically|Therefore|Additionally|In addition|Overall),|To (?:this end|(?:address|bridge"
    r"|fill|tackle|overcome) (?:this|these))|(?:Our |The )?[Cc]ode (?:is|and|will)\b"
    r"|(?:Extensive e|E)xperiments (?:on|show|demonstrate|across))"
)
_NAME = (
    r"[A-ZÀ-Þ][\w.'’-]{0,30}(?: (?:[A-ZÀ-Þ][\w.'’-]{0,30}|van|von|der|de|da|di|la)){1,3}[*\d†]{0,3}"
)
_AUTHORS = re.compile(rf"[*_]?(?:[Bb]y )?({_NAME}(?:(?:[,;]| ·|,? and|,? &) {_NAME})*)\.?[*_]?")
_LINKED = re.compile(r"\[(.{1,300})\]\((https?://[^\s()]{1,500})\)", re.DOTALL)
_ADDRESS = re.compile(r"<?https?://\S+")


@dataclass
class _Entry:
    """A title, if there is one, and all that follows it up to the next."""

    title: Block | None = None
    labelled: dict[str, str] = field(default_factory=dict)
    bodies: list[Block] = field(default_factory=list)


def read_plain(text: IO[str]) -> Records:
    blocks = _mark_titles(list(_fill_labels(split_blocks(read_whole(text)))))
    entries = list(_entries(blocks))
    filled = [entry for entry in entries if entry.bodies]
    titled = sum(entry.title is not None for entry in filled) > 1
    ruled = sum(block.label == "rule" for block in blocks) * 2 >= len(filled) > 2
    for place, entry in enumerate(entries):
        following = entries[place + 1].title if place + 1 < len(entries) else None
        if entry.bodies:
            yield from _records(entry, titled=titled, ruled=ruled)
        elif entry.title and not _is_heading(entry, following, first=place == 0):
            yield Record(f"line {entry.title.line}", {"title": entry.title.text})


def _fill_labels(blocks: Iterator[Block]) -> Iterator[Block]:
    """A label on a line of its own, such as "Abstract" or "Methods", belongs to the next block."""
    waiting: Block | None = None
    for block in blocks:
        if block.label == "rule":
            if waiting is None:
                yield block
        elif not block.text or _SECTION_HEADING.fullmatch(block.text):
            waiting = block
        elif waiting and not block.label and not block.level:
            heading = f"{waiting.text.rstrip(':')}: " if waiting.text else ""
            yield replace(block, label=waiting.label, text=heading + block.text)
            waiting = None
        else:
            yield block
            waiting = None


def _mark_titles(blocks: list[Block]) -> list[Block]:
    """Label as "heading" whatever looks like a title."""
    stopped = _titles_with_stops(blocks)
    # Where titles are marked as such, an unmarked line of prose belongs to an abstract.
    marked = sum(block.level > 1 or block.label == "title" for block in blocks) > 1
    return [
        replace(block, label="heading")
        if block.label is None
        and (_looks_like_title(block) or (at in stopped and not marked))
        and not (marked and not block.level and (block.listed or _is_prose(block.text)))
        else block
        for at, block in enumerate(blocks)
    ]


def _titles_with_stops(blocks: list[Block]) -> set[int]:
    """PubMed's titles end in a full stop. That shows where most abstracts follow such a line."""
    long = [at for at, block in enumerate(blocks) if len(block.text) > LONGEST_TITLE]
    above = [at - 2 if _AUTHORS.fullmatch(blocks[at - 1].text[:1000]) else at - 1 for at in long]
    short = {at for at in above if at >= 0 and len(blocks[at].text) <= LONGEST_TITLE}
    titled = {at for at in short if at > 1 and _looks_like_title(blocks[at - 1])}
    sentences = [at for at in short - titled if ends_sentence(blocks[at].text)]
    usual = sum(_is_one_short_sentence(blocks[at].text) for at in sentences) * 2 > len(long) - 1
    return short if usual and sentences else set()


def _is_prose(text: str) -> bool:
    return sum(word.islower() and word.isalpha() for word in text.split()) > 4 or text[-1] == ":"


def _is_one_short_sentence(text: str) -> bool:
    return len(text) <= LONGEST_TITLE and len(sentence_spans(text.replace("\n", " "))) == 1


def _looks_like_title(block: Block) -> bool:
    text = _LINKED.sub(r"\1", block.text[:1000])
    if len(text) > LONGEST_TITLE:
        return bool(_AUTHORS.fullmatch(" ".join(block.text[:1000].split())))
    sentences = re.search(r"[a-z]{3}\. [A-Z].{60}|。", text)
    return bool(block.level or _ADDRESS.fullmatch(text) or not (ends_sentence(text) or sentences))


def _entries(blocks: list[Block]) -> Iterator[_Entry]:
    entry = _Entry()
    for block in blocks:
        label, text = block.label, block.text
        opening = entry.title is not None and not entry.bodies
        if label == "heading" and _ADDRESS.fullmatch(text):
            label = "url"
        elif label == "heading" and opening and block.level in (0, 7):
            if (authors := _authors(text, entry, block)) is not None:
                label, text = "authors", authors
            elif not block.level and entry.title and _is_detail(block, entry.title, entry):
                label = "year"
        if label in ("title", "heading", "rule") or (label == "abstract" and entry.bodies):
            if label == "rule" and opening:
                continue
            if entry.title or entry.bodies:
                yield entry
                entry = _Entry()
        if label in ("title", "heading"):
            entry.title = block
        elif label in (None, "abstract"):
            entry.bodies.append(block)
        elif label != "rule":
            if label in entry.labelled and entry.bodies:
                yield entry
                entry = _Entry()
            entry.labelled.setdefault(str(label), text)
    yield entry


def _authors(text: str, entry: _Entry, block: Block) -> str | None:
    match = _AUTHORS.fullmatch(" ".join(text.split()))
    if not match or "authors" in entry.labelled:
        return None
    # "Deep Residual Learning" has the look of one name, but not of several.
    several = "," in text or ";" in text
    return re.sub(r"[*\d†]", "", match[1]) if several or block.attached else None


def _is_detail(block: Block, title: Block, entry: _Entry) -> bool:
    """Whether a short line under a title, such as "ICLR 2026, oral", is not the next title."""
    marked = title.label == "title" or title.level > 1 or "authors" in entry.labelled
    return not _is_prose(block.text) and (
        marked or (block.attached and title.line > 1 and not block.listed)
    )


def _is_heading(entry: _Entry, following: Block | None, *, first: bool) -> bool:
    """Whether a line with no abstract under it heads the file or a section."""
    if entry.title is None or entry.title.label == "title":
        return False
    if following and following.level and entry.title.level:
        return entry.title.level < following.level
    return first or _words(entry.title.text) < _FEWEST_WORDS


def _records(entry: _Entry, *, titled: bool, ruled: bool) -> Records:
    title = entry.title
    labelled = bool(entry.bodies[0].label or (title and title.label == "title"))
    if title and ruled and not (titled or labelled) and _words(title.text) < _FEWEST_WORDS:
        title = None
    if (
        labelled
        or ruled
        or (titled and title and title.level and _words(title.text) >= _FEWEST_WORDS)
    ):
        room = LONGEST_ABSTRACT
    else:
        room = _USUAL_LONGEST if title and titled else 0
    abstracts = _join_paragraphs(entry.bodies, room)
    if title and len(abstracts) > 1 and not labelled and not entry.labelled:
        # One line above many abstracts is the heading of them all.
        heads_all = not titled or len(abstracts) > 2 or _words(title.text) < _FEWEST_WORDS
        title = None if heads_all else title
    fields = dict(entry.labelled)
    if title:
        linked = _LINKED.fullmatch(title.text)
        fields |= {"title": linked[1], "url": linked[2]} if linked else {"title": title.text}
    for block in abstracts:
        if _words(block.text) < _FEWEST_WORDS:
            yield Skipped(f"line {block.line}", "too short to be an abstract")
        else:
            yield Record(f"line {block.line}", fields | {"abstract": block.text})
        fields = {}


def _join_paragraphs(bodies: list[Block], room: int) -> list[Block]:
    """Paragraphs are one abstract if they fit in `room` together, or plainly run on."""
    fit = sum(len(block.text) for block in bodies) <= room and sum(b.listed for b in bodies) < len(
        bodies
    )
    groups: list[list[Block]] = []
    for block in bodies:
        if groups and (
            fit
            or _CONTINUATION.match(block.text)
            or (block.text[0].islower() and not ends_sentence(groups[-1][-1].text))
            or (room and len(block.text) < _SHORT_PARAGRAPH and not block.listed)
        ):
            groups[-1].append(block)
        else:
            groups.append([block])
    return [replace(group[0], text="\n".join(block.text for block in group)) for group in groups]


def _words(text: str) -> int:
    start = text[:200]
    return len(start.split()) + sum(character >= "\u3000" for character in start) // 3

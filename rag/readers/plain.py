"""Lists of abstracts in plain text or Markdown, with or without titles."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import IO

from rag.paper import Skipped
from rag.readers.decoding import read_whole
from rag.readers.plain_blocks import LONGEST_TITLE, Block, ends_sentence, split_blocks
from rag.readers.record import Record, Records
from rag.text.sentences import sentence_spans

_WHOLE_ABSTRACT = 600
_USUAL_LONGEST = 2600
_FEWEST_WORDS = 4

_SECTIONS = (
    r"(?:materials and )?methods?|methodology|results?|findings|conclusions?|discussion|design"
    r"|setting|participants|interpretation|funding|limitations|trial registration|方法|结果|结论"
)
_SECTION_HEADING = re.compile(rf"(?i)(?:background|objectives?|aims?|purpose|{_SECTIONS}):?")
# No abstract opens with these.
_CONTINUATION = re.compile(
    rf"\W{{0,2}}(?:(?i:(?:{_SECTIONS})\W{{0,2}}[:：])|(?:However|Moreover|Furthermore|Finally"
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
    titled = sum(bool(entry.title and entry.bodies) for entry in entries) > 1
    for place, entry in enumerate(entries):
        following = entries[place + 1].title if place + 1 < len(entries) else None
        if entry.bodies:
            yield from _records(entry, titled=titled)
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
    long = [at for at, block in enumerate(blocks) if len(block.text) > LONGEST_TITLE]
    # PubMed's titles end in a full stop. That shows where most abstracts follow such a line.
    stopped = {at - 1 for at in long if at and _is_one_short_sentence(blocks[at - 1].text)}
    if len(stopped) * 2 <= len(long):
        stopped = set()
    return [
        replace(block, label="heading")
        if block.label is None and (at in stopped or _looks_like_title(block))
        else block
        for at, block in enumerate(blocks)
    ]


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
    return marked or (block.attached and title.line > 1 and not block.listed)


def _is_heading(entry: _Entry, following: Block | None, *, first: bool) -> bool:
    """Whether a line with no abstract under it heads the file or a section."""
    if entry.title is None or entry.title.label == "title":
        return False
    if following and following.level and entry.title.level:
        return entry.title.level < following.level
    return first or _words(entry.title.text) < _FEWEST_WORDS


def _records(entry: _Entry, *, titled: bool) -> Records:
    title = entry.title
    named = title is not None and (titled or title.label == "title")
    abstracts = _join_paragraphs(entry.bodies, under_title=named or bool(entry.bodies[0].label))
    if title and len(abstracts) > 1 and title.label != "title" and not entry.labelled:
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


def _join_paragraphs(bodies: list[Block], *, under_title: bool) -> list[Block]:
    groups: list[list[Block]] = []
    size = 0
    for block in bodies:
        length = len(block.text)
        if groups and (
            _CONTINUATION.match(block.text)
            or (block.text[0].islower() and not ends_sentence(groups[-1][-1].text))
            or (
                under_title
                and size + length <= _USUAL_LONGEST
                and (min(size, length) < _WHOLE_ABSTRACT or block.text.startswith(("We ", "Our ")))
                and not (block.listed and groups[-1][0].listed)
            )
        ):
            groups[-1].append(block)
            size += length
        else:
            groups.append([block])
            size = length
    return [replace(group[0], text="\n".join(block.text for block in group)) for group in groups]


def _words(text: str) -> int:
    start = text[:200]
    return len(start.split()) + sum(character >= "\u3000" for character in start) // 3

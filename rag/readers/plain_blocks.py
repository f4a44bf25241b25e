"""Plain text and Markdown as paragraphs, each with what its own look says that it is."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass

LONGEST_TITLE = 250
LONGEST_ABSTRACT = 3500
_WIDEST_WRAP = 200

_LABELS = {
    "title": "title|paper title|标题|题目|论文标题",
    "abstract": "abstract|summary|摘要",
    "authors": r"authors?|author\(s\)|作者",
    "year": "year|date|published|年份",
    "venue": "venue|journal|conference|source",
    "url": "url|link|pdf|openreview|arxiv|链接",
    "keywords": "key ?words|index terms|关键词",
    "area": "primary area|area",
    "doi": "doi",
    "id": "id|pmid",
    "other": "tl;?dr|comments?|subjects|affiliations?|citations|status|decision",
}
_ANY_LABEL = "|".join(f"(?P<{field}>{names})" for field, names in _LABELS.items())
_LABEL = re.compile(rf"(?i)[*_【]{{0,2}}(?:{_ANY_LABEL})[*_]{{0,2}} ?(?:[:：】][*_]{{0,2}}\s*|$)")
_RULE = re.compile(r"(?:[-=*_~#] ?){3,}$|```")
_HEADING = re.compile(r"(#{1,6})\s+(?!of\b)")
_BOLD_LINE = re.compile(r"\*\*([^*]{3,250})\*\*$")
_MARKER = re.compile(r"(?:[-*+•]|\[?(\d{1,5})[.)\]]|\((\d{1,5})\))\s+|(\d{1,5})、")
_SENTENCE_END = re.compile(r"(?:[.!。！][\"'”’)\]*}$]{0,3}|://\S{1,200})$")


@dataclass(frozen=True)
class Block:
    line: int
    text: str
    label: str | None = None
    """The field that a label such as "Authors:" gave it, or "rule" for a line of dashes."""
    level: int = 0
    """Its depth as a Markdown heading."""
    attached: bool = False
    """Whether it follows the block before without a blank line."""
    listed: bool = False
    """Whether it opened with a bullet or a number."""


def ends_sentence(text: str) -> bool:
    return _SENTENCE_END.search(text[-210:]) is not None


def split_blocks(document: str) -> Iterator[Block]:
    runs = list(_runs(document))
    width = _wrap_width([line for run in runs for _, line in run])
    long_runs = sum(len(run) > 1 or len(run[0][1]) > LONGEST_TITLE for run in runs)
    for run in runs:
        # With no blank lines to go by, line ends are what separates the abstracts.
        size = sum(len(line) for _, line in run)
        is_list = (long_runs == 1 and len(runs) <= 2) or size > LONGEST_ABSTRACT
        yield from _split_run(run, width, is_list=is_list)


def _runs(document: str) -> Iterator[list[tuple[int, str]]]:
    run: list[tuple[int, str]] = []
    for number, line in enumerate(document.split("\n"), 1):
        if line := line.strip().removeprefix("> ").strip():
            run.append((number, line))
        elif run:
            yield run
            run = []
    if run:
        yield run


def _wrap_width(lines: list[str]) -> int | None:
    """How long the lines are if the text is hard-wrapped, which shows in sentences that run on."""
    pairs = itertools.pairwise(lines)
    running = [len(a) for a, b in pairs if _runs_on(a, b) and len(a) <= _WIDEST_WRAP]
    return sorted(running)[len(running) * 9 // 10] if len(running) * 5 > len(lines) else None


def _runs_on(line: str, following: str) -> bool:
    word = following.split(maxsplit=1)[0]
    cjk = min(line[-1], following[0]) >= "\u3000" and len(line) >= 30
    return not ends_sentence(line) and ((word.islower() and "://" not in word) or cjk)


def _split_run(run: list[tuple[int, str]], width: int | None, *, is_list: bool) -> Iterator[Block]:
    start = size = 0
    for at, (_, line) in enumerate(run):
        size += len(line)
        last = at + 1 == len(run)
        if last or _breaks(run[start][1], line, run[at + 1][1], size, width, is_list):
            text = "\n".join(part for _, part in run[start : at + 1])
            underlined = not last and size <= LONGEST_TITLE and run[at + 1][1].startswith("===")
            yield _block(run[start][0], f"# {text}" if underlined else text, attached=start > 0)
            start, size = at + 1, 0


def _breaks(
    first: str, line: str, following: str, size: int, width: int | None, is_list: bool
) -> bool:
    """Whether a block that opened with `first` and has `size` characters ends after `line`."""
    if _RULE.match(line) or _RULE.match(following) or _HEADING.match(following):
        return True
    full = width is not None and len(line) + 1 + len(following.split(maxsplit=1)[0]) > width - 3
    label = _LABEL.match(_unmarked(following))
    if label and (not full or label[0].lstrip("*_")[0].isupper()):
        return True
    if _HEADING.match(line) or _BOLD_LINE.match(_unmarked(line)):
        return not (full and _runs_on(line, following))
    own = _LABEL.match(_unmarked(first))
    if own and own.lastgroup == "abstract" and not is_list:
        return False
    if is_list and _MARKER.match(following) and (not full or _MARKER.match(first)):
        return not full or ends_sentence(line)
    long_title = own and own.lastgroup == "title" and len(line) > 60 > len(following)
    if _runs_on(line, following) or (own and full) or (long_title and "," not in following):
        return False
    if size <= LONGEST_TITLE and _ends_title(line, following, size, width, full=full):
        return True
    return is_list and not full and (ends_sentence(line) or width is None)


def _ends_title(line: str, following: str, size: int, width: int | None, *, full: bool) -> bool:
    if width is None:
        return not ends_sentence(line) or len(following) > 2 * size or not ends_sentence(following)
    if not full or len(line) > width + 5:
        return True
    prose = sum(word.islower() and len(word) > 4 for word in following.split()) > 1
    return prose and _in_title_case(line)


def _in_title_case(line: str) -> bool:
    words = [word for word in line.split() if len(word) > 4 and word[0].isalpha()]
    return len(words) > 2 and not any(word.islower() for word in words) and not ends_sentence(line)


def _unmarked(line: str) -> str:
    marker = _MARKER.match(line)
    return line[marker.end() :] if marker else line


def _block(line: int, text: str, *, attached: bool) -> Block:
    if _RULE.match(text):
        return Block(line, "", label="rule")
    heading = _HEADING.match(text)
    level = len(heading[1]) if heading else 0
    text = text[heading.end() :].rstrip("# ") if heading else text
    listed = text != _unmarked(text)
    text = _unmarked(text)
    if label := _LABEL.match(text):
        return Block(line, text[label.end() :], label.lastgroup, 0, attached, listed)
    if bold := _BOLD_LINE.match(text):
        return Block(line, _unmarked(bold[1]), None, level or 7, attached, listed)
    return Block(line, text, None, level, attached, listed)

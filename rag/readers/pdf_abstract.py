"""Finding the abstract among the lines of a paper's first pages."""

import re
from collections import Counter

from rag.readers.pdf_lines import Line

_SHORTEST = 100
_SHORTEST_UNLABELLED = 400
_MOST_TRIED = 60
_HEADING = re.compile(
    r"(?i:a ?b ?s ?t ?r ?a ?c ?t|s ?u ?m ?m ?a ?r ?y|摘 ?要)(?: ?[.:：—–|-] ?|$| (?=[A-Z]))"
)
_AFTER = re.compile(
    r"(?:(?:1|I)\.? ?\|? ?)?(?:Introduction|INTRODUCTION)$|(?:1|I)\.? [A-Z][a-zA-Z]+(?: \w+){0,4}$"
    r"|(?=[A-Z关])(?i:key ?words?|index terms|ccs concepts|categories and subject|acm reference"
    r"|author keywords|additional key words|jel |pacs |doi:|关键词|author summary|citation:)"
    r"|©|Copyright |Figure 1"
)
_SECTION = re.compile(
    r"(?i)(?:background|objectives?|aims?|purpose|importance|motivation|introduction|design"
    r"|(?:materials and )?methods?(?: and \w+)?|results?|findings|interpretation|conclusions?)(:|$)"
)
_ENDS_SENTENCE = re.compile(r"[.!?。][\"”’)⁰¹²³⁴-⁹∗*†\d]{0,3}$|(?:://|www\.|\.com/)\S+$")


def find_abstract(pages: list[list[Line]]) -> tuple[int, Line, str] | None:
    """The page on which the abstract starts, its first line, and its text."""
    pages = [[line for line in page if not line.text.isdigit()] for page in pages]
    for number, page in enumerate(pages):
        for heading in [line for line in page if _is_heading(line.text)][:5]:
            lines, _ = _block(page, heading)
            if lines and not _ENDS_SENTENCE.search(lines[-1].text):
                lines += _continuation(lines[-1], page, pages[number + 1 : number + 2])
            text = "\n".join(_labelled(line) for line in lines)
            label = _HEADING.match(text)
            if len(text) >= _SHORTEST:
                return number, heading, text[label.end() if label else 0 :]
    return _unlabelled(pages) if pages else None


def _is_heading(text: str) -> bool:
    # A line of prose can start with "abstract." too.
    in_prose = text[:2].islower() and text[:2].isalpha() and text != "abstract"
    return _HEADING.match(text) is not None and not in_prose


def _labelled(line: Line) -> str:
    return f"{line.text}:" if _is_subheading(line) else line.text


def _is_subheading(line: Line) -> bool:
    section = _SECTION.fullmatch(line.text)
    return section is not None and not section[1] and line.text[0].isupper()


def _block(page: list[Line], start: Line) -> tuple[list[Line], Line | None]:
    """The lines that run on from `start` in its column, and the line that stopped them."""
    label = _HEADING.match(start.text)
    lines = [] if label and label.end() == len(start.text) else [start]
    left, right, baseline = start.left, start.right, start.baseline
    for line in page:
        beside = abs(line.baseline - baseline) < 0.3 * line.size and line is not start
        if beside and not lines and 0 < line.left - right < 3 * line.size:
            lines.append(line)
        elif line.right < left or line.left > right or line is start:
            continue
        elif beside and lines:
            lines.append(line)
        elif line.baseline < baseline:
            if lines and _stops(lines, line, baseline - line.baseline):
                return lines, line
            if not lines and _AFTER.match(line.text) and not _is_subheading(line):
                return [], line
            lines.append(line)
        else:
            continue
        left, right, baseline = min(left, line.left), max(right, line.right), line.baseline
    return lines, None


def _stops(lines: list[Line], line: Line, drop: float) -> bool:
    body = next((line for line in lines if not _is_subheading(line)), None)
    if body is None:
        return False
    section = _SECTION.match(line.text)
    if section and _SECTION.match(_HEADING.sub("", lines[0].text, count=1)):
        # In a structured abstract, only the paper's own opening section is a stop.
        return re.match("(?i)background|introduction", line.text) is not None and len(lines) > 8
    if _AFTER.match(line.text):
        return bool(_ENDS_SENTENCE.search(lines[-1].text)) or drop > 1.6 * body.size
    if abs(line.size - body.size) > 0.06 * body.size and (len(line.text) > 3):
        return True
    spacing = lines[-2].baseline - lines[-1].baseline if len(lines) > 1 else 2 * body.size
    if drop > max(2.3 * body.size, 1.4 * spacing):
        return True
    # A paragraph in another font or of another width is the paper's own text.
    apart = drop > 1.25 * max(spacing, body.size) and _ENDS_SENTENCE.search(lines[-1].text)
    leftmost = min(line.left for line in lines[-50:])
    return bool(apart and (line.font != lines[-2:][0].font or line.left < leftmost - body.size))


def _continuation(last: Line, page: list[Line], following: list[list[Line]]) -> list[Line]:
    """The rest of a sentence that the end of a column or page cut off."""
    for lines in ([line for line in page if line.left > last.right], *following):
        alike = (line for line in lines if (line.size, line.font) == (last.size, last.font))
        start = next((line for line in alike if len(line.text) > 30), None)
        if start and start.text[0].islower():
            return _block(lines, start)[0]
    return []


def _unlabelled(pages: list[list[Line]]) -> tuple[int, Line, str] | None:
    """Nature and physics journals have no heading: the first paragraph is set apart instead."""
    fonts: Counter[tuple[str, float]] = Counter()
    for line in (line for page in pages for line in page):
        fonts[line.font, line.size] += len(line.text)
    for start in [line for line in pages[0] if len(line.text) > 40][:_MOST_TRIED]:
        words = start.text.split()
        if sum(word.islower() for word in words) * 2 < len(words) or not start.text[0].isupper():
            continue
        lines, stop = _block(pages[0], start)
        text = "\n".join(_labelled(line) for line in lines)
        if len(text) >= _SHORTEST_UNLABELLED:
            usual_font, usual_size = fonts.most_common(1)[0][0]
            own_font = start.size >= 0.85 * usual_size and (start.font, start.size) != (
                usual_font,
                usual_size,
            )
            set_apart = own_font or (stop is not None and _AFTER.match(stop.text))
            return (0, start, text) if set_apart and _ENDS_SENTENCE.search(text) else None
    return None

"""Which dollar signs enclose maths, and which maths reads as well without them."""

import re
from collections.abc import Callable, Iterator

from rag.text.latex import FUNCTIONS, STYLES, SWITCHES, symbol

_LONGEST_FORMULA = 1000
_DOLLAR = re.compile(r"\$(?<!\\\$)")
_OTHER_DELIMITERS = re.compile(
    r"\\{1,2}\(([^$]{1,400}?)\\{1,2}\)|\\\[(?=[^$\]]{0,200}?(?:\\[a-z]|[\^_=]))([^$]{1,400}?)\\\]"
    r"|\$\$(?<![^\s(:]\$\$)([^$]{1,1000})\$\$"
)
_MATHS_SIGN = re.compile(r"\\[a-zA-Z]|[\^_{]")
_PROSE = re.compile(
    r"[^\W\d_]{2} [^\W\d_]{2}|\s(?:[a-z]{3}|(?:or|to|vs|in|at|of|is)\b)|[\u3000-\u9fff]"
)
_TOKEN = re.compile(r"\\([a-zA-Z]+)( ?)|\\(.)|(.)", re.DOTALL)
_SIZES = frozenset("left right big Big bigg Bigg bigl bigr Bigl Bigr".split())
_COLOUR = re.compile(r"\\(?:text)?color\{\w{1,30}\}")
_DEGREE = re.compile(r"\^(?:\\circ|\{\\circ\})")
# OpenReview's Markdown makes authors escape twice.
_ESCAPED_TWICE = re.compile(r"\\+(?=\\[a-zA-Z%{}|,!]|\*)|\\(?=\^)")
_RAISED = "\ue000"
_LOWERED = "\ue001"
_SCRIPTED_NAME = re.compile(
    rf"(?:[^\W\d_]{{0,20}}(?:{_RAISED}[23+]|{_LOWERED}\d{{1,2}}))(?:-?[^\W\d_]{{1,20}})?"
)


def replace_maths(text: str, hold: Callable[[str], str]) -> str:
    """Trivial maths becomes plain text; the rest is passed to `hold`, with its dollar signs."""
    if "\\(" in text or "\\[" in text or "$$" in text:
        text = _OTHER_DELIMITERS.sub(lambda m: f"${(m[1] or m[2] or m[3]).strip()}$", text)
    pieces = []
    done = 0
    for start, end in maths_spans(text):
        formula = text[start + 1 : end - 1]
        if "\\begin" not in formula:
            formula = _ESCAPED_TWICE.sub("", formula)
        plain = _plain(formula, after_digit=text[start - 1 : start].isdigit())
        if plain is None and "\\text" not in formula:
            formula = re.sub(r"\\+_", "_", formula)
        pieces += [text[done:start], hold(f"${formula}$") if plain is None else plain]
        done = end
    return "".join(pieces) + text[done:]


def maths_spans(text: str) -> Iterator[tuple[int, int]]:
    """Start and end of each `$...$`. Prices, as in "$5 or $10", are not maths."""
    if "$" not in text:
        return
    dollars = [match.start() for match in _DOLLAR.finditer(text)]
    at = 0
    while at < len(dollars) - 1:
        start = dollars[at]
        # Maths can nest, as in $\textbf{11$\times$}$.
        for closing in range(at + 1, min(at + 6, len(dollars)), 2):
            end = dollars[closing]
            if end - start > _LONGEST_FORMULA:
                break
            formula = text[start + 1 : end]
            if formula.count("{") - formula.count("\\{") > formula.count("}"):
                continue
            if _is_maths(formula, text[start - 1 : start], text[end + 1 : end + 2]):
                yield start, end + 1
                at = closing
            break
        at += 1


def _is_maths(formula: str, before: str, after: str) -> bool:
    if not formula.strip():
        return False
    price_first = formula.lstrip()[0].isdigit()
    if _MATHS_SIGN.search(formula):
        sign = _MATHS_SIGN.split(formula, maxsplit=1)[0]
        return not (price_first and _PROSE.search(sign))
    if _PROSE.search(formula) and (price_first or formula != formula.strip() or before.isdigit()):
        return False
    if price_first and after.isdigit():
        return False
    if before.isdigit() and formula[-1].isdigit():
        return False
    return formula[0].isspace() == formula[-1].isspace() or not (price_first or after.isalnum())


def _plain(formula: str, *, after_digit: bool) -> str | None:
    """The formula without markup, or None if that would change what it says."""
    pieces = []
    formula = _DEGREE.sub("°", _COLOUR.sub("", formula))
    for command, space, escaped, character in _TOKEN.findall(formula):
        if command in STYLES or command in SWITCHES or command in _SIZES:
            continue
        if command in FUNCTIONS:
            pieces.append(f"\ue002{command}{space}")
        elif command:
            if (known := symbol(command)) is None or known in "∑∏∫\\":
                return None
            # The space that ends "\mu m" is not printed; around a relation, keep it even.
            spaced = not known.isalpha() and pieces[-1:] == [" "]
            pieces.append(known + (space if spaced or "\\text" in formula else ""))
        elif escaped:
            if escaped not in "%&#_<> ,;:!{}\n" or (escaped == "_" and not _is_text(formula)):
                return None
            pieces.append("" if escaped == "!" else " " if escaped in ",;:" else escaped)
        elif character == "~":
            pieces.append(" " if pieces else "~")
        elif character not in "{}$":
            pieces.append({"^": _RAISED, "_": _LOWERED}.get(character, character))
    plain = re.sub(r"(?<=\w)\ue002", " ", "".join(pieces)).replace("\ue002", "").strip()
    if plain.count("*") > 1:
        return None
    if _RAISED in plain or _LOWERED in plain:
        return _scripted_name(plain, formula, after_digit=after_digit)
    return plain


def _is_text(formula: str) -> bool:
    return formula.lstrip().startswith("\\text")


def _scripted_name(plain: str, formula: str, *, after_digit: bool) -> str | None:
    """F1, CO2 and M²R are names that people search for. Other scripts are real maths."""
    longer_script = re.search(r"[\^_]\{[\d+]+[^\d{}]", formula)
    if not _SCRIPTED_NAME.fullmatch(plain) or longer_script:
        return None
    if after_digit and plain[0] == _LOWERED:
        return None
    for typed, printed in (("2", "²"), ("3", "³"), ("+", "+")):
        plain = plain.replace(_RAISED + typed, printed)
    return plain.replace(_LOWERED, "")

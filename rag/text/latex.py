"""LaTeX's text commands as plain text.

A full converter takes `%` for a comment and drops what it does not know. Abstracts are only partly
LaTeX, so this changes what it recognises and leaves the rest.
"""

import functools
import re
import unicodedata
from typing import Any

STYLES = frozenset(
    """textbf textit texttt textsc textsf textrm textsl textup textmd textnormal text emph underline
    uline mbox hbox url path mathbf mathit mathrm mathsf mathtt mathcal mathnormal mathord mathbin
    mathrel boldsymbol bm pmb operatorname ensuremath textsubscript mkbibemph nolinkurl""".split()
)
"""Commands that only change how their argument looks."""
SWITCHES = frozenset(
    """bf it em rm sc sf tt sl cal bfseries itshape scshape ttfamily upshape normalfont tiny small
    footnotesize scriptsize normalsize large Large xspace noindent displaystyle textstyle protect
    relax boldmath""".split()
)
"""Commands that change the look of what follows."""
FUNCTIONS = frozenset("log ln exp min max sin cos tan sup inf lim det dim Pr".split())

_WORDS = {
    **{name: name for name in ("LaTeX", "TeX", "BibTeX", *FUNCTIONS)},
    **{"eg": "e.g.", "ie": "i.e.", "etc": "etc.", "etal": "et al.", "vs": "vs."},
    **dict.fromkeys(("par", "item", "newline", "quad", "qquad"), " "),
    **{"le": "≤", "ge": "≥", "ne": "≠", "to": "→", "sim": "~", "cdot": "·", "mid": "|"},
    **{"epsilon": "ε", "phi": "φ", "ell": "ℓ", "lt": "<", "gt": ">", "textquotesingle": "'"},
    **{"textbackslash": "\\", "textasciitilde": "~", "textasciicircum": "^", "textbar": "|"},
    **{"textless": "<", "textgreater": ">", "textunderscore": "_", "textdollar": "$"},
}
_ACCENTS = dict(
    zip(
        "`'^\"~=.uvHckr",
        "\u0300\u0301\u0302\u0308\u0303\u0304\u0307\u0306\u030c\u030b\u0327\u0328\u030a",
        strict=True,
    )
)
_LETTER = r"(?:\\[ij](?![a-zA-Z]) ?|[a-zA-Z])"
_ACCENT = re.compile(
    rf"(\{{)?\\(?:([`'^\"~=.])(?:({_LETTER})|\{{({_LETTER})\}})"
    rf"|([uvHckr])(?: ([a-zA-Z])|\{{({_LETTER})\}}))(?(1)\}})"
)
_BRACED_SYMBOL = re.compile(r"\{\\([a-zA-Z]{1,30}|[%&$#_])\}")
_DROPPED = re.compile(
    r" ?\\(?:cite|citep|citealp|label|ding|[vh]space|begin|end|color)\*?"
    r"(?:\[[^\[\]]{0,80}\]){0,2}\{[^{}]{0,400}\}"
)
_COLOURED = re.compile(r"\\(?:textcolor|colorbox)(?:\[\w{1,9}\])?\{[^{}]{1,40}\}")
_LINK = re.compile(r"\\(?:href|hyperlink)\{([^{}]{1,500})\}\{((?:[^{}]|\{[^{}]{0,200}\}){0,300})\}")
_RAISED = re.compile(r"\\textsuperscript\{([^{}]{1,30})\}")
_TOKEN = re.compile(
    rf"(?P<switched>\{{ ?\\(?:{'|'.join(sorted(SWITCHES))})(?![a-zA-Z]) ?)"
    r"|\\{1,2}(?P<name>[a-zA-Z]+)(?P<after>\{\}|\{| (?=[a-zA-Z]))?"
    r"|\\{1,2}(?P<escaped>[%&$#_{}<>*\[\]\"])|(?P<space>\\\\(?=\s|$)|\\[\s,;:])|\\[-/@!]|[{}]"
)
# Words in braces are what is left of a command. A set, {a, b} or {0}, keeps its braces.
_BARE_GROUP = re.compile(
    r"\{(?<![^\s(]\{)(?=[^{},]{0,9}?(?:[a-zA-Z]{3}|[%×]))([^{},\\|:\"]{1,80})\}"
)
_BRACKETS = {"footnote": (" (", ")"), "citet": ("[", "]"), "enquote": ("“", "”")}
_NEEDS_MATHS = frozenset(
    "frac tfrac dfrac sqrt binom hat widehat tilde widetilde bar overline vec dot mathbb".split()
)

_TIE = re.compile(
    # Not "about" (~5, p~0.05), a range (5~10) or "distributed as" (X~N).
    r"~(?:(?<=[a-zA-Z]{2}~)|(?<=[\d%.,:;)}\x01→]~))(?=[a-zA-Z(\[\\\x00→])|~(?<=→~)"
    r"|~(?:(?<=Figure~)|(?<=Table~)|(?<=Section~)|(?<=[a-z]\.~))(?=\d)"
)
_DASH = re.compile(r"--(?<![-<!]--)(?:-(?![->])|(?![->])(?!(?<=\s--)[a-z]))")
_DOUBLE_QUOTED = re.compile(r"``(?!`)(?<!```)([^`]{1,400}?)(?:''|\"|’’|”|``)")
_CODE = re.compile(r"`(?<![`\\]`)([^`'’]{1,200})`(?!`)")
_SINGLE_QUOTED = re.compile(r"`(?<![\w`\\]`)([^`]{1,200}?)['’](?!\w)")


def typeset_punctuation(text: str) -> str:
    """Dashes, quotation marks and ties as TeX would print them."""
    if "--" in text:
        text = _DASH.sub(lambda dash: "—" if len(dash[0]) == 3 else "–", text)
    if "`" in text:
        text = _SINGLE_QUOTED.sub(r"‘\1’", _CODE.sub(r"\1", _DOUBLE_QUOTED.sub(r"“\1”", text)))
    return _TIE.sub(" ", text) if "~" in text else text


def symbol(name: str) -> str | None:
    """The text of a command that takes no argument, such as `times` or `alpha`."""
    return _WORDS.get(name) or _known_symbols().get(name)


def strip_commands(text: str) -> str:
    if "{" in text:
        text = _BARE_GROUP.sub(r"\1", text)
    if "\\" not in text:
        return text
    text = _DROPPED.sub("", _COLOURED.sub(r"\\text", apply_accents(text)))
    # A possible break is invisible, but nobody puts one before a capital.
    text = re.sub(r"\\-(?=[A-Z])", "-", text)
    text = _RAISED.sub(r"<sup>\1</sup>", _LINK.sub(r"\2 (\1)", text))
    closers: list[str] = []

    def replace(token: re.Match[str]) -> str:
        if token["name"]:
            return _command(token, closers)
        if token["switched"]:
            closers.append("")
        elif token[0] == "{":
            closers.append("}")
            return "{"
        elif token[0] == "}":
            return closers.pop() if closers else "}"
        return token["escaped"] or (" " if token["space"] else "")

    return _TOKEN.sub(replace, text)


def apply_accents(text: str) -> str:
    """Accented letters and symbols in braces, as in `G{\\"o}del` and `Stra{\\ss}e`."""

    def accented(match: re.Match[str]) -> str:
        accent, letter = (group for group in match.groups()[1:] if group)
        return unicodedata.normalize("NFC", letter.strip("\\ ") + _ACCENTS[accent])

    def braced(match: re.Match[str]) -> str:
        if _is_argument(match):
            return match[0]
        return (symbol(match[1]) or match[0]) if match[1].isalpha() else f"\\{match[1]}"

    return _BRACED_SYMBOL.sub(braced, _ACCENT.sub(accented, text))


def _is_argument(group: re.Match[str]) -> bool:
    before = group.string[max(0, group.start() - 20) : group.start()]
    return re.search(r"\\[a-zA-Z]*$", before) is not None


def _command(token: re.Match[str], closers: list[str]) -> str:
    name, after = token["name"], token["after"] or ""
    before = token.string[token.start() - 1 : token.start()] if token.start() else " "
    known = "" if name in SWITCHES or (name in STYLES and after != "{") else symbol(name)
    if after == "{":
        if known or name in _NEEDS_MATHS:
            closers.append("}")
            return f"{known}{{" if known else token[0]
        opening, closing = _BRACKETS.get(name, ("", ""))
        closers.append(closing)
        return opening
    if known is not None:
        # TeX eats the space after a command: "Stra\ss e". Authors forget that after a symbol.
        within_word = name in ("ss", "o", "O", "l", "L", "ae", "aa", "oe", "i")
        return known + (after if after == " " and known and not within_word else "")
    # An author's own macro is often the method's name. A path or "\n" is no macro.
    if len(name) > 2 and (before.isspace() or before in "({") and name not in _NEEDS_MATHS:
        return name + after.strip("{}")
    return token[0]


@functools.cache
def _known_symbols() -> dict[str, str]:
    from pylatexenc.latex2text import get_default_latex_context_db

    specs: Any = get_default_latex_context_db().iter_macro_specs()
    return {
        spec.macroname: spec.simplify_repl
        for spec in reversed(list(specs))
        if isinstance(spec.simplify_repl, str)
        and 0 < len(spec.simplify_repl.strip()) <= 2
        and "%" not in spec.simplify_repl
        and spec.macroname not in _NEEDS_MATHS
    }

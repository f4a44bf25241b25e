"""Text that stays text in LaTeX and in a spreadsheet."""

import functools
import re

from rag.text.latex import FUNCTIONS, symbol
from rag.text.maths import maths_spans

_FORMULA_START = re.compile(r"['\s]*[=+\-@＝＋－＠]|'*[\t\r]")

_ESCAPES = {
    **{character: f"\\{character}" for character in "%&#_$"},
    # BibTeX counts even escaped braces, so a lone one would end the entry.
    "{": r"\textbraceleft{}",
    "}": r"\textbraceright{}",
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
}
_SYMBOLS = """alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu
    nu xi pi rho sigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi
    Psi Omega ell infty partial nabla le leq ge geq ne neq approx simeq equiv propto ll gg in notin
    subset subseteq supset cup cap to rightarrow leftarrow Rightarrow leftrightarrow Leftrightarrow
    mapsto uparrow downarrow circ star top perp forall exists langle rangle otimes oplus""".split()
# Only what is listed may run: \input, \write and \csname must never reach a user's document.
_MATHS_COMMANDS = frozenset(
    [
        *_SYMBOLS,
        *FUNCTIONS,
        *"""frac tfrac dfrac sqrt binom hat widehat tilde widetilde bar overline underline vec dot
        mathbb mathcal mathbf mathrm mathit mathsf mathtt mathfrak boldsymbol operatorname text
        textbf textit textrm texttt textnormal left right big Big bigg Bigg sum prod int times cdot
        cdots ldots dots pm sim mid ast prime dagger lceil rceil lfloor rfloor lVert rVert Vert
        lesssim gtrsim preceq succeq setminus wedge vee quad rm bf""".split(),
    ]
)


def safe_cell(text: str) -> str:
    """Text that a spreadsheet will not run. citewell's readers take the apostrophe off again."""
    return f"'{text}" if _FORMULA_START.match(text) else text


def latex_escape(text: str) -> str:
    """Text that LaTeX prints as it reads. `$...$` is kept if it holds only ordinary maths."""
    pieces = []
    done = 0
    for start, end in maths_spans(text):
        if _is_harmless(text[start + 1 : end - 1]):
            pieces += [_escape(text[done:start]), text[start:end]]
            done = end
    return "".join(pieces) + _escape(text[done:])


def _escape(text: str) -> str:
    return text.translate(_translation())


@functools.cache
def _translation() -> dict[int, str]:
    # pdfLaTeX stops at a Greek letter or an operator that is typed as itself.
    named = {symbol(name) or "": rf"\ensuremath{{\{name}}}" for name in reversed(_SYMBOLS)}
    return {ord(text): code for text, code in (named | _ESCAPES).items() if len(text) == 1}


def _is_harmless(formula: str) -> bool:
    commands = re.findall(r"\\([a-zA-Z]+|.?)", formula, re.DOTALL)
    if not all(name in _MATHS_COMMANDS or name in tuple("{}|,;! %_") for name in commands):
        return False
    bare = re.sub(r"\\.", "", formula)
    # TeX reads ^^5c as a backslash.
    return not re.search(r"\^\^|[%#&$@\n]", bare) and _is_balanced(bare) and _is_balanced(formula)


def _is_balanced(text: str) -> bool:
    depth = 0
    for brace in re.findall("[{}]", text):
        depth += 1 if brace == "{" else -1
        if depth < 0:
            return False
    return depth == 0

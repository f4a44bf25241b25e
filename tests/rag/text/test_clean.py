import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rag.text.clean import clean_text

MARKUP = st.lists(
    st.sampled_from(
        [
            *"$ $ * ** _ { } \\ ` '' -- ~ % < > & [ ] ( ) ^ \n".split(" "),
            *r"\textbf{ \times \alpha \% \$ \frac \url{ \( \) {\em \cite{ \'e".split(),
            *["<i>", "</i>", "&amp;", "https://a.org/x_y", " ", " ", "- ", "word", "A", "5", "é"],
        ]
    ),
    max_size=25,
).map("".join)


@pytest.mark.parametrize(
    ("raw", "cleaned"),
    [
        (r"$\textbf{R}$eliable", "Reliable"),
        (r"16.0\% and $95.2\\%$", "16.0% and 95.2%"),
        ("**A**daptive v**I**sual", "Adaptive vIsual"),
        ("***Both***, *one*, _under_ and `code`", "Both, one, under and code"),
        (r"$1.8\times$--$2.8\times$", "1.8×–2.8×"),
        (r"$\sim$20\% at $\rho=0.88$, $k \leq 4$", "~20% at ρ=0.88, k ≤ 4"),
        (r"$\textbf{11$\times$}$ faster", "11× faster"),
        (r"CO$_2$, $F_1$, M$^2$R, 90$^{\circ}$", "CO2, F1, M²R, 90°"),
        (r"\(O(n\log n)\) and \(O(n^3)\)", "O(n log n) and $O(n^3)$"),
        (r"{\em new} \emph{a \textbf{b}} by G{\"o}del~\citep{x}.", "new a b by Gödel."),
        ("``quoted''---yes", "“quoted”—yes"),
        (r"\href{https://a.org}{Code}\footnote{Soon.}", "Code (https://a.org) (Soon.)"),
        ("[code](https://a.org/x_y_z)", "code (https://a.org/x_y_z)"),
        (r"\url{https://a.org/a\_b}", "https://a.org/a_b"),
        ("<jats:p>10<sup>-3</sup> <i>E. coli</i> &amp;lt; 5</jats:p>", "10⁻³ E. coli < 5"),
        ("a ca- nary and per-\nformance", "a canary and performance"),
        ("ground- truth, data-\ncentric, LLM-\nbased", "ground-truth, data-centric, LLM-based"),
        ("spatio-\ntemporal or spatio-temporal", "spatio-temporal or spatio-temporal"),
        (" ﬁne\u2011tuned\xa0 mo\xaddel\n\n\x00\x1b[32mok\x1b[0m", "fine-tuned model ok"),
        ("pollen- gathering of pollen", "pollen-gathering of pollen"),
        ("大语言\n模型", "大语言模型"),
    ],
)  # fmt: skip
def test_markup_reads_as_plain_words(raw, cleaned):
    assert clean_text(raw) == cleaned


@pytest.mark.parametrize(
    "text",
    [
        "50% of runs cost $5, and 20% cost $10.",
        "between $5-$10, or 5$ and 10$, or $18/hour versus $60/hour",
        r"regret $\tilde{O}(\sqrt{T})$ with $\frac{1}{2}$, $10^{-3}$ and $x_i$",
        "pre- and post-training, short- vs long-term, 5- to 10-fold",
        "CD4- cells and a Cl- channel",
        "A* and RRT* search; 2*3*4; x**2 + y**2; S**(n-2) or S**(n)",
        "(*p<0.05, **p<0.01, ***p<0.001)",
        "https://a.org/_x_/a--b/~me?q=1%20 and snake_case_name",
        "a <think> tag, p < 0.05 and n > 3, R&D; AT&T",
        "weights in {-1, 0, 1}, about ~5 or 3~5 dB, with --verbose",
        r"C:\Users\ann",
    ],
)
def test_text_that_only_looks_like_markup_is_kept(text):
    assert clean_text(text) == text


@settings(max_examples=500)
@given(st.one_of(MARKUP, st.text(max_size=60)))
def test_any_text_becomes_one_line_that_cleaning_leaves_alone(text):
    cleaned = clean_text(text)
    assert clean_text(cleaned) == cleaned
    assert cleaned == " ".join(cleaned.split())
    assert "\x00" not in cleaned


@given(st.lists(st.from_regex(r"[a-zA-Z]{1,9}|\$?[0-9]{1,4}(\.[0-9])?%?", fullmatch=True)))
def test_words_numbers_and_prices_lose_nothing(words):
    assert clean_text("  ".join(words)) == " ".join(words)

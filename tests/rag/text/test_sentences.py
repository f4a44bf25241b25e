import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag.text.sentences import sentence_spans, split_sentences


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("It gains 2.5 points, e.g. BLEU. It is fast.", 2),
        ("Smith et al. (2020) differ. See Fig. 2 for A vs. B.", 2),
        ("It is slow. vLLM is not. mRNA decays.", 3),
        ("We grew E. coli overnight.", 1),
        ('They say "stop." We go on! Why? Because.', 4),
        ("第一句。第二句！", 2),
        ("   ", 0),
    ],
)
def test_sentences_end_where_a_reader_would_end_them(text, count):
    assert len(split_sentences(text)) == count


@given(st.text(alphabet="aB .!?\n)”。1"))
def test_spans_are_in_order_and_lose_only_white_space(text):
    spans = sentence_spans(text)
    edges = [edge for span in spans for edge in span]
    assert edges == sorted(edges)
    assert "".join("".join(text[a:b] for a, b in spans).split()) == "".join(text.split())

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag.answering.support.numbers import quantities


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("12,480 or 1 024 documents", [(12480, "plain"), (1024, "plain")]),
        ("7B, 216K and 1.5 million", [(7e9, "plain"), (216e3, "plain"), (1.5e6, "plain")]),
        ("twenty-four tasks, five times as fast", [(24, "plain"), (5, "times")]),
        ("3-13x fewer", [(3, "times"), (13, "times")]),
        ("4 F1 points, 2.2 pp, 9 per cent", [(4, "points"), (2.2, "points"), (9, "percent")]),
        ("twice as fast, halving cost", [(2, "times"), (50, "percent")]),
        ("a rate of 1e-4 in 20ms", [(1e-4, "plain"), (20, "plain")]),
        ("提高了1.8倍", [(1.8, "times")]),
        ("Qwen2.5-3B, GPT-4, pass@8, 3D, zero-shot, often, (1) first", []),
    ],
)
def test_reads_values_and_units(text, expected):
    assert [(found.value, found.unit) for found in quantities(text)] == expected


@pytest.mark.parametrize(
    ("text", "bounds"),
    [
        ("by as much as 5%", ["at most"]),
        ("a maximum gain of 5%", ["at most"]),
        ("up to 5% on A and 7% on B", ["at most", "at most"]),
        ("up to 5% and latency by 7%", ["at most", "exact"]),
        ("over 1,500 hours", ["at least"]),
        ("averaged over 5 runs", ["exact"]),
        ("only ~21%", ["about"]),
    ],
)
def test_reads_bounds(text, bounds):
    assert [found.bound for found in quantities(text)] == bounds


@given(st.lists(st.sampled_from([*"0159.,-%x ()e+İſ٣", " to ", "from ", " and ", "ſix", "half"])))
def test_any_text_gives_true_offsets(pieces):
    text = "".join(pieces)
    assert all(text[found.start : found.end] == found.text for found in quantities(text))

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag.text.titles import derive_title


@pytest.mark.parametrize(
    ("abstract", "title"),
    [
        (
            "Caches fill up. We propose TidyKV, a method that evicts stale keys. It works.",
            "TidyKV: a method that evicts stale keys",
        ),
        ("Caches fill up quickly. We propose TidyKV to help.", "TidyKV: Caches fill up quickly"),
        (
            "Bees that forage far from their hive return with more of the pollen that it needs.",
            "Bees that forage far from their hive return with more…",
        ),
    ],
)
def test_title_comes_from_the_method_or_the_opening_words(abstract, title):
    assert derive_title(abstract) == title


@given(st.text(alphabet="ab AZ.,($长", min_size=1, max_size=400).filter(lambda t: "a" in t[:1]))
def test_every_abstract_gets_a_short_title(abstract):
    assert 0 < len(derive_title(abstract)) < 220

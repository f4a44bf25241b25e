import pytest

from rag.answering.support.attribution import split_by_paper
from rag.answering.support.source import read_source
from tests.rag.answering.checking import FELL, TARN


def split(text):
    parts = split_by_paper(text, [read_source(FELL), read_source(TARN)])
    return parts and [(part.source.paper.id, part.claim) for part in parts]


@pytest.mark.parametrize(
    ("text", "tarn", "fell"),
    [
        ("Tarn is sparse and fast, while FellNet is small.", "is sparse and fast", "is small"),
        ("Whereas Tarn is sparse, FellNet is small.", "is sparse", "is small"),
        ("Tarn and FellNet both save time.", "save time", "save time"),
        (
            "Tarn is tested on text, and FellNet on speech.",
            "is tested on text",
            "is tested on speech",
        ),
        (
            "Tarn and FellNet work on text and on speech, respectively.",
            "work on text",
            "work on speech",
        ),
    ],
)
def test_gives_each_paper_its_own_claim(text, tarn, fell):
    assert split(text) == [("tarn", f"Tarn {tarn}."), ("fell", f"FellNet {fell}.")]


@pytest.mark.parametrize("text", ["Tarn is faster than FellNet.", "Tarn is sparse and fast."])
def test_leaves_whole_what_is_one_claim(text):
    assert split(text) is None

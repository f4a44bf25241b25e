import pytest

from rag.paper import Filters


@pytest.mark.parametrize(
    "question",
    [
        'Papers similar to "ForgetNet: Machine Unlearning without Retraining"',
        "Which papers are similar to ForgetNet?",
        "find me more like ForgetNet",
    ],
)
def test_the_nearest_paper_comes_first(chat, question):
    ids = chat.ids(question)
    assert ids[0] == "WhenWeUnlearn"
    assert "ForgetNet" not in ids


def test_filters_apply(chat):
    ids = chat.ids("papers like SentMark", Filters(venue="oral"))
    assert ids == ["TokenMark", "PixelSeal"]


def test_an_unknown_name(chat):
    assert chat.say("Papers similar to ZorbNet").status == "no_match"

import pytest

from rag.paper import Filters, Paper
from rag.retrieval.finder import Finder
from tests.rag.explore.samples import WATERMARKS, Chat


@pytest.mark.parametrize(
    "question",
    [
        "how many papers do you have?",
        "How many abstracts are in the library?",
        "How many papers are there in total?",
        "how big is the library",
        "What's the total number of papers?",
    ],
)
def test_the_size_of_the_library(chat, question):
    assert chat.say(question).text == "The library has 8 papers."


@pytest.mark.parametrize(
    ("question", "ids"),
    [
        ("How many papers mention ImageNet?", {"PixelSeal", "ForgetNet"}),
        ("Which papers mention imagenet?", {"PixelSeal", "ForgetNet"}),
        ("count the abstracts that contain the word 'ImageNet'", {"PixelSeal", "ForgetNet"}),
        ("how many papers use ImageNet", {"PixelSeal", "ForgetNet"}),
        ("how many orals mention ImageNet?", {"PixelSeal"}),
        ("How many papers from 2026 mention diffusion?", {"FrameSeal"}),
        ("How many papers mention ImageNet and watermark?", {"PixelSeal"}),
        ("How many papers mention C4 or touch?", {"TokenMark", "GripBot"}),
        ("How many papers mention ImageNet but not watermark?", {"ForgetNet"}),
        ("How many papers have diffusion in the title?", {"FrameSeal"}),
        ("How many papers mention watermarks?", {"TokenMark", "SentMark", "FrameSeal"}),
        ("How many papers mention CIFAR?", set()),
    ],
)
def test_mentions_are_exact(chat, question, ids):
    answer = chat.say(question)
    assert {paper.id for paper in answer.papers} == ids
    assert answer.text.startswith(f"{len(ids)} of the ")
    assert "exact" in answer.text


def test_a_filter_that_nothing_passes_is_not_dropped(chat):
    assert chat.say("How many papers from 2019 mention ImageNet?").text.startswith("0 papers")


def test_given_filters_apply_and_are_shown(chat):
    answer = chat.say("How many papers are about watermarking?", Filters(year_from=2026))
    assert {paper.id for paper in answer.papers} == {"SentMark", "FrameSeal"}
    assert answer.notices[0].startswith("Filters: year")


@pytest.mark.parametrize(
    "question",
    [
        "How many are about watermarking?",
        "how many watermarking papers are there?",
        "List all papers on watermarking",
        "Which papers are about watermarking?",
    ],
)
def test_about_is_an_estimate_with_its_rule(chat, question):
    answer = chat.say(question)
    assert {paper.id for paper in answer.papers} == WATERMARKS
    assert answer.text.startswith("About 4 of the 8 papers")
    assert "estimate" in answer.text


def test_a_topic_in_other_words_than_the_papers_use(chat):
    assert chat.ids("How many papers are about watermarks for generated video?")[0] == "FrameSeal"


def test_a_topic_that_is_absent(chat):
    answer = chat.say("How many papers are about medieval cooking?")
    assert (answer.status, answer.papers) == ("no_match", ())


def test_a_long_list_gives_its_total_and_goes_on_while_vectors_are_pending(bare_library, chat):
    papers = [
        Paper(id=f"p{n}", title=f"Tides of bay {n}", abstract=f"We measure tides in bay {n}.")
        for n in range(60)
    ]
    bare_library.add(papers, index=False)
    chat = Chat(Finder(bare_library, None), chat.sensors)
    first = chat.say("How many papers are about tides?")
    assert "Showing 50 of about 60" in first.text
    rest = chat.ids("more")
    assert {*rest, *(paper.id for paper in first.papers)} == {paper.id for paper in papers}
    assert rest[2] not in chat.ids("drop the third")
    assert len(chat.conversation.listed) == 59
    assert "no more" in chat.say("more").text

import pytest

from rag.conversation import Conversation
from tests.rag.explore.samples import WATERMARKS


@pytest.fixture
def listed(chat):
    return chat.ids("What are the main approaches to watermarking?")


@pytest.mark.parametrize(
    ("message", "kept"),
    [
        ("Only the LLM ones, no vision", {"TokenMark", "SentMark"}),
        ("no vision", {"TokenMark", "SentMark"}),
        ("just the orals", {"TokenMark", "PixelSeal"}),
        ("only the ones from 2026", {"SentMark", "FrameSeal"}),
        ("remove SentMark and PixelSeal", {"TokenMark", "FrameSeal"}),
        ("Which of these mention ImageNet?", {"PixelSeal"}),
        ("how many of them are orals?", {"TokenMark", "PixelSeal"}),
    ],
)
def test_narrowing(chat, listed, message, kept):
    assert set(chat.ids(message)) == set(chat.conversation.listed) == kept


@pytest.mark.parametrize(
    ("message", "places"),
    [
        ("drop the third", [0, 1, 3]),
        ("remove #1 and [4]", [1, 2]),
        ("please get rid of the last one", [0, 1, 2]),
        ("keep the first two", [0, 1]),
        ("drop 2-3", [0, 3]),
    ],
)
def test_places(chat, listed, message, places):
    assert chat.ids(message) == [listed[at] for at in places]
    assert chat.ids("undo") == listed


@pytest.mark.parametrize("message", ["drop the ninth", "only the cooking ones", "add ZorbNet"])
def test_a_request_that_cannot_be_met_keeps_the_list(chat, listed, message):
    assert chat.say(message).status == "no_match"
    assert list(chat.conversation.listed) == listed


def test_a_saved_list_belongs_to_its_conversation(chat, listed):
    chat.say("save these as my marks")
    chat.say("Which papers mention touch?")
    assert chat.ids("load my marks") == listed
    assert set(chat.ids("add GripBot")) == {*WATERMARKS, "GripBot"}
    assert chat.ids("compare my marks") == listed
    chat.conversation = Conversation()
    assert chat.say("load my marks").status == "no_match"

from pathlib import Path

import pytest

import evals
from evals.question_file import read_questions
from rag.answering.turn import Request
from rag.conversation import Conversation
from rag.explore import refocused

ORDINARY = [
    "How many tasks does TokenMark have?",
    "how many papers does TokenMark's benchmark draw on?",
    "How many papers are in the TokenMark dataset?",
    "How many studies were included in the review?",
    "How do TokenMark and SentMark differ?",
    "compare TokenMark and SentMark",
    "Compare TokenMark with SentMark on speed",
    "compare it with SentMark",
    "Is there a paper that watermarks video?",
    "Could you suggest studies that examine unlearning?",
    "Give me an overview of TokenMark",
    "Give me an overview of ZorbNet",
    "What are the main ideas of TokenMark?",
    "List the datasets that TokenMark uses",
    "and on ImageNet?",
    "only on ImageNet?",
    "without retraining?",
    "no, I meant SentMark",
    "just tell me how it works",
    "Drop in accuracy?",
    "Load balancing in experts",
    "Write a paragraph explaining how TokenMark works",
]


@pytest.mark.parametrize("question", ORDINARY)
def test_ordinary_questions_are_left_alone(chat, question):
    chat.conversation = Conversation(focus=("TokenMark",))
    assert chat.say(question) is None
    chat.say("Which papers mention watermark?")
    assert chat.say(question) is None


@pytest.mark.parametrize("file", ["iclr_train.jsonl", "starter.jsonl"])
def test_no_question_of_the_fixed_sets_is_taken(chat, file):
    taken = []
    for item in read_questions(Path(evals.__file__).parent / "questions" / file):
        for at, message in enumerate([*item.history, item.question]):
            chat.conversation = Conversation(focus=("TokenMark",) if at else ())
            taken += [message] * (chat.say(message) is not None)
    assert taken == []


@pytest.mark.parametrize("message", ["drop the third", "compare those", "save these as x", "more"])
def test_without_a_list_it_says_so(chat, message):
    assert "no list yet" in chat.say(message).text


def test_several_steps_in_one_message(chat):
    listed = chat.ids("Which papers mention watermark?")
    kept = chat.ids("Write a related-work paragraph on these four. Shorter. Drop the third.")
    assert kept == [*listed[:2], listed[3]]
    assert chat.conversation.listing.length < 0


def test_a_follow_up_may_point_into_the_list(chat):
    listed = chat.ids("Which papers mention watermark?")

    def focus(question):
        return refocused(Request(question, chat.conversation)).conversation.focus

    assert focus("How does the second one work?") == focus("explain [2]") == (listed[1],)
    assert focus("What data do they use?") == tuple(listed)
    assert focus("Which was the first paper to use touch?") == ()

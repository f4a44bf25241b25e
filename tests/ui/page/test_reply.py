import threading

from rag.answer import Checked, Draft, Evidence
from rag.conversation import Conversation
from rag.errors import CitewellError
from tests.ui.page.samples import KESTREL, SPEED, answer, quoted
from ui.page.reply import Reply

EVIDENCE = answer(quoted(KESTREL, 1, SPEED), papers=(KESTREL,))


def follow(events, until):
    kept = []
    reply = Reply("Which?", Conversation(), llm="m", keep=lambda *stored: kept.append(stored))
    reply.start(events)
    now = reply.next_after(None, timeout=0)
    while not until(now):
        now, before = reply.next_after(now, timeout=30), now
        assert now is not before
    return reply, kept


def test_stop_waits_for_no_model_and_keeps_only_what_was_checked():
    checked = quoted(KESTREL, 1, SPEED, verdict="supported")
    next_token, closed = threading.Event(), threading.Event()

    def events():
        try:
            yield from (Evidence(EVIDENCE), Checked(checked), Draft("It is 99 times"))
            next_token.wait()
            while True:
                yield Draft("It is 99 times faster")
        finally:
            closed.set()

    reply, kept = follow(events(), lambda now: now.draft)
    reply.stop()
    now = reply.next_after(None, timeout=0)
    assert (now.stage, now.draft, now.turn.answer.sentences) == ("finished", "", (checked,))
    assert kept[-1][0] == now.turn
    assert kept[-1][1].focus == (KESTREL.id,)
    next_token.set()
    assert closed.wait(30)


def test_a_failure_keeps_the_quotes_and_says_why():
    def events():
        yield Evidence(EVIDENCE)
        raise CitewellError("The disk is full. Free some space.")

    _, kept = follow(events(), lambda now: now.stage == "finished")
    assert (kept[-1][0].answer, kept[-1][0].problem) == (
        EVIDENCE,
        "The disk is full. Free some space.",
    )


def test_the_details_of_a_bug_go_to_the_log_and_not_the_page(caplog):
    def events():
        yield Evidence(EVIDENCE)
        raise KeyError("a private detail")

    _, kept = follow(events(), lambda now: now.stage == "finished")
    assert "private" not in kept[-1][0].problem
    assert "a private detail" in caplog.text

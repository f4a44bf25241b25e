import re

import pytest

from rag.explore.third_person import attributed, clipped
from rag.paper import Paper


@pytest.mark.parametrize(
    ("sentence", "line"),
    [
        ("To fix this, we propose XNet, which filters data.", "XNet filters data."),
        ("To fix these gaps we propose XNet, a filter to fill this gap.", "XNet is a filter."),
        ("We introduce XNet, a filter for data.", "XNet is a filter for data."),
        ("We propose a filter, XNet, that sorts data.", "XNet is a filter that sorts data."),
        (
            "We propose XNet, a filter, and show that our filter works.",
            "Ito et al. propose XNet, a filter, and show that their filter works.",
        ),
        ("Under convexity, we prove a bound.", "Under convexity, Ito et al. prove a bound."),
        ("This paper proves a bound.", "The XNet paper proves a bound."),
        ("Bounds are loose in the US.", "Ito et al. write: “Bounds are loose in the US.”"),
    ],
)
def test_only_the_speaker_changes(sentence, line):
    authors = ("A. Ito", "B. Roy", "C. Day")
    paper = Paper(id="x", title="XNet: A Filter", abstract=sentence, authors=authors)
    assert attributed(sentence, paper) == line


@pytest.mark.parametrize(
    "sentence",
    [
        "We prove that the method converges to the best answer, assuming a convex loss.",
        "We find that the method raises accuracy on all tasks by 5%, which is under the noise.",
        "We show that large models do not learn to plan well by imitating experts.",
    ],
)
def test_a_limit_on_a_claim_is_never_cut(sentence):
    assert clipped(sentence, 2) == sentence


def test_a_draft_and_its_changes(chat):
    chat.say("List the papers about watermarking")
    first = chat.say("Write a related-work paragraph on these")
    assert len(first.sentences) == 4
    assert "TokenMark hides a watermark" in first.text
    assert "4 papers" in chat.instruction
    assert len(chat.say("shorter").text) < len(first.text)
    chat.say("longer")
    longer = chat.say("a bit longer please")
    assert "12% over a hashing baseline" in longer.text
    assert not re.search(r"\b(?:we|our)\b", longer.text, re.IGNORECASE)
    added = chat.say('add "When We Unlearn: Limits of Unlearning"')
    assert added.sentences[-1].text == (
        "The authors of “When We Unlearn: Limits of Unlearning” show that their probes recover "
        "unlearned facts from a model after unlearning."
    )
    assert {(s.verdict, len(s.citations)) for s in added.sentences} == {("computed", 1)}

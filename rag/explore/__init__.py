"""Questions about the whole library, and about lists of its papers."""

from dataclasses import replace

from rag.answering.signals import Sensors
from rag.answering.turn import Outcome, Request
from rag.explore.intents import steps_of
from rag.explore.places import refocused
from rag.retrieval.finder import Finder
from rag.text.clean import clean_text

__all__ = ["refocused", "respond"]


def respond(request: Request, finder: Finder, sensors: Sensors) -> Outcome | None:
    """None for an ordinary question, which costs only a few regular expressions."""
    if not (steps := steps_of(clean_text(request.question))):
        return None
    from rag.explore.desk import Desk
    from rag.explore.routing import act

    outcome = act(steps, Desk(finder.library, sensors, request.conversation, request.filters))
    return outcome and replace(outcome, answer=replace(outcome.answer, question=request.question))

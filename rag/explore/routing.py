"""Hands each step of a message to whatever acts on it."""

from collections.abc import Callable
from dataclasses import replace

from rag.answer import Answer
from rag.answering.turn import Outcome
from rag.explore import composing, counting, narrowing, similar, survey, working_set
from rag.explore.desk import Desk, Refusal
from rag.explore.intents import Intent

_ACTIONS: dict[str, Callable[[Desk, Intent], Outcome | None]] = {
    "count": counting.count,
    "list": counting.count,
    "which": counting.count,
    "survey": survey.survey,
    "overview": survey.overview,
    "similar": similar.similar,
    "narrow": narrowing.narrow,
    "more": working_set.more,
    "show": working_set.show_again,
    "undo": working_set.undo,
    "add": working_set.add,
    "save": working_set.save,
    "load": working_set.load,
    "peek": working_set.load,
    "sets": working_set.saved_sets,
    "draft": composing.write_draft,
    "shorter": composing.resize,
    "longer": composing.resize,
    "compare": composing.make_table,
    "column": composing.change_columns,
    "no_column": composing.change_columns,
    "best": composing.which_is_best,
}


def act(steps: list[list[Intent]], desk: Desk) -> Outcome | None:
    """The last step's answer. None if any step is an ordinary question after all."""
    outcome = None
    for readings in steps:
        try:
            outcome = next(filter(None, (_ACTIONS[r.kind](desk, r) for r in readings)), None)
        except Refusal as refusal:
            answer = Answer(question="", status="no_match", message=str(refusal))
            return Outcome(answer, desk.conversation)
        if outcome is None:
            return None
        desk = replace(desk, conversation=outcome.conversation)
    return outcome

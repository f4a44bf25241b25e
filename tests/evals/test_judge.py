import pytest

from evals.judge import judge_answer, judge_run, load_judge
from evals.metrics import score
from evals.question_file import Question
from evals.run import Result
from rag.errors import CitewellError
from rag.models.hub import cached_folder
from tests.evals.helpers import LOAF, MOTH, TIDE, answer, make_run


def by_words(premise, claim):
    return all(word in premise for word in claim.split())


def never(premise, claim):
    raise AssertionError("the judge was called")


def test_true_quotes_and_computed_sentences_need_no_judge():
    [found] = judge_answer(answer(TIDE.abstract, verdict="quoted"), never)
    assert (found.supported, found.citations_needed) == (True, (True,))
    assert judge_answer(answer("Three papers.", verdict="computed"), never) == ()


def test_a_quote_that_is_not_in_its_citation_is_not_taken_on_trust():
    assert not judge_answer(answer("zebras", verdict="quoted"), by_words)[0].supported


def test_a_sentence_without_citations_is_unsupported():
    assert not judge_answer(answer(papers=()), never)[0].supported


def test_only_citations_that_contribute_are_needed():
    [found] = judge_answer(answer("floods insects", papers=(TIDE, MOTH, LOAF)), by_words)
    assert (found.supported, found.citations_needed) == (True, (True, True, False))


def test_checked_and_unchecked_answers_are_scored_apart():
    unchecked = answer("floods")
    unchecked["sentences"] += answer("zebras")["sentences"]
    run = make_run(
        [Question(id="q", question="?", gold=("tide",))],
        {"q": Result(answer=answer("floods"))},
        unchecked={"q": Result(answer=unchecked)},
    )
    judged = judge_run(run, by_words, name="words")
    for system, share in (("citewell", 1), ("unchecked", 0.5)):
        scores = score(judged, system)["q"]
        assert scores["judged_recall"] == scores["judged_precision"] == share


def test_a_real_judge_tells_support_from_contradiction():
    if not cached_folder("google/flan-t5-base"):
        pytest.skip("flan-t5-base has not been downloaded")
    judge = load_judge("google/flan-t5-base")
    assert judge(MOTH.abstract, "MothCount recognises 412 species.")
    assert not judge(MOTH.abstract, "MothCount cannot detect insects.")


def test_an_encoder_is_refused_as_a_judge():
    with pytest.raises(CitewellError, match="sequence-to-sequence"):
        load_judge("sentence-transformers/all-MiniLM-L6-v2")("a", "b")

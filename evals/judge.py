"""Citation precision and recall, by a model other than the checker.

The definitions follow ALCE (Gao et al. 2023). A sentence is supported if its quotes together
entail it. A citation of a supported sentence is needed if it entails the sentence alone, or if
the others fail to without it.
"""

import functools
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from evals.run import Judgement, Result, Run
from evals.scoring import AnswerJson
from rag.errors import CitewellError, UsageError
from rag.models.hub import model_folder
from rag.progress import Progress, silent

DEFAULT_JUDGE = "google/flan-t5-large"
PROMPT = (
    "Premise: {premise}\n\nHypothesis: {claim}\n\n"
    "Does the premise entail the hypothesis? Answer yes or no."
)

Judge = Callable[[str, str], bool]
"""Whether a premise supports a claim."""


def load_judge(name: str, progress: Progress = silent) -> Judge:
    """A sequence-to-sequence model that is asked whether yes is likelier than no."""

    @functools.cache
    def load() -> tuple[Any, Any]:
        folder = model_folder(name, progress)
        import torch
        from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

        try:
            model = AutoModelForSeq2SeqLM.from_pretrained(folder, dtype=torch.float32)
            return AutoTokenizer.from_pretrained(folder), model.eval()
        except (ValueError, OSError):
            raise CitewellError(
                f"{name} is not a sequence-to-sequence model. Use one like {DEFAULT_JUDGE}."
            ) from None

    def judge(premise: str, claim: str) -> bool:
        tokenizer, model = load()
        import torch

        prompt = PROMPT.format(premise=premise, claim=claim)
        inputs = tokenizer(prompt, return_tensors="pt", verbose=False)
        start = torch.tensor([[model.config.decoder_start_token_id]])
        with torch.inference_mode():
            logits = model(**inputs, decoder_input_ids=start).logits[0, 0]
        yes, no = (tokenizer.encode(word, add_special_tokens=False)[0] for word in ("yes", "no"))
        return bool(logits[yes] > logits[no])

    return judge


def judge_run(run: Run, judge: Judge, *, name: str, progress: Progress = silent) -> Run:
    answers = [
        (system, key, result.answer)
        for system, results in run.results.items()
        for key, result in results.items()
        if result.answer
    ]
    if not answers:
        raise UsageError("This run has no answers to judge. Run it without --retrieval-only.")
    # The checked and the unchecked answers share most of their sentences.
    remembering = functools.cache(judge)
    judged: dict[str, dict[str, Result]] = {system: dict(r) for system, r in run.results.items()}
    for done, (system, key, answer) in enumerate(answers, 1):
        judgements = judge_answer(answer, remembering)
        judged[system][key] = replace(judged[system][key], judgements=judgements)
        progress("Judging", done, len(answers))
    return replace(run, results=judged, judge=name)


def judge_answer(answer: AnswerJson, judge: Judge) -> tuple[Judgement, ...]:
    """Counts and lists made by code claim nothing of an abstract, and are left out."""
    titles = {paper["id"]: paper["title"] for paper in answer["papers"]}
    return tuple(
        _judge_sentence(sentence, titles, judge)
        for sentence in answer["sentences"]
        if sentence["verdict"] != "computed"
    )


def _judge_sentence(sentence: dict[str, Any], titles: dict[str, str], judge: Judge) -> Judgement:
    text, citations = sentence["text"], sentence["citations"]

    def entailed_by(chosen: Sequence[dict[str, Any]]) -> bool:
        if not chosen:
            return False
        quotes = " ".join(citation["quote"] for citation in chosen)
        if sentence["verdict"] == "quoted" and " ".join(text.split()) in " ".join(quotes.split()):
            return True
        return judge(_premise(chosen, titles), text)

    supported = entailed_by(citations)
    needed = tuple(
        supported
        and (
            len(citations) == 1
            or entailed_by([citation])
            or not entailed_by(citations[:i] + citations[i + 1 :])
        )
        for i, citation in enumerate(citations)
    )
    return Judgement(text, supported, needed)


def _premise(citations: Sequence[dict[str, Any]], titles: dict[str, str]) -> str:
    """The quotes under their papers' titles, which tell the judge who "we" are."""
    quotes: dict[str, list[str]] = {}
    for citation in citations:
        quotes.setdefault(citation["paper_id"], []).append(citation["quote"])
    return "\n".join(
        f'From the paper "{titles.get(paper, paper)}": {" ".join(words)}'
        for paper, words in quotes.items()
    )

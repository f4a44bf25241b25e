"""Fits evidence and history into a capable model's context, and says what was left out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rag.answering.prompts import capable_prompt, paper_block
from rag.models.llm import LanguageModel, LlmError, Message
from rag.paper import Paper

_LONGEST_REPLY = 4000  # A hosted model's hidden reasoning counts towards it.


@dataclass(frozen=True)
class Fitted:
    messages: list[Message]
    max_tokens: int
    notices: tuple[str, ...]


def fit_prompt(
    llm: LanguageModel,
    task: str,
    quotes: Mapping[Paper, Sequence[str]],
    history: Sequence[str],
    request: str,
) -> Fitted:
    """Room goes first to each paper's quotes, then to whole abstracts, then to recent questions."""
    max_tokens = min(llm.context // 4, _LONGEST_REPLY)
    room = llm.context - max_tokens - llm.count_tokens(capable_prompt(task, [], [""], request))

    def size(text: str) -> int:
        return llm.count_tokens([("user", text)])

    blocks: dict[Paper, str] = {}
    for paper in quotes:
        block = paper_block(paper, quotes[paper], whole=False)
        if size(block) <= room:
            blocks[paper] = block
            room -= size(block)
    if not blocks:
        raise LlmError(
            f"The question and its evidence do not fit a context of {llm.context:,} tokens. "
            "Raise llm_context."
        )
    shortened = 0
    for paper, short in blocks.items():
        whole = paper_block(paper, quotes[paper], whole=True)
        if (extra := size(whole) - size(short)) <= room:
            blocks[paper] = whole
            room -= extra
        else:
            shortened += 1
    recent: list[str] = []
    for question in reversed(history):
        room -= size(question)
        if room < 0:
            break
        recent.insert(0, question)

    losses = {
        "papers": (len(quotes) - len(blocks), len(quotes)),
        "whole abstracts (it saw their quotes)": (shortened, len(blocks)),
        "earlier questions": (len(history) - len(recent), len(history)),
    }
    lost = ", ".join(f"{n} of {total} {what}" for what, (n, total) in losses.items() if n)
    notice = f"The model's context of {llm.context:,} tokens had no room for {lost}."
    messages = capable_prompt(task, list(blocks.values()), recent, request)
    return Fitted(messages, max_tokens, (notice,) if lost else ())

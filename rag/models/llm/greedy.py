"""Greedy decoding that guesses ahead from the prompt.

An answer copies much of its quotes, and on a CPU a token that is checked beside others costs
under a third of one that is written alone. A guess is kept only if the model would have chosen it.
"""

from collections.abc import Iterator, Sequence

from rag.models.llm.checkpoint import Floats
from rag.models.llm.decoders import Decoder, OnnxDecoder

# By how many tokens already match: the longer a copy has run, the likelier it goes on.
_GUESSES = {4: 6, 3: 4, 2: 3, 1: 1}


def greedy_tokens(decoder: Decoder, logits: Floats, most: int) -> Iterator[int]:
    """Up to `most` tokens to follow what the decoder has read, whose last logits are given."""
    prompt = list(decoder.tokens)
    reply = [int(logits.argmax())]
    yield reply[0]
    while len(reply) < most:
        if isinstance(decoder, OnnxDecoder):
            guesses = guess(prompt, reply)[: most - len(reply) - 1]
            rows = decoder.read_each([reply[-1], *guesses])
        else:
            guesses, rows = [], decoder.read(reply[-1:])[None]
        chosen: list[int] = rows.argmax(axis=1).tolist()
        right = next((at for at, token in enumerate(guesses) if token != chosen[at]), len(guesses))
        decoder.rewind(len(prompt) + len(reply) + right)
        reply += chosen[: right + 1]
        yield from chosen[: right + 1]


def guess(prompt: list[int], reply: Sequence[int]) -> list[int]:
    """What followed the reply's last tokens where they last stood in the prompt."""
    for size, count in _GUESSES.items():
        ending = list(reply[-size:])
        for end in range(len(prompt) - 1, size - 1, -1):
            if prompt[end - size : end] == ending:
                return prompt[end : end + count]
    return []

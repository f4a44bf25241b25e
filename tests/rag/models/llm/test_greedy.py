import pytest

from rag.models.llm import greedy, open_llm
from rag.settings import load_settings
from tests.rag.models.llm.test_graph import TINY_REAL

SENTENCE = " Seven otters carried a violet lantern across the frozen harbour at noon."
# Opens as the sentence does and then parts from it, so that some guesses are wrong.
DECOY = " Nobody knows who carried a violet flag up the hill."


@pytest.mark.parametrize(
    ("reply", "guesses"),
    [([9, 1, 2], [3, 4, 2]), ([2], [7]), ([1, 2, 3, 4], [2, 7, 8]), ([8], []), ([5], [])],
)
def test_the_longest_and_then_the_latest_match_is_followed(reply, guesses):
    assert greedy.guess([1, 2, 3, 4, 2, 7, 8], reply) == guesses


def test_guessing_writes_the_same_tokens_in_fewer_steps(monkeypatch):
    chat = open_llm(load_settings(device="cpu"), f"local:{TINY_REAL}").chat_model()
    decoder, sentence = chat.decoder, chat.tokenizer.encode(SENTENCE)
    prompt = sentence * 3 + chat.tokenizer.encode(DECOY) + sentence[:2]
    steps, read_each = [], decoder.read_each
    monkeypatch.setattr(decoder, "read_each", lambda new: steps.append(new) or read_each(new))

    def written():
        steps.clear()
        decoder.rewind(0)
        tokens = list(greedy.greedy_tokens(decoder, decoder.read(prompt), len(sentence) - 2))
        assert decoder.tokens == prompt + tokens[:-1]
        return tokens

    guessed = written()
    assert len(steps) < len(guessed) * 0.8
    assert sum(map(len, steps)) > len(guessed), "no guess was wrong"
    monkeypatch.setattr(greedy, "guess", lambda prompt, reply: [])
    assert written() == guessed

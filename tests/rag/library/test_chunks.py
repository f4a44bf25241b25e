from hypothesis import given
from hypothesis import strategies as st

from rag.library.chunks import chunk_texts


def words(texts):
    return [len(text.split()) for text in texts]


def characters(texts):
    return [len(text) for text in texts]


def test_what_fits_is_one_chunk():
    assert chunk_texts("Title", "One. Two.", 9, words) == ["Title. One. Two."]
    assert chunk_texts("", "One. Two.", 9, words) == ["One. Two."]


def test_chunks_are_few_even_and_end_with_sentences():
    sentences = [f"Sentence number {n} ends." for n in range(6)]
    halves = [" ".join(["Why?", *sentences[:3]]), " ".join(["Why?", *sentences[3:]])]
    assert chunk_texts("Why?", " ".join(sentences), 21, words) == halves


def test_a_long_title_leaves_room_for_the_text():
    chunks = chunk_texts("long " * 99, "Some words here. " * 10, 30, words)
    assert len(chunks) == 2
    assert max(words(chunks)) <= 30


@given(st.text("aB .。\n汉", min_size=1, max_size=400).filter(str.strip), st.integers(9, 80))
def test_every_character_is_in_one_chunk_that_fits(abstract, window):
    chunks = chunk_texts("T", abstract, window, characters)
    assert max(characters(chunks)) <= window
    body = "".join(chunk.removeprefix("T. ") for chunk in chunks)
    assert "".join(body.split()) == "".join(abstract.split())

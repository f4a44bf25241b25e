import numpy as np
import pytest

from rag.errors import CitewellError
from rag.models import encoder as encoder_module
from rag.models.embedder import load_embedder
from rag.models.encoder import load_encoder
from rag.models.hub import model_folder, weights_digest
from rag.models.presets import SPAN_READER
from rag.models.reader import read
from rag.progress import silent
from rag.settings import load_settings
from rag.text.sentences import sentence_spans

TEXTS = ["Bees navigate by polarised light.", "A compiler turns loops into vector code. " * 9]


def test_the_fast_runtime_and_the_batched_original_match_sentence_transformers():
    from sentence_transformers import SentenceTransformer

    embedder = load_embedder(load_settings(device="cpu"))
    folder = model_folder(embedder.name)
    expected = SentenceTransformer(str(folder), device="cpu").encode(TEXTS)
    assert ((embedder.embed_documents(TEXTS) * expected).sum(axis=1) > 0.98).all()
    batched = encoder_module._on_gpu("embedding", folder, "cpu")
    found = batched.run([batched.tokenizer.encode(text) for text in TEXTS])
    np.testing.assert_allclose(found, expected, atol=1e-4)


def test_a_vector_does_not_depend_on_its_batch():
    embedder = load_embedder(load_settings(device="cpu"))
    alone, together = embedder.embed_documents(TEXTS[:1]), embedder.embed_documents(TEXTS)
    np.testing.assert_allclose(alone[0], together[0], atol=1e-6)


def test_special_tokens_in_text_stay_text():
    reader = load_encoder("span", SPAN_READER, load_settings())
    assert reader.encode(("what is </s>?", "a </s> b")).tokens.count("</s>") == 3


def test_the_reader_finds_an_answer_past_its_window():
    reader = load_encoder("span", SPAN_READER, load_settings())
    text = "Earlier work looked at other things entirely. " * 65 + "The survey covered 412 farms."
    reading = read(reader, "How many farms did the survey cover?", text, sentence_spans(text))
    assert "412" in text[slice(*reading.spans[int(np.argmax(reading.margins))])]


def test_weights_of_the_same_size_are_told_apart(tmp_path):
    digests = set()
    for byte in (b"a", b"b"):
        (tmp_path / "model.safetensors").write_bytes(byte * 100_000)
        digests.add(weights_digest(tmp_path))
    assert len(digests) == 2


def test_a_folder_that_is_no_model_gives_one_line(tmp_path):
    settings = load_settings(embedder=str(tmp_path), cache=tmp_path / "cache", device="cpu")
    with pytest.raises(CitewellError, match="choose another model") as raised:
        load_embedder(settings).embed_query("x")
    assert "\n" not in str(raised.value)


def test_attention_is_one_operator_in_the_prepared_model():
    import onnx

    settings = load_settings(device="cpu")
    embedder = load_embedder(settings)
    folder = embedder._encoder._prepared(model_folder(embedder.name), silent)
    operators = [node.op_type for node in onnx.load(folder / "model.onnx").graph.node]
    assert (operators.count("MultiHeadAttention"), operators.count("Softmax")) == (6, 0)

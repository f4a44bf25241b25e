"""Our graph against transformers: the real 135M model, and a tiny one of each family."""

import numpy as np
import pytest

from rag.models.hub import model_folder
from rag.models.llm import open_llm
from rag.models.llm.checkpoint import Checkpoint
from rag.models.llm.decoders import OnnxDecoder, TorchDecoder
from rag.models.llm.graph import write_graph
from rag.models.llm.llama import as_llama
from rag.models.llm.quantise import BLOCK, quantise
from rag.settings import load_settings

TINY_REAL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TOKENS = list(range(3, 43))
LLAMA3_ROPE = {
    "rope_type": "llama3",
    "rope_theta": 500.0,
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 32,
}


def random_model(folder, kind, **options):
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM

    torch.manual_seed(0)
    sizes = {
        "vocab_size": 64,
        "hidden_size": 64,
        "intermediate_size": 192,
        "num_hidden_layers": 2,
        "num_attention_heads": 4,
        "num_key_value_heads": 2,
        "max_position_embeddings": 256,
    }
    model = AutoModelForCausalLM.from_config(AutoConfig.for_model(kind, **sizes | options))
    for name, weights in model.named_parameters():
        weights.data.normal_(1 if "norm" in name else 0, 0.15)
    model.save_pretrained(folder, max_shard_size="200KB")
    return Checkpoint(folder)


def distance(ours, theirs):
    return np.linalg.norm(ours - theirs) / np.linalg.norm(theirs)


@pytest.mark.parametrize(
    ("kind", "options", "bits", "tolerance"),
    [
        ("llama", {"rope_parameters": LLAMA3_ROPE, "tie_word_embeddings": True}, 8, 0.05),
        ("mistral", {}, 8, 0.05),
        ("qwen2", {}, 8, 0.05),
        ("qwen3", {"head_dim": 32}, 8, 0.05),
        ("llama", {}, 4, 0.4),
    ],
)
def test_each_family_computes_what_transformers_does(tmp_path, kind, options, bits, tolerance):
    checkpoint = random_model(tmp_path, kind, **options)
    llama = as_llama(checkpoint)
    write_graph(checkpoint, llama, tmp_path / "model.onnx", bits=bits, advance=lambda done: None)
    ours = OnnxDecoder(tmp_path / "model.onnx", checkpoint, llama, 64)
    ours.read([*TOKENS[:20], 1, 2, 1])
    ours.rewind(20)
    ours.read(TOKENS[20:-1])
    assert distance(ours.read(TOKENS[-1:]), TorchDecoder(tmp_path, "cpu").read(TOKENS)) < tolerance


@pytest.mark.parametrize(
    ("kind", "options"),
    [("gemma2", {"head_dim": 16, "sliding_window": 8}), ("llama", {"hidden_act": "gelu"})],
)
def test_other_models_go_through_transformers_and_can_rewind(tmp_path, kind, options):
    assert as_llama(random_model(tmp_path, kind, **options)) is None
    decoder = TorchDecoder(tmp_path, "cpu")
    first = decoder.read(TOKENS)
    decoder.rewind(20)
    assert distance(decoder.read(TOKENS[len(decoder.tokens) :]), first) < 1e-4


def test_the_quantised_real_model_predicts_what_the_original_does():
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    chat = open_llm(load_settings(device="cpu"), f"local:{TINY_REAL}").chat_model()
    question = "Why is the sky blue?"
    prompt = chat.tokenizer.encode_chat([("user", question)])
    reply = chat.tokenizer.encode(
        "The sky is blue because air scatters short waves of sunlight more than long ones, so "
        "blue light reaches the eye from every direction."
    )
    folder = model_folder(TINY_REAL)
    assert prompt == AutoTokenizer.from_pretrained(folder).apply_chat_template(
        [{"role": "user", "content": question}], add_generation_prompt=True, return_dict=False
    )
    with torch.inference_mode():
        original = AutoModelForCausalLM.from_pretrained(folder, dtype="float32")
        theirs = original(torch.tensor([prompt + reply])).logits[0, len(prompt) - 1 :]
    chat.decoder.rewind(0)
    steps = [chat.decoder.read(prompt), *(chat.decoder.read([token]) for token in reply)]
    ours, theirs = torch.tensor(np.array(steps)).log_softmax(-1), theirs.log_softmax(-1)
    assert (theirs.exp() * (theirs - ours)).sum(-1).mean() < 0.02
    assert (ours.argmax(-1) == theirs.argmax(-1)).float().mean() > 0.85


def test_the_scale_search_beats_plain_rounding():
    weights = np.random.default_rng(0).normal(size=(64, 4 * BLOCK)).astype(np.float32)
    weights[0] = 0
    result = quantise(weights, 4)

    def unpack(packed):
        return np.stack([packed & 15, packed >> 4], -1).reshape(*packed.shape[:-1], -1).astype(int)

    blocks = weights.reshape(64, 4, BLOCK)
    levels = unpack(result.codes) - unpack(result.zero_points)[..., None]
    searched = levels * result.scales[..., None]
    step = np.ptp(blocks[1:], axis=-1, keepdims=True) / 15
    rounded = np.rint(blocks[1:] / step) * step
    assert not searched[0].any()
    assert distance(searched[1:], blocks[1:]) < 0.97 * distance(rounded, blocks[1:])

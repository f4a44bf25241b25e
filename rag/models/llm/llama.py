"""The Llama family of decoders: which checkpoints belong to it, and their dimensions."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rag.models.llm.checkpoint import Checkpoint, Floats
from rag.models.llm.quantise import BLOCK

EMBEDDINGS = "model.embed_tokens.weight"
_FAMILY = ("llama", "mistral", "qwen2", "qwen3")


@dataclass(frozen=True, kw_only=True)
class Llama:
    layers: int
    hidden: int
    heads: int
    kv_heads: int
    head_size: int
    epsilon: float
    rope: dict[str, Any]
    window: int | None
    """The reach of sliding attention. A context within it makes such attention the plain kind."""

    def rotations(self, positions: int) -> tuple[Floats, Floats]:
        """Cosines and sines of the rotary embedding."""
        rates = self.rope["rope_theta"] ** -(np.arange(0, self.head_size, 2) / self.head_size)
        if self.rope["rope_type"] == "llama3":
            turns = self.rope["original_max_position_embeddings"] * rates / (2 * np.pi)
            low, high = self.rope["low_freq_factor"], self.rope["high_freq_factor"]
            kept = np.clip((turns - low) / (high - low), 0, 1)
            rates = rates * (kept + (1 - kept) / self.rope["factor"])
        angles = np.outer(np.arange(positions), rates)
        return np.cos(angles).astype(np.float32), np.sin(angles).astype(np.float32)


def as_llama(checkpoint: Checkpoint) -> Llama | None:
    """The model's dimensions, or None if our graph would not compute what it does."""
    config = checkpoint.config
    if config.get("model_type") not in _FAMILY or EMBEDDINGS not in checkpoint:
        return None
    stated = config.get("rope_parameters") or config.get("rope_scaling") or {}
    rope = {
        "rope_theta": config.get("rope_theta", 10_000.0),
        "rope_type": stated.get("type", "default"),
        "partial_rotary_factor": config.get("partial_rotary_factor", 1),
    } | stated
    hidden, heads = config["hidden_size"], config["num_attention_heads"]
    head_size = config.get("head_dim") or hidden // heads
    if (
        not checkpoint.is_plain
        or config.get("hidden_act", "silu") != "silu"
        or rope["rope_type"] not in ("default", "llama3")
        or rope["partial_rotary_factor"] != 1
        or head_size % 16
        or any(size % BLOCK for size in (hidden, heads * head_size, config["intermediate_size"]))
    ):
        return None
    return Llama(
        layers=config["num_hidden_layers"],
        hidden=hidden,
        heads=heads,
        kv_heads=config.get("num_key_value_heads") or heads,
        head_size=head_size,
        epsilon=config.get("rms_norm_eps", 1e-6),
        rope=rope,
        window=config.get("sliding_window") if config.get("use_sliding_window", True) else None,
    )

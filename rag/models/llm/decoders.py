"""The two runtimes of a local model. Each remembers the tokens that it has read."""

import inspect
import mmap
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from rag.models.llm.checkpoint import Checkpoint, Floats
from rag.models.llm.llama import EMBEDDINGS, Llama
from rag.models.runtime import cpu_threads, onnx_session


class Decoder(Protocol):
    tokens: list[int]
    """What the key-value cache holds."""

    def rewind(self, length: int) -> None:
        """Keep at most the first `length` tokens."""

    def read(self, tokens: Sequence[int]) -> Floats:
        """Append tokens, and give the logits of the one to follow."""


class OnnxDecoder:
    """A graph from `write_graph`, on the CPU."""

    def __init__(self, graph: Path, checkpoint: Checkpoint, llama: Llama, context: int) -> None:
        self.tokens: list[int] = []
        self._checkpoint = checkpoint
        self._context = context
        self._session = onnx_session(graph, threads=cpu_threads())
        self._binding = self._session.io_binding()
        self._rotations = llama.rotations(context)
        self._binding.bind_cpu_input("cos", self._rotations[0])
        self._binding.bind_cpu_input("sin", self._rotations[1])
        shape = (1, llama.kv_heads, context, llama.head_size)
        self._caches = {
            f"{kind}_{layer}": _untouched_zeros(shape)
            for layer in range(llama.layers)
            for kind in ("key", "value")
        }
        for name, cache in self._caches.items():
            buffer = ("cpu", 0, np.float32, shape, cache.ctypes.data)
            self._binding.bind_input(f"past_{name}", *buffer)
            self._binding.bind_output(f"present_{name}", *buffer)

    def rewind(self, length: int) -> None:
        del self.tokens[length:]

    def read(self, tokens: Sequence[int]) -> Floats:
        return np.asarray(self._run(tokens, [len(tokens) - 1])[0])

    def read_each(self, tokens: Sequence[int]) -> Floats:
        """Append tokens, and give a row of logits for what follows each."""
        return self._run(tokens, range(len(tokens)))

    def _run(self, tokens: Sequence[int], wanted: Sequence[int]) -> Floats:
        length = len(self.tokens) + len(tokens)
        if length > self._context:
            raise ValueError(f"{length} tokens do not fit a cache of {self._context}")
        rows = [self._checkpoint.rows(EMBEDDINGS, token, token + 1) for token in tokens]
        inputs = {
            "embeddings": np.concatenate(rows)[np.newaxis],
            "wanted": np.array(wanted, np.int64),
            "last_position": np.array([length - 1], np.int32),
            "length": np.array([length], np.int32),
        }
        for name, values in inputs.items():
            self._binding.bind_cpu_input(name, values)
        # Bound anew, or the last step's buffer would be reused whatever its shape.
        self._binding.bind_output("logits")
        self._session.run_with_iobinding(self._binding)
        self.tokens += tokens
        return np.array(self._binding.get_outputs()[-1].numpy()[0], np.float32)


def _untouched_zeros(shape: tuple[int, ...]) -> Floats:
    """Takes memory only where it is written, unlike the huge pages that numpy asks for."""
    memory = mmap.mmap(-1, int(np.prod(shape)) * 4, access=mmap.ACCESS_COPY)
    return np.frombuffer(memory, np.float32).reshape(shape)


class TorchDecoder:
    """Any causal model that transformers knows, on any device."""

    def __init__(self, folder: Path, device: str) -> None:
        from transformers import AutoModelForCausalLM
        from transformers.utils import logging

        logging.disable_progress_bar()
        self.tokens: list[int] = []
        self._cache: Any = None
        self._model = AutoModelForCausalLM.from_pretrained(
            folder,
            dtype="float32" if device == "cpu" else "auto",
            local_files_only=True,
            trust_remote_code=False,
            use_safetensors=True,
        ).to(device)
        # transformers renamed this argument, and the output of the same name, during version 5.
        arguments = inspect.signature(self._model.forward).parameters
        self._cache_name = "cache" if "cache" in arguments else "past_key_values"

    def rewind(self, length: int) -> None:
        from transformers.cache_utils import DynamicLayer

        if length >= len(self.tokens):
            return
        # Sliding and recurrent layers have dropped what they would need to go back.
        layers = getattr(self._cache, "layers", [None])
        if length and all(type(layer) is DynamicLayer for layer in layers):
            self._cache.crop(length - len(self.tokens))
            del self.tokens[length:]
        else:
            self._cache, self.tokens = None, []

    def read(self, tokens: Sequence[int]) -> Floats:
        import torch

        # A step that fails leaves the cache half written, so it counts only once it succeeds.
        cache, self._cache = self._cache, None
        known, self.tokens = self.tokens, []
        with torch.inference_mode():
            ids = torch.tensor([list(tokens)], device=self._model.device)
            output = self._model(input_ids=ids, use_cache=True, **{self._cache_name: cache})
        self._cache, self.tokens = output[self._cache_name], [*known, *tokens]
        return np.asarray(output.logits[0, -1].float().cpu().numpy(), np.float32)

"""Writes a Llama-family checkpoint as a quantised ONNX graph, one tensor at a time.

The graph takes token embeddings and gives the logits at the `wanted` positions alone. Each layer's
past and present keys are meant to be bound to one buffer, and so are its values.
"""

from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from rag.models.llm.checkpoint import Checkpoint
from rag.models.llm.llama import EMBEDDINGS, Llama
from rag.models.llm.quantise import BLOCK, Quantised, quantise
from rag.models.runtime import cpu_threads

_CONTRIB = "com.microsoft"
_ALIGNMENT = 65_536  # Lets every platform map a tensor straight from the file.
_WEIGHTS_A_TASK = 262_144  # Small enough to stay in the processor's cache.
_INT8_ARITHMETIC = 4


def write_graph(
    checkpoint: Checkpoint, llama: Llama, path: Path, *, bits: int, advance: Callable[[int], None]
) -> None:
    """Write `path` and its weights beside it. `advance` hears how many layers are done."""
    with path.with_suffix(".data").open("wb") as data, ThreadPoolExecutor(cpu_threads()) as pool:
        graph = _Graph(checkpoint, llama, data, pool)
        state = "embeddings"
        for layer in range(llama.layers):
            advance(layer)
            state = graph.add("Add", state, graph.attention(state, layer, bits))
            if layer == llama.layers - 1:
                state = graph.add("Gather", state, "wanted", axis=1)
            state = graph.add("Add", state, graph.feed_forward(state, layer, bits))
        head = "lm_head.weight" if "lm_head.weight" in checkpoint else EMBEDDINGS
        # Errors in the output layer go straight into the choice of word.
        logits = graph.linear(graph.norm(state, "model.norm"), head.removesuffix(".weight"), 8)
        graph.nodes.append(helper.make_node("Identity", [logits], ["logits"]))
    path.write_bytes(graph.serialise())
    advance(llama.layers)


class _Graph:
    def __init__(
        self, checkpoint: Checkpoint, llama: Llama, data: BinaryIO, pool: Executor
    ) -> None:
        self.nodes: list[NodeProto] = []
        self._tensors: list[TensorProto] = []
        self._checkpoint = checkpoint
        self._llama = llama
        self._data = data
        self._pool = pool

    def add(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"{operator}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def integers(self, *values: int) -> str:
        return self._constant(np.array(values, np.int64))

    def norm(self, state: str, name: str) -> str:
        gain = self._constant(self._checkpoint.rows(f"{name}.weight"))
        return self.add("RMSNormalization", state, gain, axis=-1, epsilon=self._llama.epsilon)

    def linear(self, state: str, name: str, bits: int) -> str:
        rows, columns = self._checkpoint.shape(f"{name}.weight")
        step = max(1, _WEIGHTS_A_TASK // columns)

        def part(start: int) -> Quantised:
            return quantise(self._checkpoint.rows(f"{name}.weight", start, start + step), bits)

        parts = list(self._pool.map(part, range(0, rows, step)))
        output = self.add(
            "MatMulNBits",
            state,
            self._external([part.codes for part in parts]),
            self._external([part.scales for part in parts]),
            self._external([part.zero_points for part in parts]),
            domain=_CONTRIB,
            K=columns,
            N=rows,
            bits=bits,
            block_size=BLOCK,
            accuracy_level=_INT8_ARITHMETIC,
        )
        if f"{name}.bias" not in self._checkpoint:
            return output
        return self.add("Add", output, self._constant(self._checkpoint.rows(f"{name}.bias")))

    def attention(self, state: str, layer: int, bits: int) -> str:
        name = f"model.layers.{layer}.self_attn"
        normed = self.norm(state, f"model.layers.{layer}.input_layernorm")
        query, key, value = (
            self._norm_heads(self.linear(normed, f"{name}.{x}_proj", bits), f"{name}.{x}_norm")
            for x in "qkv"
        )
        past = [f"past_key_{layer}", f"past_value_{layer}"]
        self.nodes.append(
            helper.make_node(
                "GroupQueryAttention",
                [query, key, value, *past, "last_position", "length", "cos", "sin"],
                [name, f"present_key_{layer}", f"present_value_{layer}"],
                domain=_CONTRIB,
                num_heads=self._llama.heads,
                kv_num_heads=self._llama.kv_heads,
                do_rotary=1,
            )
        )
        return self.linear(name, f"{name}.o_proj", bits)

    def feed_forward(self, state: str, layer: int, bits: int) -> str:
        name = f"model.layers.{layer}.mlp"
        normed = self.norm(state, f"model.layers.{layer}.post_attention_layernorm")
        gate = self.linear(normed, f"{name}.gate_proj", bits)
        gate = self.add("Mul", gate, self.add("Sigmoid", gate))
        gated = self.add("Mul", gate, self.linear(normed, f"{name}.up_proj", bits))
        return self.linear(gated, f"{name}.down_proj", bits)

    def serialise(self) -> bytes:
        llama, value = self._llama, helper.make_tensor_value_info
        cache: list[int | str] = [1, llama.kv_heads, "context", llama.head_size]
        caches = [f"{kind}_{n}" for n in range(llama.layers) for kind in ("key", "value")]
        inputs = [
            value("embeddings", TensorProto.FLOAT, [1, "tokens", llama.hidden]),
            value("wanted", TensorProto.INT64, ["positions"]),
            value("last_position", TensorProto.INT32, [1]),
            value("length", TensorProto.INT32, [1]),
            value("cos", TensorProto.FLOAT, ["context", llama.head_size // 2]),
            value("sin", TensorProto.FLOAT, ["context", llama.head_size // 2]),
            *(value(f"past_{name}", TensorProto.FLOAT, cache) for name in caches),
        ]
        outputs = [
            value("logits", TensorProto.FLOAT, [1, "positions", "vocabulary"]),
            *(value(f"present_{name}", TensorProto.FLOAT, cache) for name in caches),
        ]
        model = helper.make_model(
            helper.make_graph(self.nodes, "decoder", inputs, outputs, self._tensors),
            opset_imports=[helper.make_opsetid("", 23), helper.make_opsetid(_CONTRIB, 1)],
            ir_version=11,
        )
        return bytes(model.SerializeToString())

    def _norm_heads(self, state: str, name: str) -> str:
        """Qwen3 normalises each head of the queries and keys."""
        if f"{name}.weight" not in self._checkpoint:
            return state
        heads = self.add("Reshape", state, self.integers(0, 0, -1, self._llama.head_size))
        return self.add("Reshape", self.norm(heads, name), self.integers(0, 0, -1))

    def _constant(self, values: NDArray[Any]) -> str:
        self._tensors.append(numpy_helper.from_array(values, f"tensor_{len(self._tensors)}"))
        return str(self._tensors[-1].name)

    def _external(self, parts: list[NDArray[Any]]) -> str:
        self._data.write(bytes(-self._data.tell() % _ALIGNMENT))
        offset = self._data.tell()
        length = sum(self._data.write(part.tobytes()) for part in parts)
        tensor = TensorProto(
            name=f"tensor_{len(self._tensors)}",
            data_type=helper.np_dtype_to_tensor_dtype(parts[0].dtype),
            dims=[sum(map(len, parts)), *parts[0].shape[1:]],
            data_location=TensorProto.EXTERNAL,
        )
        place = {"location": Path(self._data.name).name, "offset": offset, "length": length}
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        self._tensors.append(tensor)
        return str(tensor.name)

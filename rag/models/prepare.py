"""Converts an encoder to 8-bit ONNX, once, and checks it against the original.

Run as a child process, so that the process that answers questions never holds PyTorch.
"""

import json
import logging
import sys
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import numpy as np

from rag.models.original import Kind, Original, load_original
from rag.models.runtime import cpu_threads, onnx_session, run_onnx
from rag.privacy import disable_telemetry

_PROBES = [
    ("Which data was used?", "The model was trained on 12,000 annotated chest radiographs."),
    (
        "The new optimiser is slower than Adam.",
        "We describe an optimiser that keeps a low-rank sketch of the curvature. On four language "
        "modelling tasks it reaches the same loss as Adam in 40% fewer steps, and it needs no "
        "warm-up. Its memory use is a third higher, which we reduce by sharing the sketch.",
    ),
    ("How do plants sense drought?", "Roots release a peptide that closes the stomata of leaves."),
]
# Sound 8-bit copies of the default models stay above 0.98; a broken one is far below.
_LEAST_AGREEMENT = 0.97


def prepare(kind: Kind, source: Path, target: Path) -> None:
    """Write model.onnx, tokenizer.json and facts.json: the fastest form that still agrees."""
    import torch

    original = load_original(kind, source)
    probes = original.tokenizer.encode_batch(_PROBES)
    inputs = [(torch.tensor([probe.ids]), torch.tensor([probe.type_ids])) for probe in probes]
    with torch.no_grad():
        expected = _flat([original.module(*pair)[0].numpy() for pair in inputs])
    with tempfile.TemporaryDirectory(dir=target) as scratch:
        exact, model = Path(scratch) / "exact.onnx", target / "model.onnx"
        _export(original, inputs[1], exact)
        forms: dict[str, Callable[[Path, Path], object]] = {
            "int8": _per_tensor,
            "blockwise int8": _blockwise,
            "float32": Path.replace,
        }
        for form, write in forms.items():
            write(exact, model)
            session = onnx_session(model, threads=cpu_threads())
            found = _flat([run_onnx(session, probe) for probe in probes])
            agreement = float(np.corrcoef(expected, found)[0, 1])
            if agreement >= _LEAST_AGREEMENT:
                facts = original.facts | {"form": form, "agreement": round(agreement, 4)}
                original.tokenizer.save(str(target / "tokenizer.json"))
                (target / "facts.json").write_text(json.dumps(facts), encoding="utf-8")
                return
    raise ValueError("its ONNX copy does not agree with the original")


def _flat(outputs: list[Any]) -> Any:
    return np.concatenate([np.ravel(output) for output in outputs])


def _export(original: Original, example: Any, path: Path) -> None:
    import torch

    names = ["input_ids", "token_type_ids"]
    torch.onnx.export(
        original.module,
        example,
        str(path),
        input_names=names,
        output_names=["output"],
        dynamic_axes={name: {1: "tokens"} for name in names},
        opset_version=17,
        dynamo=False,
    )


def _per_tensor(source: Path, target: Path) -> None:
    from onnxruntime.quantization import quantize_dynamic

    # Full-range weights overflow AVX2's 16-bit sums.
    quantize_dynamic(
        source,
        target,
        op_types_to_quantize=["MatMul"],
        per_channel=True,
        reduce_range=True,
        extra_options={"MatMulConstBOnly": True},
    )


def _blockwise(source: Path, target: Path) -> None:
    """Slower, but a few huge activations no longer drown all the others."""
    import onnx
    from onnx import helper, numpy_helper

    block = 32
    model = onnx.load(source)
    weights = {tensor.name: tensor for tensor in model.graph.initializer}
    done: dict[str, tuple[int, int]] = {}
    for node in model.graph.node:
        name = node.input[1] if node.op_type == "MatMul" else ""
        if name not in weights or len(weights[name].dims) != 2 or weights[name].dims[0] % block:
            continue
        if name not in done:
            matrix = numpy_helper.to_array(weights[name])
            done[name] = matrix.shape
            blocks = matrix.T.reshape(matrix.shape[1], -1, block)
            scales = np.maximum(np.abs(blocks).max(axis=-1, keepdims=True), 1e-12) / 127
            levels = (np.rint(blocks / scales) + 128).astype(np.uint8)
            weights[name].CopyFrom(numpy_helper.from_array(levels, name))
            model.graph.initializer.append(numpy_helper.from_array(scales[..., 0], f"{name}_s"))
        rows, columns = done[name]
        shape = {"K": rows, "N": columns, "bits": 8, "block_size": block, "accuracy_level": 4}
        node.op_type, node.domain = "MatMulNBits", "com.microsoft"
        node.input.append(f"{name}_s")
        node.attribute.extend(helper.make_attribute(key, value) for key, value in shape.items())
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    onnx.save(model, target)


if __name__ == "__main__":
    disable_telemetry()
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    prepare(cast(Kind, sys.argv[1]), Path(sys.argv[2]), Path(sys.argv[3]))

"""Ways to give an ONNX encoder 8-bit matrix products."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from rag.models.runtime import cpu_threads, onnx_feed, onnx_session

_BLOCK = 128


def plain_int8(source: Path, target: Path) -> None:
    """The fastest. One scale serves a whole activation, which some models do not survive."""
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


def levelled_int8(source: Path, target: Path, probes: Sequence[Any]) -> None:
    """For models such as RoBERTa, where a few huge channels and tokens drown all the others.

    Each channel's usual size moves into the weights (as in SmoothQuant), and each token is
    scaled to a peak of one before the product and back after it.
    """
    import onnx
    from onnx import helper, numpy_helper

    model = onnx.load(source)
    graph = model.graph
    weights = {tensor.name: tensor for tensor in graph.initializer if len(tensor.dims) == 2}
    products = [n for n in graph.node if n.op_type == "MatMul" and n.input[1] in weights]
    sizes = _channel_sizes(model, sorted({node.input[0] for node in products}), probes, target)
    graph.initializer.append(numpy_helper.from_array(np.array(1e-9, np.float32), "least_peak"))
    nodes, levelled = [], set()
    for node in graph.node:
        if node.op_type != "MatMul" or node.input[1] not in weights:
            nodes.append(node)
            continue
        x, y, weight = node.input[0], node.output[0], node.input[1]
        if x not in levelled:
            levelled.add(x)
            graph.initializer.append(numpy_helper.from_array(1 / sizes[x], f"{x}/level"))
            nodes += [
                helper.make_node("Mul", [x, f"{x}/level"], [f"{x}/even"]),
                helper.make_node("Abs", [f"{x}/even"], [f"{x}/size"]),
                helper.make_node("ReduceMax", [f"{x}/size"], [f"{x}/max"], axes=[-1]),
                helper.make_node("Max", [f"{x}/max", "least_peak"], [f"{x}/peak"]),
                helper.make_node("Div", [f"{x}/even", f"{x}/peak"], [f"{x}/unit"]),
            ]
        scaled = numpy_helper.to_array(weights[weight]) * sizes[x][:, None]
        graph.initializer.append(numpy_helper.from_array(scaled, f"{y}/weight"))
        nodes += [
            helper.make_node("MatMul", [f"{x}/unit", f"{y}/weight"], [f"{y}/raw"], f"{y}/product"),
            helper.make_node("Mul", [f"{y}/raw", f"{x}/peak"], [y]),
        ]
    del graph.node[:]
    graph.node.extend(nodes)
    used = {name for node in graph.node for name in node.input}
    for index in reversed(range(len(graph.initializer))):
        if graph.initializer[index].name not in used:
            del graph.initializer[index]
    onnx.save(model, target)
    del model, graph, weights, products, nodes
    plain_int8(target, target)


def _channel_sizes(
    model: Any, names: list[str], probes: Sequence[Any], scratch: Path
) -> dict[str, Any]:
    """For each named activation, a factor a channel: the root of its typical size."""
    import onnx

    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    onnx.save(model, scratch)
    del model.graph.output[1:]
    session = onnx_session(scratch, threads=cpu_threads())
    runs = [session.run(names, onnx_feed(session, probe)) for probe in probes]
    sizes = {}
    for name, values in zip(names, zip(*runs, strict=True), strict=True):
        rows = np.concatenate([value.reshape(-1, value.shape[-1]) for value in values])
        typical = np.sqrt(np.square(rows).mean(axis=0))
        # The probes are few, so a channel that is quiet on them is not amplified.
        floor = max(float(np.median(typical)), 1e-9)
        sizes[name] = np.sqrt(np.maximum(typical / floor, 1)).astype(np.float32)
    return sizes


def mixed_int8(source: Path, target: Path) -> None:
    """For DeBERTa, whose huge values arise in the wide layer of each feed-forward block."""
    blockwise_int8(source, target, only_wide=True)
    plain_int8(target, target)


def blockwise_int8(source: Path, target: Path, *, only_wide: bool = False) -> None:
    """Nearly exact, but slow: weights and activations have a scale for each block of channels."""
    import onnx
    from onnx import helper, numpy_helper

    model = onnx.load(source)
    graph = model.graph
    weights = {tensor.name: tensor for tensor in graph.initializer if len(tensor.dims) == 2}
    for node in graph.node:
        if node.op_type != "MatMul" or (weight := weights.get(node.input[1])) is None:
            continue
        depth, width = weight.dims
        if depth % _BLOCK or (only_wide and depth <= width):
            continue
        blocks = numpy_helper.to_array(weight).T.reshape(width, -1, _BLOCK)
        scales = np.maximum(np.abs(blocks).max(axis=-1), np.float32(1e-9)) / 127
        codes = (np.rint(blocks / scales[..., None]) + 128).astype(np.uint8)
        weight.CopyFrom(numpy_helper.from_array(codes, weight.name))
        graph.initializer.append(numpy_helper.from_array(scales, f"{weight.name}/scales"))
        shape = {"K": depth, "N": width, "bits": 8, "block_size": _BLOCK, "accuracy_level": 4}
        inputs = [*node.input, f"{weight.name}/scales"]
        node.CopyFrom(
            helper.make_node("MatMulNBits", inputs, node.output, domain="com.microsoft", **shape)
        )
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    onnx.save(model, target)

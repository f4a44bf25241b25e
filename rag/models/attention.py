"""Rewrites BERT-like attention for export, as ONNX Runtime's one fused operator."""

import functools
from typing import Any

_PLAIN_ATTENTION = ("BertSelfAttention", "RobertaSelfAttention", "XLMRobertaSelfAttention")


def fuse_attention(module: Any) -> None:
    """Change the model in place. The mask is dropped, so it then takes only unpadded texts."""
    import torch

    class Attend(torch.autograd.Function):  # type: ignore[misc]
        @staticmethod
        def forward(_context: Any, query: Any, key: Any, value: Any, heads: int) -> Any:
            split = [
                part.unflatten(-1, (heads, -1)).transpose(1, 2) for part in (query, key, value)
            ]
            mixed = torch.nn.functional.scaled_dot_product_attention(*split)
            return mixed.transpose(1, 2).flatten(2)

        @staticmethod
        def symbolic(graph: Any, query: Any, key: Any, value: Any, heads: int) -> Any:
            node = graph.op(
                "com.microsoft::MultiHeadAttention", query, key, value, num_heads_i=heads
            )
            return node.setType(query.type())

    def forward(layer: Any, hidden: Any, *_unused: Any, **_options: Any) -> tuple[Any, None]:
        projected = (layer.query(hidden), layer.key(hidden), layer.value(hidden))
        return Attend.apply(*projected, layer.num_attention_heads), None

    for part in module.modules():
        if type(part).__name__ in _PLAIN_ATTENTION:
            part.forward = functools.partial(forward, part)

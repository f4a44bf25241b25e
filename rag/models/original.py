"""Encoders as their makers published them, in PyTorch, behind one calling convention."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

Kind = Literal["embedding", "tokens", "classifier", "span"]
"""What comes out for one text: a unit vector; a vector a token; a logit a label; or start and
end logits a token."""


@dataclass(frozen=True)
class Original:
    module: Any
    """Maps (input_ids, token_type_ids, attention_mask=None) to one tensor."""
    tokenizer: Any
    facts: dict[str, Any]
    """`window`, `labels` and `prompts`: what callers need to know without PyTorch."""


def load_original(kind: Kind, folder: Path) -> Original:
    import torch
    import transformers
    from sentence_transformers import CrossEncoder, SentenceTransformer

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    options = {"dtype": torch.float32, "attn_implementation": "eager"}
    local = {"device": "cpu", "local_files_only": True, "model_kwargs": options}
    prompts = {}
    if kind in ("embedding", "tokens"):
        model = SentenceTransformer(str(folder), **local)
        tokenizer, config, prompts = model.tokenizer, model[0].auto_model.config, model.prompts
        window = model.max_seq_length
    else:
        if kind == "classifier":
            model = CrossEncoder(str(folder), **local).model
        else:
            model = transformers.AutoModelForQuestionAnswering.from_pretrained(folder, **options)
        tokenizer, config = transformers.AutoTokenizer.from_pretrained(folder), model.config
        window = min(tokenizer.model_max_length, 512)
    has_segments = getattr(config, "type_vocab_size", 0) > 1

    class Uniform(torch.nn.Module):  # type: ignore[misc]
        def __init__(self) -> None:
            super().__init__()
            self.model = model

        def forward(self, input_ids: Any, token_type_ids: Any, attention_mask: Any = None) -> Any:
            mask = torch.ones_like(input_ids) if attention_mask is None else attention_mask
            inputs = {"input_ids": input_ids, "attention_mask": mask}
            if has_segments:
                inputs["token_type_ids"] = token_type_ids
            if kind == "embedding":
                vectors = self.model(inputs)["sentence_embedding"]
                return torch.nn.functional.normalize(vectors, dim=-1)
            if kind == "tokens":
                return self.model(inputs)["token_embeddings"]
            output = self.model(**inputs)
            if kind == "span":
                return torch.stack([output.start_logits, output.end_logits], dim=-1)
            return output.logits

    labels = [config.id2label[index].lower() for index in sorted(config.id2label or {})]
    backend = tokenizer.backend_tokenizer
    backend.no_padding()
    backend.no_truncation()
    facts = {"window": window, "labels": labels, "prompts": dict(prompts)}
    return Original(Uniform().eval(), backend, facts)

"""Turns chat messages into a model's tokens, without importing transformers."""

import json
import re
from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, NoReturn

from jinja2 import TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment
from tokenizers import Tokenizer
from tokenizers.decoders import DecodeStream

from rag.models.llm.base import LlmError, Message
from rag.models.llm.checkpoint import read_json

_SEAM = "\0"


class ChatTokenizer:
    def __init__(self, folder: Path) -> None:
        settings = read_json(folder / "tokenizer_config.json")
        source = _template_source(folder, settings)
        if not source or not (folder / "tokenizer.json").exists():
            raise LlmError(
                "The model has no chat template or no tokenizer.json. Choose an instruct model."
            )
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        marks = {name: _content(settings.get(name)) for name in ("bos_token", "eos_token")}
        self._template = _environment().from_string(source, globals=marks)
        added = [token.content for token in self._tokenizer.get_added_tokens_decoder().values()]
        controls = "|".join(re.escape(text) for text in added if len(text.strip()) > 1)
        self._control_start = re.compile(f"(?={controls or '(?!)'}).", re.DOTALL)
        self.stop_tokens = _stop_tokens(folder) | {self._tokenizer.token_to_id(marks["eos_token"])}

    def encode(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def encode_chat(self, messages: Sequence[Message]) -> list[int]:
        """The prompt up to the start of the reply. Only the template can write a control token."""
        turns = [{"role": role, "content": self._with_seams(text)} for role, text in messages]
        try:
            prompt = self._render(turns)
        except TemplateError:
            if len(turns) < 2 or turns[0]["role"] != "system":
                raise
            # Some models have no system role.
            turns[1]["content"] = f"{turns[0]['content']}\n\n{turns[1]['content']}"
            prompt = self._render(turns[1:])
        return [token for piece in prompt.split(_SEAM) for token in self.encode(piece)]

    def text_stream(self) -> Callable[[int], str]:
        """Gives each token's text, holding back a character until all its bytes have come."""
        stream = DecodeStream(skip_special_tokens=True)
        return lambda token: stream.step(self._tokenizer, token) or ""

    def _with_seams(self, text: str) -> str:
        """Marks a cut inside each control token, so that its halves are read as plain text."""
        text = text.replace(_SEAM, "").encode(errors="replace").decode()
        return self._control_start.sub(lambda first: first[0] + _SEAM, text)

    def _render(self, turns: list[dict[str, str]]) -> str:
        return self._template.render(
            messages=turns, add_generation_prompt=True, enable_thinking=False
        )


def _template_source(folder: Path, settings: dict[str, Any]) -> str | None:
    if (folder / "chat_template.jinja").exists():
        return (folder / "chat_template.jinja").read_text(encoding="utf-8")
    source = settings.get("chat_template")
    if isinstance(source, list):
        return next((entry["template"] for entry in source if entry["name"] == "default"), None)
    return source


def _environment() -> ImmutableSandboxedEnvironment:
    """What chat templates expect of Jinja."""

    def refuse(message: str) -> NoReturn:
        raise TemplateError(message)

    environment = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
    )
    environment.filters["tojson"] = lambda value, **options: json.dumps(value, **options)
    environment.globals["raise_exception"] = refuse
    environment.globals["strftime_now"] = lambda pattern: datetime.now().strftime(pattern)
    return environment


def _content(token: str | dict[str, str] | None) -> str:
    return token["content"] if isinstance(token, dict) else token or ""


def _stop_tokens(folder: Path) -> set[int]:
    stops: set[int] = set()
    for file in ("config.json", "generation_config.json"):
        stated = read_json(folder / file).get("eos_token_id")
        stops.update([stated] if isinstance(stated, int) else stated or [])
    return stops

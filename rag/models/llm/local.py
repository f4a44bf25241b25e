"""An open model that runs in this process."""

import threading
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from rag.errors import CitewellError
from rag.models.hub import cached_folder, model_folder
from rag.models.llm.base import CAPABLE_PARAMETERS, LlmError, Message, Reply, untraced_chunks
from rag.models.runtime import pick_device
from rag.progress import Progress, silent

if TYPE_CHECKING:
    from rag.models.llm.chat_model import LocalChatModel

_SMALL_CONTEXT = 2048
_CAPABLE_CONTEXT = 8192
_RETRY_SECONDS = 60  # A batch of questions must not wait for the same failed download each time.


class LocalModel:
    leaves_machine = False

    def __init__(
        self,
        model: str,
        *,
        cache: Path,
        device: str = "auto",
        context: int | None = None,
        prefix: Sequence[Message] = (),
    ) -> None:
        """`prefix` is how most prompts will start. It is read once, ahead of them."""
        self.name = f"local:{model}"
        self.capable = False
        self.context = context or _SMALL_CONTEXT
        self.status = f"{model} is not loaded yet."
        self._model = model
        self._cache = cache
        self._device = device
        self._wanted_context = context
        self._prefix = prefix
        self._chat: LocalChatModel | None = None
        self._preparing = threading.Lock()
        self._retry_at = 0.0

    @property
    def ready(self) -> bool:
        return self._chat is not None

    def prepare(self, progress: Progress = silent) -> None:
        self.chat_model(progress)

    def chat_model(self, progress: Progress = silent) -> "LocalChatModel":
        """The model as LangChain knows it, prepared if need be."""

        def report(stage: str, done: int, total: int | None) -> None:
            self.status = f"{stage}: {done / total:.0%}" if total else f"{stage}…"
            progress(stage, done, total)

        with self._preparing:
            if self._chat is None:
                if time.monotonic() < self._retry_at:
                    raise LlmError(self.status)
                try:
                    self._chat = self._load(report)
                except Exception as error:  # Each runtime has error classes of its own.
                    self.status = self._explain(error)
                    self._retry_at = time.monotonic() + _RETRY_SECONDS
                    raise LlmError(self.status) from error
                self.status = f"{self._model} is ready, on this machine."
            return self._chat

    def count_tokens(self, messages: Sequence[Message]) -> int:
        return len(self.chat_model().tokenizer.encode_chat(messages))

    def stream(self, messages: Sequence[Message], *, max_tokens: int) -> Reply:
        cut = False
        chunks = untraced_chunks(self.chat_model(), messages, max_tokens=max_tokens)
        try:
            with closing(chunks):
                for chunk in chunks:
                    cut |= chunk.response_metadata.get("finish_reason") == "length"
                    yield chunk.text
        except Exception as error:
            raise LlmError(self._explain(error)) from error
        return cut

    def probe(self) -> str:
        from rag.models.llm.checkpoint import Checkpoint
        from rag.models.llm.llama import as_llama
        from rag.models.llm.loading import prepared_folder
        from rag.models.llm.tokenizer import ChatTokenizer

        if self.ready:
            return self.status
        try:
            folder = cached_folder(self._model)
            if folder is None:
                self._refuse_missing_folder()
                return f"{self._model} is not downloaded yet; the first question will fetch it."
            ChatTokenizer(folder)
            checkpoint = Checkpoint(folder)
            device = pick_device(self._device)
            if device != "cpu" or as_llama(checkpoint) is None:
                return f"{self._model} is downloaded, and runs through transformers on {device}."
        except Exception as error:
            raise LlmError(self._explain(error)) from error
        if prepared_folder(self._model, checkpoint, self._cache).exists():
            return f"{self._model} is downloaded and prepared."
        return f"{self._model} is downloaded; the first question will prepare it."

    def _load(self, progress: Progress) -> "LocalChatModel":
        from rag.models.llm.chat_model import LocalChatModel
        from rag.models.llm.checkpoint import Checkpoint
        from rag.models.llm.llama import as_llama
        from rag.models.llm.loading import load_decoder
        from rag.models.llm.tokenizer import ChatTokenizer

        self._refuse_missing_folder()
        device = pick_device(self._device)
        folder = model_folder(self._model, progress)
        tokenizer = ChatTokenizer(folder)
        checkpoint = Checkpoint(folder)
        llama = as_llama(checkpoint)
        # On a CPU, reading whole abstracts would take a large model minutes.
        self.capable = device != "cpu" and checkpoint.parameters >= CAPABLE_PARAMETERS
        limits = (
            self._wanted_context or (_CAPABLE_CONTEXT if self.capable else _SMALL_CONTEXT),
            checkpoint.config.get("max_position_embeddings"),
            llama.window if llama else None,
        )
        self.context = min(limit for limit in limits if limit)
        decoder = load_decoder(
            self._model,
            checkpoint,
            tokenizer,
            cache=self._cache,
            device=device,
            context=self.context,
            progress=progress,
        )
        chat = LocalChatModel(decoder=decoder, tokenizer=tokenizer, context=self.context)
        if self._prefix and not self.capable:
            list(untraced_chunks(chat, [*self._prefix, ("user", "")], max_tokens=1))
        return chat

    def _refuse_missing_folder(self) -> None:
        path = Path(self._model).expanduser()
        if (path.is_absolute() or self._model.startswith(".")) and not path.is_dir():
            raise LlmError(
                f"{self._model} is not a folder. Name one that holds a transformers model; "
                "serve a GGUF file with Ollama or llama.cpp."
            )

    def _explain(self, error: Exception) -> str:
        if isinstance(error, CitewellError):
            return str(error)
        cause = " ".join(str(error).split())[:160] or type(error).__name__
        return (
            f"Cannot run {self._model} ({cause}). Check its files, and free memory and disk "
            "space, or use --llm none."
        )

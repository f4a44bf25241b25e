"""What every language model offers to the rest of citewell."""

from collections.abc import Generator, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Any, Protocol, cast

from rag.errors import CitewellError
from rag.progress import Progress, silent

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel
    from langchain_core.messages import AIMessageChunk

Message = tuple[str, str]
"""A role (system, user or assistant) and its text."""

Reply = Generator[str, None, bool]
"""Pieces of text; an empty one means still working. Returns whether max_tokens cut it short."""

CAPABLE_PARAMETERS = 3e9
"""Smaller models mix up the papers of a long prompt, so they get one paper's quotes at a time."""


class LlmError(CitewellError):
    """The model gave no usable reply."""


class LanguageModel(Protocol):
    @property
    def name(self) -> str:
        """Provider and model, as `--llm` takes them."""

    @property
    def capable(self) -> bool:
        """Whether it can be trusted with whole abstracts of several papers."""

    @property
    def leaves_machine(self) -> bool: ...

    @property
    def ready(self) -> bool:
        """Whether `stream` starts without downloading or loading anything."""

    @property
    def status(self) -> str: ...

    @property
    def context(self) -> int:
        """Tokens that a prompt and its reply may take together."""

    def count_tokens(self, messages: Sequence[Message]) -> int:
        """The prompt's length, or a cautious estimate of it."""

    def prepare(self, progress: Progress = silent) -> None:
        """Download, convert and load whatever is missing."""

    def probe(self) -> str:
        """One line on whether the model can be used. Generates and downloads nothing."""

    def stream(self, messages: Sequence[Message], *, max_tokens: int) -> Reply:
        """The reply as it is written. Closing the generator stops the model."""


def untraced_chunks(
    chat: "BaseChatModel", messages: Sequence[Message], **options: Any
) -> Generator["AIMessageChunk", None, None]:
    """`chat.stream`, kept from LangSmith, which a variable in the user's shell would switch on."""
    from langsmith import tracing_context

    stream = chat.stream(list(messages), {"callbacks": []}, **options)
    with closing(cast(Generator["AIMessageChunk", None, None], stream)):
        while True:
            # Entered at each step, as a web server resumes a generator in any thread.
            with tracing_context(enabled=False):
                chunk = next(stream, None)
            if chunk is None:
                return
            yield chunk

"""Loads models behind a server that is already answering, and stops without waiting for them."""

import logging
import os
import sys
import threading

from rag.engine import Engine
from rag.errors import CitewellError

_log = logging.getLogger(__name__)


def load_in_background(engine: Engine) -> None:
    """Answers are quotes until the LLM is ready."""
    threading.Thread(target=_load, args=(engine,), name="load models", daemon=True).start()


def _load(engine: Engine) -> None:
    try:
        engine.warm_up()
        engine.index_in_background()
        if llm := engine.llm():
            engine.verifier.load()
            llm.prepare()
    except CitewellError as error:
        _log.warning("%s", error)


def exit_now() -> None:
    """End the process. A normal exit would abort it if a thread were inside a model's runtime."""
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(0)

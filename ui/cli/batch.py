"""Reads the file of questions that `--batch` names."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rag.errors import CitewellError
from rag.retrieval.understand import checked_question

_MAX_BYTES = 50_000_000
_SHAPE = 'Write one object a line: {"id": "1", "question": "...", "history": ["..."]}.'


@dataclass(frozen=True)
class BatchItem:
    id: Any
    question: str
    history: tuple[str, ...]


def read_batch(path: Path) -> list[BatchItem]:
    """The whole file is checked first, so that a bad line costs no finished work."""
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_BYTES + 1)
    except OSError as error:
        raise CitewellError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if len(data) > _MAX_BYTES:
        raise CitewellError(f"{path} is over {_MAX_BYTES // 10**6} MB. Split it.")
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        raise CitewellError(f"{path} is not UTF-8 or UTF-16. Save it as UTF-8.") from None
    lines = enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1)
    return [_item(line, number, path) for number, line in lines if line.strip()]


def _item(line: str, number: int, path: Path) -> BatchItem:
    where = f"{path}, line {number}"
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        raise CitewellError(f"{where} is not JSON. {_SHAPE}") from None
    if not isinstance(record, dict) or not isinstance(record.get("question"), str):
        raise CitewellError(f"{where} has no question. {_SHAPE}")
    history = record.get("history") or []
    if not isinstance(history, list) or not all(isinstance(turn, str) for turn in history):
        raise CitewellError(f"{where}: history is not a list of texts. {_SHAPE}")
    try:
        for text in (record["question"], *filter(str.strip, history)):
            checked_question(text)
    except CitewellError as error:
        raise CitewellError(f"{where}: {error}") from None
    return BatchItem(record.get("id", number), record["question"], tuple(history))

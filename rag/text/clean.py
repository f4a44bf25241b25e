"""One readable paragraph from text that carries LaTeX, Markdown, HTML or a PDF's hyphens."""

import re
import unicodedata
from collections.abc import Callable

from rag.text.hyphens import mend_hyphens
from rag.text.latex import strip_commands, typeset_punctuation
from rag.text.markup import strip_html, strip_markdown
from rag.text.maths import replace_maths

# Markup nests (bold in maths in a link). Each pass takes off a layer, until nothing changes.
_MOST_PASSES = 12
_INVISIBLE = re.compile(
    "\x1b\\[[0-9;]{0,20}[a-zA-Z]|"  # a terminal's colour code
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff"
    "\ud800-\udfff\ufffe\uffff]|\xad(?:[ \r]{0,2}\n)?"
)
_VARIANT = re.compile("[\ufb00-\ufb06\u2010\u2011]")
_WRAPPED_CJK = re.compile(r"(?<=[\u3000-\u9fff\uff00-\uffef])\r?\n(?=[\u3000-\u9fff\uff00-\uffef])")
_URL = re.compile(r"(?:https?://|www\.)(?:\\{1,2}[_%&#~]|[^\s<>{}\[\]()\\\"`*$\x00\x01])+")
_PLAIN_WORDS = re.compile("[A-Za-z]+(?: [A-Za-z]+)*")
_HELD = re.compile("\x00([0-9]+)\x01")


def clean_text(text: str) -> str:
    """Plain words with single spaces. Real maths stays as `$...$`; cleaning twice is harmless."""
    if len(text) < 100 and _PLAIN_WORDS.fullmatch(text):  # As most names and keywords are.
        return text
    for _ in range(_MOST_PASSES):
        cleaned = _one_pass(text)
        if cleaned == text:
            break
        text = cleaned
    return text


def _one_pass(text: str) -> str:
    held: list[str] = []

    def hold(piece: str) -> str:
        """Put a marker in place of text that no later rule may touch."""
        held.append(piece)
        return f"\x00{len(held) - 1}\x01"

    text = strip_html(_plain_characters(text)) if "<" in text or "&" in text else text
    text = replace_maths(_plain_characters(text), hold)
    if "://" in text or "www." in text:
        text = _URL.sub(lambda url: _hold_url(url[0], hold), text)
    text = typeset_punctuation(text)
    text = strip_commands(strip_markdown(text))
    text = mend_hyphens(text)
    if held:
        text = _HELD.sub(lambda marker: held[int(marker[1])], text)
    return text if _is_tidy(text) else " ".join(text.split())


def _is_tidy(text: str) -> bool:
    return text.isprintable() and "  " not in text and text == text.strip()


def _hold_url(url: str, hold: Callable[[str], str]) -> str:
    # A closing underscore or quote belongs to the markup around the address.
    address = url.rstrip("_.,;:'")
    return hold(address.replace("\\", "")) + url[len(address) :]


def _plain_characters(text: str) -> str:
    if not text.isprintable():
        text = _INVISIBLE.sub("", text)
    if text.isascii():
        return text
    text = _VARIANT.sub(lambda m: unicodedata.normalize("NFKC", m[0]).replace("\u2010", "-"), text)
    if "\n" in text:
        text = _WRAPPED_CJK.sub("", text)
    return unicodedata.normalize("NFC", text)

"""HTML and Markdown taken out of running text. `<think>`, `a < b` and `A*` are not markup."""

import html
import html.entities
import re

_BLOCK_TAGS = "p|br|div|h[1-6]|li|ul|ol|sec|title|abstract|abstracttext|list|list-item|para"
_INLINE_TAGS = (
    "i|b|u|a|em|strong|span|sub|sup|inf|italic|bold|underline|sc|scp|tt|code|font|small|mark"
    "|monospace|ext-link|uri|xref|inline-formula|formula|tex|tex-math|named-content|styled-content"
)
_TAG = re.compile(
    rf"<(/?)((?:jats:|ns\d:|ce:)?(?:({_BLOCK_TAGS})|{_INLINE_TAGS})|(?:jats|mml):[\w-]{{1,30}})"
    r"""(?:\s{1,9}[\w:-]{1,30}=(?:"[^"<>]{0,300}"|'[^'<>]{0,300}'|[\w.]{1,30})){0,9}\s?(/?)>""",
    re.IGNORECASE,
)
_HEADING = re.compile(r"<((?:jats:)?title|h[1-6])>([^<>]{1,60}?)[:. ]{0,3}</\1>", re.IGNORECASE)
_RAISED = re.compile(r"<((?:jats:)?sup)>([-−+\d.]{1,9})</\1>", re.IGNORECASE)
_SUPERSCRIPTS = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,30});")

_LINK = re.compile(r"\[([^\[\]]{1,300})\] ?\((\x00\d+\x01[./]?)\)")
_ANGLED_LINK = re.compile(r"<(\x00\d+\x01)>")
_STRONGEST = re.compile(r"\*\*\*(?![pP] ?[<=])([^\s*](?:[^*]{0,400}[^\s*])?)\*\*\*")
_STRONG = re.compile(
    # Not a power (x**2), and not the stars of significance (**p < 0.01).
    r"\*\*(?<![\\*]\*\*)(?!(?<=\w\*\*)[\d(]|[pP] ?[<=])"
    r"((?:\*(?=\w))?[^\s*](?:[^*]|\*(?!\*)){0,600}?\*?)\*\*(?!\*?[pP] ?[<=])"
)
_EMPHASIS = (
    re.compile(r"\*(?<![\w\\*)]\*)([^\s*,.;)](?:[^*]{0,400}[^\s*\\])?)\*(?![*\d])"),
    re.compile(r"\*(?<=[a-zA-Z]\*)([A-Z]{1,4})\*(?=[a-z]{2})"),
    re.compile(r"__(?<![\w\\]__)(?!(?:init|main|call)__)([^\s_][^_]{0,400})__(?!_)"),
    re.compile(r"_(?<![\w\\})\]]_)([^\s_{](?:[^_]{0,400}[^\s_\\])?)_(?![\w{])"),
)
_HEADING_MARK = re.compile(r"^#{2,6} ", re.MULTILINE)


def strip_html(text: str) -> str:
    text = _ENTITY.sub(_character, text)
    if "<" not in text:
        return text
    text = _RAISED.sub(_raised, _HEADING.sub(_heading, text))
    closed = {tag[2].lower() for tag in _TAG.finditer(text) if tag[1]} | {"br", "p"}

    def replace(tag: re.Match[str]) -> str:
        if tag[2].lower() not in closed and not tag[4] and ":" not in tag[2]:
            return tag[0]
        return " " if tag[3] else ""

    return _TAG.sub(replace, text)


def strip_markdown(text: str) -> str:
    """Addresses must already be held as markers, so that their underscores are safe."""
    if "\x00" in text:
        text = _ANGLED_LINK.sub(r"\1", _LINK.sub(r"\1 (\2)", text))
    if "*" in text or "_" in text:
        text = _STRONG.sub(r"\1", _STRONGEST.sub(r"\1", text))
        for pattern in _EMPHASIS:
            text = pattern.sub(r"\1", text)
    return _HEADING_MARK.sub("", text) if "## " in text else text


def _character(entity: re.Match[str]) -> str:
    name = entity[1]
    known = name[0] == "#" or f"{name};" in html.entities.html5
    return html.unescape(f"&{name};") if known else f"&{name};"


def _heading(match: re.Match[str]) -> str:
    return " " if match[2].strip().lower() == "abstract" else f" {match[2]}: "


def _raised(match: re.Match[str]) -> str:
    return f"^{match[2]}" if "." in match[2] else match[2].translate(_SUPERSCRIPTS)

"""Cuts a model's reply into plain sentences as it arrives, less what readers must not see."""

import re

from rag.text.sentences import sentence_spans

_THINK_TAG = re.compile(r"<(/?)(?:think|thinking|thought|reasoning)>", re.IGNORECASE)
_LONGEST_SENTENCE = 1500
_LONGEST_TAG = len("</reasoning>")
_YEAR = r"(?:19|20)\d\d[a-z]?"
_SURNAME = r"[A-ZÀ-Þ][^\W\d_A-Z]{1,20}(?:-[^\W\d_]{1,20})?"
_AUTHORS = rf"{_SURNAME}(?: et al\.?|,? (?:and|&) {_SURNAME}| ?等人?)"
_WORK = rf"(?:{_AUTHORS}[,，]?|{_SURNAME}[,，]) ?{_YEAR}(?:, pp?\. ?[\d–-]{{1,9}})?"
_SOURCE = r"(?i:papers?|sources?|refs?\.?|doc(?:ument)?s?|abstracts?)"
_NUMBERS = r"\d{1,4}(?: ?[,，、;–-] ?\d{1,4}){0,20}"
_MARK = re.compile(
    rf" ?(?:(?<!\[)[\[［〔](?:\^|{_SOURCE}:? ?)?{_NUMBERS}[\]］〕]|\[\[{_NUMBERS}\]\]"
    r"|\(#[\w-]{0,30}\)"
    rf"|[(（]{_SOURCE}:? ?{_NUMBERS}[)）]"
    r"|【[^】\n]{0,80}】"
    rf"|[(（\[](?:see |e\.g\., |cf\. )?{_WORK}(?:[;；] ?{_WORK}){{0,9}}[)）\]])"
)
_NAMED_AUTHORS = re.compile(rf"{_AUTHORS},? ?[(（]{_YEAR}[)）]|{_SURNAME} et al\.")
_BARE_YEAR = re.compile(rf" ?[(（]{_YEAR}[)）]")
_LINK = re.compile(
    r"://|\bwww\.|\]\(|\]\[|\]:|!\[|\b(?:mailto|javascript|data|file):\S|\w@[\w-]{1,60}\.[a-z]{2}"
    r"|</?[a-z][a-z0-9]{0,20}(?:/?>|[\s/][^<>]{0,80}=)|<!--|<\||\w\.[a-z]{2,12}/"
    r"|\w\.(?:com|org|net|io|ai|edu|gov|co|dev|app|info|xyz|me|ly|cn|ru)\b",
    re.IGNORECASE,
)
_LIST_MARK = re.compile(r"^(?:[-*•>]|\d{1,2}[.)])\s+|^(?:\*\*)?Answer:(?:\*\*)?\s*")
_LEAD_IN = re.compile(
    r"^(?:The text (?:states|says) that|(?:According to|Based on) the (?:provided )?text,) (\S+)"
)
_EMPHASIS = re.compile(r"\*\*|`|(?<![\w*])\*(?=\w)|(?<=[a-z]{2})\*(?![\w*])")
_INVISIBLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)
_ENDS = re.compile(r"""[.!?。！？।؟]["'”’)）」]*$""")
_OPEN_BRACKET = re.compile(r"[\[［【〔(（<][^\]］】〕)）>]{0,120}$")
_WHOLE_WORD = re.compile(r"[A-Z0-9]|[^\x00-\x7f]|\S+\s")


def has_link(text: str) -> bool:
    """True for an address, an image or markup, in any form that a page might follow."""
    return bool(_LINK.search(text))


class ReplyReader:
    def __init__(self, sources: str) -> None:
        """Brackets that `sources` holds too, such as the interval [0, 1], are not citations."""
        self.restarts = 0
        """How often all the text so far has turned out to be thinking."""
        self._sources = sources
        self._unread = ""
        self._pending = ""
        self._thinking = False

    @property
    def draft(self) -> str:
        """The unfinished sentence, less anything that may yet become a citation or a link."""
        text = _OPEN_BRACKET.sub("", self._pending)
        return "" if has_link(self._pending) else self._tidy(text.rstrip("!"))

    @property
    def rambling(self) -> bool:
        """True once the unfinished sentence is longer than any real one."""
        return len(self._pending) > _LONGEST_SENTENCE

    def feed(self, piece: str) -> list[str]:
        """The sentences that this piece completes."""
        self._take(_INVISIBLE.sub("", piece))
        self._pending = _MARK.sub(self._drop_mark, self._pending)
        # A sentence is over once the next has begun: "et al." and "1.8" look like ends until then.
        settled = _OPEN_BRACKET.sub("", self._pending)
        spans = sentence_spans(settled)
        if len(spans) < 2 or not _WHOLE_WORD.match(settled, spans[-1][0]):
            return []
        self._pending = self._pending[spans[-1][0] :]
        return self._sentences([settled[start:end] for start, end in spans[:-1]])

    def finish(self, *, cut: bool) -> list[str]:
        """The remaining sentences, without a last one that the model did not finish."""
        text, self._pending = self._pending, ""
        parts = [text[start:end] for start, end in sentence_spans(text)]
        # At a cut, "by 1." may be the start of "by 1.8x".
        if parts and (not _ENDS.search(self._tidy(parts[-1])) or (cut and text[-2:-1].isdigit())):
            parts.pop()
        return self._sentences(parts)

    def _take(self, piece: str) -> None:
        """Moves what is not thinking to the pending text."""
        self._unread += piece
        while tag := _THINK_TAG.search(self._unread):
            if not self._thinking:
                self._pending += self._unread[: tag.start()]
                if tag[1]:  # Some chat templates write the opening tag themselves.
                    self._pending = ""
                    self.restarts += 1
            self._thinking = not tag[1]
            self._unread = self._unread[tag.end() :]
        start = self._unread.rfind("<", -_LONGEST_TAG)
        if start < 0 or not re.fullmatch(r"</?[a-zA-Z]*", self._unread[start:]):
            start = len(self._unread)
        if not self._thinking:
            self._pending += self._unread[:start]
        self._unread = self._unread[start:]

    def _drop_mark(self, mark: re.Match[str]) -> str:
        interval = re.fullmatch(r" ?\[\d+, ?\d+\]", mark[0])
        return mark[0] if interval and mark[0].strip() in self._sources else ""

    def _sentences(self, parts: list[str]) -> list[str]:
        texts = (self._tidy(part) for part in parts if not part.startswith("#"))
        # Headings and lead-ins claim nothing.
        whole = (text for text in texts if _ENDS.search(text) or len(text.split()) > 4)
        return [text for text in whole if text[-1] not in ":：" and any(map(str.isalpha, text))]

    def _tidy(self, text: str) -> str:
        text = _EMPHASIS.sub("", _LIST_MARK.sub("", " ".join(text.split())))
        text = _LEAD_IN.sub(lambda m: m[1].capitalize() if m[1].islower() else m[1], text)
        text = _NAMED_AUTHORS.sub(lambda m: "the authors" if m.start() else "The authors", text)
        return _BARE_YEAR.sub(lambda m: m[0] if m[0].strip() in self._sources else "", text).strip()

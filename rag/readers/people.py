"""Authors' names, from the many ways that exports list them, as "Given Family"."""

import re

_SUFFIX = re.compile(r"(?:Jr|Sr|II|III|IV|2nd|3rd)\.?")
_ORGANISATION = re.compile(
    r"\b(?:and|of|for|the|Inc|Ltd|LLC|Group|Team|University|Institute|Consortium)\b|[&;]"
)
_INITIALS = re.compile(r"(?:[A-ZÀ-Þ]\.?[ -]?){1,4}")
_AND = re.compile(r",? (?:and|&) ")
_NOBODY = frozenset(("others", "et al", "et al.", "[no author name available]", "[anonymous]"))


def person(name: str) -> str:
    """One name, given names first. An organisation's name is left as it is."""
    name = re.sub(r" ?\(\d{5,}\)", "", name).strip(" ,")
    if name.lower() in _NOBODY:
        return ""
    parts = [part.strip() for part in name.split(",") if part.strip()]
    names = [part for part in parts if not _SUFFIX.fullmatch(part)]
    if len(names) != 2 or _ORGANISATION.search(name):
        return name
    return " ".join([names[1], names[0], *(part for part in parts if part not in names)])


def split_people(text: str) -> list[str]:
    """The names in one field, each as it was written."""
    if re.search(r"[;|；、]", text):
        return re.split(r"[;|；、]", text)
    return [name for group in _AND.split(text) for name in _split_at_commas(group)]


def _split_at_commas(text: str) -> list[str]:
    parts: list[str] = []
    for part in filter(None, (part.strip() for part in re.split("[,，]", text))):
        if parts and _SUFFIX.fullmatch(part):
            parts[-1] += f" {part}"
        else:
            parts.append(part)
    whole = [
        (" " in part or "." in part.rstrip(".") or part[0] >= "\u3000")
        and not _INITIALS.fullmatch(part)
        for part in parts
    ]
    if len(parts) % 2 or sum(whole) > len(parts) / 2:
        return parts
    return [f"{family}, {given}" for family, given in zip(parts[::2], parts[1::2], strict=True)]

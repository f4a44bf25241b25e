"""Questions to start with, made from the library that is loaded. No model is needed."""

import re
from collections import Counter

from rag.answering.roles import own_name
from rag.explore.labels import label_groups
from rag.library import Library
from rag.paper import Paper
from rag.text.names import looks_like_name, name_key

_READ_PAPERS = 200
_LEAST_PAPERS_ON_A_SUBJECT = 3
_GAIN = re.compile(r"\b(?:improv|outperform|reduc|achiev)\w+ [^.]{0,80}\d(?:%|×|x\b)")


def example_questions(library: Library) -> list[str]:
    papers = list(library.papers(limit=_READ_PAPERS))
    if not papers:
        return []
    named = _named(papers, library)
    questions = []
    if named:
        questions.append(f"How does {named[0][0]} work?")
    if name := next((name for name, paper in named[1:] if _GAIN.search(paper.abstract)), None):
        questions.append(f"What results does {name} achieve?")
    subjects = _subjects(papers)
    if subjects:
        questions.append(f"What are the main approaches to {subjects[0]}?")
        questions.append(f"How many papers are about {subjects[-1]}?")
    if len(papers) > 1:
        like = named[-1][0] if named else f'"{papers[0].title}"'
        questions.append(f"Which papers are similar to {like}?")
    if not named:
        questions.insert(0, f'Summarise "{papers[0].title}"')
    return questions


def _named(papers: list[Paper], library: Library) -> list[tuple[str, Paper]]:
    """A few papers that have a name all to themselves."""
    found = []
    for paper in papers:
        name = own_name(paper)
        if name and name.isalnum() and looks_like_name(name) and name in paper.abstract:
            if [id_ for id_, _ in library.named(name_key(name), limit=2)] == [paper.id]:
                found.append((name, paper))
            if len(found) == 12:
                break
    return found


def _subjects(papers: list[Paper]) -> list[str]:
    """Two phrases that several titles share, and not most of them."""
    titles = [paper.title.lower() for paper in papers if not paper.title_derived]
    listed = Counter(word.lower() for paper in papers for word in paper.keywords)
    candidates = [word for word, _ in listed.most_common(40) if " " in word]
    if not candidates:
        candidates = label_groups([papers], most=6)[0].lower().split(", ")
    most = max(len(papers) // 8, 10)
    shared = [
        phrase
        for phrase in candidates
        if _LEAST_PAPERS_ON_A_SUBJECT <= sum(phrase in title for title in titles) <= most
        and "language model" not in phrase
    ]
    return [_as_written(phrase, papers) for phrase in shared[:2]]


def _as_written(phrase: str, papers: list[Paper]) -> str:
    pattern = re.compile(rf"(?<=[a-z] ){re.escape(phrase)}", re.IGNORECASE)
    uses = Counter(use for paper in papers for use in pattern.findall(paper.abstract))
    return phrase if phrase in uses or not uses else uses.most_common(1)[0][0]

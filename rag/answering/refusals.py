"""What citewell says when the library or an abstract does not have the answer."""

from collections.abc import Sequence

from rag.answer import Answer
from rag.library import Library
from rag.paper import Paper
from rag.retrieval.naming import Mention
from rag.retrieval.spelling import near_names
from rag.retrieval.understand import Query


def no_match(query: Query, message: str = "Nothing in the library fits this question.") -> Answer:
    return Answer(question=query.question, status="no_match", message=message)


def unknown_name(mention: Mention, library: Library) -> str:
    near = near_names(mention.text, library)
    message = f"No paper in the library introduces or mentions {mention.text}."
    return f"{message} Near names: {', '.join(near)}." if near else message


def only_mentioned(mention: Mention) -> str:
    return f"No paper in the library introduces {mention.text}; it is only mentioned."


def not_stated(query: Query, papers: Sequence[Paper], absent: Sequence[str] = ()) -> Answer:
    titles = " and ".join(f"“{paper.title}” [{n}]" for n, paper in enumerate(papers, 1))
    if len(papers) > 1:
        message = f"The abstracts of {titles} do not say."
    else:
        kind = "summary" if papers[0].model_written else "abstract"
        lead = "The" if query.targets else "The closest paper may not be the one you mean. The"
        message = f"{lead} {kind} of {titles} does not say."
    if absent:
        message += f" There is no mention of {' or '.join(dict.fromkeys(absent))}."
    links = " ".join(paper.url for paper in papers if paper.url)
    message += f" The full text may: {links}" if links else " The full text may."
    return Answer(
        question=query.question, status="not_stated", papers=tuple(papers), message=message
    )

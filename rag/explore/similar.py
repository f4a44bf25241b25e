"""The papers nearest to a given one."""

from collections.abc import Sequence

import numpy as np

from rag.answering.turn import Outcome
from rag.conversation import Listing
from rag.explore.clusters import unit
from rag.explore.desk import Desk, Refusal, counted
from rag.explore.intents import Intent
from rag.explore.lines import name_of
from rag.explore.showing import show, turn_page
from rag.paper import Paper
from rag.retrieval.filtering import describe_filters
from rag.retrieval.search import index_notices
from rag.retrieval.terms import term_weights

_FIRST_PAGE = 8
_NEAREST = 32
_POOL = 80
_TELLING_WORDS = 25
# Enough for shared rare words to decide between papers that are about as near. Not fitted.
_WORDS_WEIGHT = 0.15


def similar(desk: Desk, intent: Intent) -> Outcome | None:
    ids = desk.pointed_at(intent.object or "it")
    if not (papers := desk.library.get_many(ids or ())):
        return None
    nearest = _nearest(papers[:20], desk, set(ids or ()))
    like = name_of(papers[0]) if len(papers) == 1 else f"those {counted(len(papers))}"
    if not nearest:
        raise Refusal(f"No other paper here is like {like}.")
    listing = turn_page(
        Listing(form="quotes", waiting=tuple(nearest), total=len(nearest)), _FIRST_PAGE
    )
    lead = f"The {counted(len(listing.shown))} nearest to {like}, the nearest first."
    notices = [*describe_filters(desk.filters, desk.library), *index_notices(desk.library)]
    return show(desk, listing, lead + " Say “more” for the next." * bool(listing.waiting), notices)


def _nearest(papers: Sequence[Paper], desk: Desk, own: set[str]) -> list[str]:
    library = desk.library
    text = " ".join(p.title + f" {p.abstract[:2000]}" * (len(papers) == 1) for p in papers)
    rarity = term_weights(text, library)
    words = sorted(rarity, key=lambda w: -rarity[w] * text.lower().count(w))[:_TELLING_WORDS]
    hits = library.keyword_search(words, _POOL + len(own), desk.filters)
    others = [(id_, score) for id_, score in hits if id_ not in own]
    scores = {id_: _WORDS_WEIGHT * score / others[0][1] for id_, score in others}
    if chunks := library.vectors(paper.id for paper in papers):
        middle = unit(np.mean([unit(rows.mean(axis=0)) for rows in chunks.values()], axis=0))
        near = library.dense_search(middle, _POOL + len(own), desk.filters)
        pool = library.vectors({*scores, *(id_ for id_, _ in near)} - own)
        cosines = {id_: float(unit(rows.mean(axis=0)) @ middle) for id_, rows in pool.items()}
        usual = float(np.median(list(cosines.values()))) if cosines else 0.0
        scores = {i: scores.get(i, 0.0) + cosines.get(i, usual) for i in (*scores, *cosines)}
    return sorted(scores, key=lambda id_: (-scores[id_], id_))[:_NEAREST]

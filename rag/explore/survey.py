"""The papers on a topic, grouped by theme, a page at a time."""

import math
import re
from collections.abc import Sequence

import numpy as np

from rag.answering.turn import Outcome
from rag.conversation import Listing, NamedSet
from rag.explore.clusters import WordSpace, cluster, unit
from rag.explore.counting import ESTIMATE_RULE, on_topic
from rag.explore.desk import Desk, counted
from rag.explore.intents import LIBRARY, THESE, Intent
from rag.explore.labels import label_groups
from rag.explore.showing import progress_of, show, turn_page
from rag.library import Library
from rag.retrieval.filtering import infer_filters
from rag.retrieval.wording import describes_paper, keywords

_MOST_THEMES = 5
_MOST_GROUPED = 300
_LONGEST_TOPIC = 8
_THEMES_NOTE = "Themes group similar abstracts, and are named from their words."
_WHERE = re.compile(rf" (?:(?:in|across|from) {LIBRARY}|here|in the literature|research)$", re.I)
_THE_LIST = re.compile(rf"(?:{THESE}(?: papers)?)?", re.IGNORECASE)
_ONE_PAPER = re.compile(
    r"\b(?:it|its|they|their|this|that|does|did|is|are|the (?:paper|method|authors?|model))\b|[?.] "
)


def survey(desk: Desk, intent: Intent) -> Outcome | None:
    topic = _WHERE.sub("", intent.object)
    if _THE_LIST.fullmatch(topic):
        return _of_the_list(desk, topic)
    if _ONE_PAPER.search(topic) or describes_paper(topic) or len(keywords(topic)) > _LONGEST_TOPIC:
        return None
    if desk.names_a_paper(topic):
        return None
    topic, filters = infer_filters(f"papers: {topic}", desk.filters, desk.library)
    topic = topic.removeprefix("papers:").strip(" \"“”'")
    if not keywords(topic):
        return None
    topic, ids, notices = on_topic(desk, topic, filters)
    listing = _by_themes(ids, topic, desk.library, total=len(ids), estimated=True)
    lead = f"Papers on {topic}{', by theme' * bool(listing.themes)}. {progress_of(listing)}"
    rule = ESTIMATE_RULE.replace("This is", "The total is")
    return show(desk, listing, lead, [*notices, rule, *[_THEMES_NOTE] * bool(listing.themes)])


def _of_the_list(desk: Desk, words: str) -> Outcome | None:
    """For "What are the main approaches?", after a list or within chosen papers."""
    old = desk.listing
    if (desk.exploring and len(old.shown) > 1) or (words and old.shown):
        ids = [*old.shown, *old.waiting]
    elif desk.filters and not desk.conversation.focus:
        ids = desk.library.ids(desk.filters)
        old = Listing(total=len(ids))
    else:
        return None if desk.conversation.focus else overview(desk)
    listing = _by_themes(ids, old.subject, desk.library, total=old.total, estimated=old.estimated)
    return show(desk, listing, progress_of(listing), [_THEMES_NOTE] * bool(listing.themes))


def overview(desk: Desk, intent: Intent | None = None) -> Outcome:
    """The topics of the whole library, as on its map."""
    from rag.explore.topics import topic_map

    allowed = set(desk.library.ids(desk.filters))
    sizes = {
        t.label: len(allowed.intersection(t.paper_ids)) for t in topic_map(desk.library).topics
    }
    ranked = sorted(sizes.items(), key=lambda item: -item[1])
    lines = [f"{label}: {counted(size)}." for label, size in ranked if size]
    return desk.say(
        [f"The topics of {counted(len(allowed))}, largest first.", *lines], [_THEMES_NOTE]
    )


def _by_themes(
    ids: Sequence[str], topic: str, library: Library, *, total: int, estimated: bool
) -> Listing:
    """Each page draws on every theme, on a large one more, and on its surest papers first."""
    themes = _themes(ids[:_MOST_GROUPED], topic, library)
    turn = {
        id_: at / math.sqrt(len(theme.paper_ids))
        for theme in themes
        for at, id_ in enumerate(theme.paper_ids)
    }
    waiting = tuple(sorted(ids, key=lambda id_: turn.get(id_, math.inf)))
    return turn_page(
        Listing(
            form="quotes",
            subject=topic,
            waiting=waiting,
            total=total,
            estimated=estimated,
            themes=themes,
        )
    )


def _themes(ids: Sequence[str], topic: str, library: Library) -> tuple[NamedSet, ...]:
    wanted = min(round(math.sqrt(len(ids) / 1.5)), _MOST_THEMES)
    if wanted < 2:
        return ()
    papers, chunks = library.get_many(ids), library.vectors(ids)
    if len(chunks) == len(papers):
        vectors = unit(np.array([chunks[paper.id].mean(axis=0) for paper in papers]))
    else:
        vectors = WordSpace(papers).vectors(papers)
    # What all of them share is the topic. Themes lie in what is left.
    vectors = unit(vectors - vectors.mean(axis=0))
    found = cluster(vectors, wanted)
    groups = []
    for number in range(found.max() + 1):
        rows = np.flatnonzero(found == number)
        typical = vectors[rows] @ unit(vectors[rows].mean(axis=0))
        groups.append([papers[at] for at in rows[np.argsort(0.4 * rows / len(papers) - typical)]])
    labels = label_groups(groups, given=topic)
    named = (NamedSet(n, tuple(p.id for p in g)) for n, g in zip(labels, groups, strict=True))
    return tuple(named) if len(groups) > 1 else ()

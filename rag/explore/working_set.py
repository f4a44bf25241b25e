"""Goes on with the working set, adds to it, saves it and loads it."""

import re
from dataclasses import replace

from rag.answering.turn import Outcome
from rag.conversation import Listing, NamedSet
from rag.explore.desk import NO_LIST, Desk, Refusal, counted
from rag.explore.intents import Intent
from rag.explore.lines import name_of
from rag.explore.showing import MOST_WORKED_ON, PAGE, progress_of, show, turn_page
from rag.text.names import looks_like_name, name_key

_MOST_SAVED = 50
_LONGEST_NAME = 60
_MOST_ON_A_PAGE = 100


def more(desk: Desk, intent: Intent) -> Outcome | None:
    listing = desk.listing
    if not desk.exploring:
        if desk.conversation.focus:
            return None
        raise Refusal(NO_LIST)
    if not listing.waiting or listing.form not in PAGE:
        if listing.total > len(listing.shown):
            return desk.say(["The list stops here. Narrow the question to reach the rest."])
        return desk.say([f"There are no more: the list has {counted(len(listing.shown))}."])
    size = re.search(r"\d{1,4}", intent.text)
    listing = turn_page(listing, min(int(size[0]), _MOST_ON_A_PAGE) if size else None)
    return show(desk, listing, progress_of(listing))


def show_again(desk: Desk, intent: Intent) -> Outcome | None:
    listing = desk.listing
    if not desk.conversation.listed or (intent.asked and desk.conversation.focus):
        return None
    form = listing.form if listing.form in PAGE else "titles"
    listing = replace(listing, form=form, page_start=0, themes=())
    return show(desk, listing, progress_of(listing))


def undo(desk: Desk, intent: Intent) -> Outcome:
    if not (earlier := desk.conversation.earlier):
        raise Refusal("There is no earlier list to go back to.")
    listing = replace(earlier, page_start=0, themes=() if earlier.page_start else earlier.themes)
    return show(desk, listing, f"Back to the earlier {counted(len(earlier.shown))}.")


def add(desk: Desk, intent: Intent) -> Outcome | None:
    listing = desk.listing
    ids = desk.pointed_at(intent.object)
    if ids is None:
        if desk.exploring and looks_like_name(intent.object) and " " not in intent.object:
            raise Refusal(f"No paper in the library introduces {intent.object}. Give a title.")
        return None
    new = desk.library.get_many(id_ for id_ in ids if id_ not in listing.shown)
    if not new:
        return show(desk, replace(listing, page_start=0), "That is in the list already.")
    shown = (*listing.shown, *(paper.id for paper in new))
    if listing.form not in PAGE and len(shown) > MOST_WORKED_ON:
        raise Refusal(f"A {listing.form} takes up to {MOST_WORKED_ON} papers. Drop one first.")
    waiting = tuple(id_ for id_ in listing.waiting if id_ not in shown)
    total = listing.total + len(new) - (len(listing.waiting) - len(waiting))
    listing = replace(listing, shown=shown, waiting=waiting, total=total, page_start=0, themes=())
    names = ", ".join(map(name_of, new)) if len(new) <= 3 else counted(len(new))
    return show(desk, listing, f"Added {names}. The list has {counted(len(shown))}.")


def save(desk: Desk, intent: Intent) -> Outcome:
    name, ids = intent.object.strip("\"“”'‘’ "), desk.listing.shown
    if not ids:
        raise Refusal(NO_LIST)
    if not name_key(name) or len(name) > _LONGEST_NAME:
        raise Refusal(f"Give a name of up to {_LONGEST_NAME} characters: “save these as NAME”.")
    others = tuple(s for s in desk.conversation.saved if name_key(s.name) != name_key(name))
    if len(others) >= _MOST_SAVED:
        raise Refusal(f"A conversation holds {_MOST_SAVED} saved lists. Use one of their names.")
    replaced = ", in place of the list of that name" * (len(others) < len(desk.conversation.saved))
    said = desk.say(
        [f"Saved {counted(len(ids))} as “{name}”{replaced}. “Load {name}” brings it back."]
    )
    saved = (*others, NamedSet(name, ids))
    return replace(said, conversation=replace(desk.conversation, saved=saved))


def load(desk: Desk, intent: Intent) -> Outcome | None:
    saved = desk.saved_set(intent.object)
    if saved is None:
        sure = re.match(r"(?:re)?load |restore ", intent.text, re.IGNORECASE) and not intent.asked
        if not sure or len(intent.object.split()) > 3 or "balanc" in intent.object:
            return None
        raise Refusal(f"No list is saved as “{intent.object}”. {_saved_names(desk)}")
    ids = tuple(paper.id for paper in desk.library.get_many(saved.paper_ids))
    gone = len(saved.paper_ids) - len(ids)
    notices = [f"No longer in the library: {counted(gone)}."] * (gone > 0)
    lead = f"“{saved.name}” has {counted(len(ids))}."
    return show(desk, Listing(shown=ids, total=len(ids)), lead, notices)


def saved_sets(desk: Desk, intent: Intent) -> Outcome:
    return desk.say([_saved_names(desk)])


def _saved_names(desk: Desk) -> str:
    names = [f"“{s.name}” ({counted(len(s.paper_ids))})" for s in desk.conversation.saved]
    return f"Saved: {', '.join(names)}." if names else "Nothing is saved in this conversation."

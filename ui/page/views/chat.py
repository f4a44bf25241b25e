"""The chat: questions, streamed answers, stored chats, and the papers that a chat is limited to."""

import functools
import threading
import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import gradio as gr
from pydantic import BaseModel

from rag.answer import Done, Event, Evidence
from rag.conversation import Conversation
from rag.errors import UsageError
from rag.library import Library
from rag.paper import Filters
from ui.page.chats import MAX_TURNS, Chat, Scope, Turn
from ui.page.markup import MATHS_DELIMITERS, counted, render
from ui.page.reply import Reply, Snapshot
from ui.page.views.sidebar import Sidebar, read_filters
from ui.page.wiring import Page, Tab, Updates, arguments, listen, panel, visitor

MAX_QUESTION_LENGTH = 4000
MAX_WRITERS = 8
"""Answers that may wait for an LLM at once. Further questions get quotes, and wait for nobody."""
# Under Gradio's 40 threads, so that some are always free for Stop and for citations.
_MAX_QUESTIONS = 24
_FRAME_SECONDS = 0.08
_BUSY = "The model is busy with other questions, so this answer is in quotes."


class _Named(BaseModel):
    chat: str | None = None


class _Chosen(BaseModel):
    turn: str | None = None
    papers: list[str] = []


class ChatView:
    def __init__(self, page: Page, sidebar: Sidebar, tabs: gr.Tabs) -> None:
        self._engine, self._chats = page.engine, page.chats
        self._sidebar, self._tabs = sidebar, tabs
        self._writers = threading.Semaphore(MAX_WRITERS)

        self._welcome = panel("welcome")
        self._messages = gr.Chatbot(
            elem_id="messages",
            label="Conversation",
            show_label=False,
            container=False,
            height=None,
            autoscroll=False,
            buttons=[],
            feedback_options=None,
            group_consecutive_messages=False,
            latex_delimiters=MATHS_DELIMITERS,
        )
        sidebar.activity.render()  # type: ignore[no-untyped-call]
        self._limits = panel("limits")
        with gr.Row(elem_id="composer"):
            self._question = gr.Textbox(
                label="Question",
                show_label=False,
                container=False,
                placeholder="Ask about the papers",
                max_lines=6,
                autofocus=True,
                elem_id="question",
            )
            self._stop = gr.Button("Stop", visible=False, elem_id="stop")
            ask = gr.Button("Ask", variant="primary", elem_id="ask")

        self.outputs = [
            self._welcome,
            self._messages,
            self._limits,
            self._stop,
            sidebar.chats,
            tabs,
        ]
        inputs = [page.tab, *sidebar.filters]
        listen(
            [self._question.submit, ask.click],
            self._ask,
            [self._question, sidebar.model, *inputs],
            [self._question, *self.outputs],
            trigger_mode="multiple",
            concurrency_limit=_MAX_QUESTIONS,
            concurrency_id="questions",
        )
        listen([self._stop.click], self._stop_reply, [page.tab], [])
        listen([page.blocks.load], self.show, inputs, self.outputs)
        listen([page.buttons.open_chat], self._open, inputs, self.outputs)
        listen([page.buttons.delete_chat], self._delete, inputs, self.outputs)
        listen([page.buttons.limit_chat], self._limit, inputs, self.outputs)
        listen(sidebar.filter_events, self._show_limits, inputs, [self._limits])
        self.inputs = inputs

    def show(self, request: gr.Request, tab: Tab, *chosen: Any) -> Updates:
        who = visitor(request)
        chat = self._current(who, tab)
        turns = self._chats.turns(who, chat.id)
        updates = self._frame(who, chat, read_filters(chosen))
        if tab.reply is None:
            updates[self._messages] = _transcript(turns)
            updates[self._welcome] = "" if turns else self._welcome_text()
            updates[self._stop] = gr.update(visible=False)
        return updates

    def set_scope(
        self, request: gr.Request, tab: Tab, scope: Scope | None, *chosen: Any
    ) -> Updates:
        who = visitor(request)
        chat = replace(self._current(who, tab), scope=scope)
        self._chats.save(who, chat)
        return self._frame(who, chat, read_filters(chosen))

    def _ask(
        self, request: gr.Request, question: str | None, spec: str, tab: Tab, *chosen: Any
    ) -> Iterator[Updates]:
        who, question, filters = visitor(request), _checked(question), read_filters(chosen)
        llm = self._sidebar.llm(spec)
        self._leave_reply(tab)
        chat = self._current(who, tab)
        turns = self._chats.turns(who, chat.id)
        if len(turns) >= MAX_TURNS:
            raise UsageError(f"A chat holds {MAX_TURNS} questions. Start a new chat.")
        chat = replace(chat, title=chat.title or question[:120])
        self._chats.save(who, chat)

        def keep(turn: Turn, conversation: Conversation) -> None:
            self._chats.save_turn(who, chat.id, turn)
            if (stored := self._chats.chat(who, chat.id)).id == chat.id:
                self._chats.save(who, replace(stored, conversation=conversation))

        limited = replace(filters, paper_ids=chat.scope.paper_ids) if chat.scope else filters
        reply = Reply(question, chat.conversation, llm=llm.name if llm else "none", keep=keep)
        tab.reply = reply
        reply.start(self._events(question, chat.conversation, limited, spec))
        first = {self._question: "", self._welcome: "", **self._frame(who, chat, filters)}
        yield from self._follow(tab, reply, _transcript(turns), first)

    def _follow(
        self, tab: Tab, reply: Reply, earlier: list[dict[str, str]], first: Updates
    ) -> Iterator[Updates]:
        now = None
        try:
            while now is None or now.stage != "finished":
                # Waking now and then lets Gradio close this when the browser has gone.
                now = reply.next_after(now, timeout=1)
                if tab.reply is not reply:
                    yield gr.skip()
                    return
                yield first | {
                    self._messages: [*earlier, *_exchange(now)],
                    self._stop: gr.update(visible=now.stage != "finished"),
                }
                first = {}
                time.sleep(_FRAME_SECONDS)
        finally:
            reply.stop()
            if tab.reply is reply:
                tab.reply = None

    def _events(
        self, question: str, conversation: Conversation, filters: Filters, spec: str
    ) -> Iterator[Event]:
        writing = spec != "none" and self._writers.acquire(blocking=False)
        try:
            for event in self._engine.stream(
                question,
                conversation=conversation,
                filters=filters,
                llm=spec if writing else "none",
                wait_for_llm=False,
            ):
                if spec != "none" and not writing and isinstance(event, Evidence | Done):
                    notices = (*event.answer.notices, _BUSY)
                    event = replace(event, answer=replace(event.answer, notices=notices))
                yield event
        finally:
            if writing:
                self._writers.release()

    def _stop_reply(self, tab: Tab) -> None:
        if reply := tab.reply:
            reply.stop()

    def _leave_reply(self, tab: Tab) -> None:
        reply, tab.reply = tab.reply, None
        if reply:
            reply.stop()

    def _open(self, request: gr.Request, event: gr.EventData, tab: Tab, *chosen: Any) -> Updates:
        who, named = visitor(request), arguments(_Named, event).chat
        self._leave_reply(tab)
        unused = (Chat(id=chat.id) for chat in self._chats.chats(who) if not chat.title)
        chat = self._chats.chat(who, named) if named else next(unused, Chat())
        self._chats.save(who, chat)
        tab.chat_id = chat.id
        return self.show(request, tab, *chosen) | {self._tabs: gr.Tabs(selected="chat")}

    def _delete(self, request: gr.Request, event: gr.EventData, tab: Tab, *chosen: Any) -> Updates:
        named = arguments(_Named, event).chat or ""
        if named == tab.chat_id:
            self._leave_reply(tab)
        self._chats.delete(visitor(request), named)
        return self.show(request, tab, *chosen)

    def _limit(self, request: gr.Request, event: gr.EventData, tab: Tab, *chosen: Any) -> Updates:
        """Limit the chat to an answer's papers or to chosen ones; with neither, lift the limit."""
        wanted = arguments(_Chosen, event)
        turn = self._chats.turn(visitor(request), wanted.turn) if wanted.turn else None
        ids = [paper.id for paper in turn.answer.papers] if turn and turn.answer else wanted.papers
        papers = self._engine.library.get_many(list(dict.fromkeys(ids)))
        if ids and not papers:
            raise UsageError("Those papers are no longer in the library. Choose others.")
        label = papers[0].title if len(papers) == 1 else f"{counted(len(papers))} that you chose"
        scope = Scope(label, tuple(paper.id for paper in papers)) if papers else None
        return self.set_scope(request, tab, scope, *chosen) | {self._tabs: gr.Tabs(selected="chat")}

    def _show_limits(self, request: gr.Request, tab: Tab, *chosen: Any) -> str:
        return self._limits_text(self._current(visitor(request), tab), read_filters(chosen))

    def _current(self, who: str, tab: Tab) -> Chat:
        chat = self._chats.chat(who, tab.chat_id)
        tab.chat_id = chat.id
        return chat

    def _frame(self, who: str, chat: Chat, filters: Filters) -> Updates:
        chats = [other for other in self._chats.chats(who) if other.title]
        return {
            self._sidebar.chats: render("shell", "chats", chats=chats, current=chat.id),
            self._limits: self._limits_text(chat, filters),
        }

    def _limits_text(self, chat: Chat, filters: Filters) -> str:
        matching = self._engine.library.count(filters) if filters else None
        return render("chat", "limits", scope=chat.scope, filters=filters, matching=matching)

    def _welcome_text(self) -> str:
        library = self._engine.library
        return render(
            "chat",
            "welcome",
            size=len(library),
            starter=self._engine.using_starter,
            can_add=not self._engine.settings.read_only,
            examples=_examples(library, library.generation),
        )


@functools.lru_cache(maxsize=2)
def _examples(library: Library, generation: int) -> list[str]:
    from rag.explore.examples import example_questions

    return example_questions(library)


def _checked(question: str | None) -> str:
    text = (question or "").encode(errors="replace").decode().strip()
    if not text:
        raise UsageError("The question is empty. Type one first.")
    if len(text) > MAX_QUESTION_LENGTH:
        raise UsageError(
            f"A question can have {MAX_QUESTION_LENGTH:,} characters. Shorten it, or use Check."
        )
    return text


def _transcript(turns: list[Turn]) -> list[dict[str, str]]:
    return [message for turn in turns for message in _exchange(Snapshot(turn))]


def _exchange(now: Snapshot) -> list[dict[str, str]]:
    return [
        {"role": "user", "content": render("chat", "question", turn=now.turn)},
        {"role": "assistant", "content": render("answer", "reply", now=now)},
    ]

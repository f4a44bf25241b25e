from dataclasses import replace

from rag.conversation import Conversation
from tests.ui.page.samples import comparison
from ui.page.chats import MAX_CHATS, Chat, ChatStore, Scope, Turn

CHAT = Chat(title="Mine", conversation=Conversation(focus=("a",)), scope=Scope("One", ("a",)))
TURN = Turn(question="Which?", answer=comparison())


def filled(path):
    store = ChatStore(path)
    store.save("me", CHAT)
    store.save_turn("me", CHAT.id, TURN)
    return store


def test_a_chat_is_read_back_after_a_restart(tmp_path):
    filled(tmp_path / "chats")
    store = ChatStore(tmp_path / "chats")
    assert store.chat("me", None) == CHAT
    assert store.turns("me", CHAT.id) == [TURN]


def test_knowing_its_id_gives_nobody_else_a_chat(tmp_path):
    store = filled(tmp_path / "chats")
    store.save("other", replace(CHAT, title="Taken"))
    store.save_turn("other", CHAT.id, Turn(question="Added"))
    store.delete("other", CHAT.id)
    assert store.chat("other", CHAT.id).id != CHAT.id
    assert (store.turns("other", CHAT.id), store.turn("other", TURN.id)) == ([], None)
    assert (store.chats("me"), store.turns("me", CHAT.id)) == ([CHAT], [TURN])


def test_a_deleted_chat_leaves_the_file_and_stays_deleted(tmp_path):
    store = filled(tmp_path / "chats")
    store.delete("me", CHAT.id)
    store.save_turn("me", CHAT.id, TURN)
    assert b"Kestrel" not in (tmp_path / "chats").read_bytes()


def test_the_least_used_chat_is_forgotten_at_the_limit(tmp_path):
    store = filled(tmp_path / "chats")
    for _ in range(MAX_CHATS):
        store.save("me", Chat())
    assert len(store.chats("me")) == MAX_CHATS
    assert CHAT not in store.chats("me")


def test_a_damaged_file_is_left_alone_and_chats_still_work(tmp_path, caplog):
    (tmp_path / "chats").write_text("not a database" * 100)
    assert filled(tmp_path / "chats").chats("me") == [CHAT]
    assert "lost at exit" in caplog.text
    assert (tmp_path / "chats").read_text().startswith("not a database")

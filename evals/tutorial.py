"""The chain that a RAG tutorial builds, with the libraries' defaults: the baseline to beat."""

import shutil
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from rag.answer import Answer, Citation, Sentence
from rag.models.hub import model_folder
from rag.paper import Paper
from rag.privacy import disable_telemetry
from rag.progress import Progress, silent
from rag.text.sentences import split_sentences

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
LLM = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
CHUNKS_IN_PROMPT = 4
MAX_NEW_TOKENS = 128
PROMPT = (
    "Answer the question from the context, in at most three sentences. Cite passages like [1]. "
    "If the context does not say, reply that you do not know.\n\n{context}\n\nQuestion: {question}"
)

# Large, because sentence-transformers saves padding by sorting each call's texts by length.
_BATCH = 2000


@dataclass(frozen=True)
class Chunk:
    paper_id: str
    text: str


def llm_name(spec: str) -> str:
    """The model of a `local:` spec, so that both chains write with the same one."""
    return spec.removeprefix("local:") if spec.startswith("local:") else LLM


class Index:
    """Chunks in Chroma, kept in a folder. One that was left unfinished starts again."""

    def __init__(self, folder: Path) -> None:
        disable_telemetry()
        import chromadb
        from sentence_transformers import SentenceTransformer

        self._finished = folder / "finished"
        if not self._finished.exists():
            shutil.rmtree(folder, ignore_errors=True)
        self._model = SentenceTransformer(str(model_folder(EMBEDDER)))
        client = chromadb.PersistentClient(str(folder))
        self._chunks = client.get_or_create_collection("tutorial", embedding_function=None)

    def fill(self, texts: Mapping[str, str], progress: Progress = silent) -> None:
        if self._finished.exists():
            return
        from langchain_text_splitters import RecursiveCharacterTextSplitter

        splitter = RecursiveCharacterTextSplitter(chunk_size=1000, chunk_overlap=200)
        chunks = [Chunk(key, part) for key in texts for part in splitter.split_text(texts[key])]
        for start in range(0, len(chunks), _BATCH):
            progress("Indexing for the tutorial chain", start, len(chunks))
            batch = chunks[start : start + _BATCH]
            self._chunks.add(
                ids=[str(start + i) for i in range(len(batch))],
                documents=[chunk.text for chunk in batch],
                metadatas=[{"paper": chunk.paper_id} for chunk in batch],
                embeddings=self._model.encode([chunk.text for chunk in batch]),
            )
        progress("Indexing for the tutorial chain", len(chunks), len(chunks))
        self._finished.touch()

    def retrieve(self, query: str, k: int = CHUNKS_IN_PROMPT) -> list[Chunk]:
        found = self._chunks.query(query_embeddings=self._model.encode([query]), n_results=k)
        pairs = zip((found["metadatas"] or [[]])[0], (found["documents"] or [[]])[0], strict=True)
        return [Chunk(str(metadata["paper"]), text) for metadata, text in pairs]

    def rank(self, query: str, k: int) -> list[str]:
        """Papers in the order of their best chunks."""
        return list(dict.fromkeys(chunk.paper_id for chunk in self.retrieve(query, 5 * k)))[:k]


class Writer:
    """An instruct model in transformers, in float32."""

    def __init__(self, name: str) -> None:
        import torch
        from transformers import AutoModelForCausalLM, AutoTokenizer

        self.name = name
        folder = model_folder(name)
        self._tokenizer = AutoTokenizer.from_pretrained(folder)
        self._model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)

    def write(self, question: str, chunks: Sequence[Chunk]) -> str:
        context = "\n\n".join(f"[{n}] {chunk.text}" for n, chunk in enumerate(chunks, 1))
        message = {"role": "user", "content": PROMPT.format(context=context, question=question)}
        inputs = self._tokenizer.apply_chat_template(
            [message], add_generation_prompt=True, return_tensors="pt", return_dict=True
        )
        output = self._model.generate(**inputs, max_new_tokens=MAX_NEW_TOKENS, do_sample=False)
        reply = output[0, inputs["input_ids"].shape[1] :]
        return str(self._tokenizer.decode(reply, skip_special_tokens=True)).strip()


def scorable_answer(
    question: str, index: Index, writer: Writer, papers: Mapping[str, Paper]
) -> Answer:
    """The reply as an Answer. It has no citations of its own, so each sentence cites all chunks."""
    started = time.perf_counter()
    chunks = index.retrieve(question)
    reply = writer.write(question, chunks)
    seconds = time.perf_counter() - started
    ids = list(dict.fromkeys(chunk.paper_id for chunk in chunks))
    citations = tuple(Citation(ids.index(c.paper_id) + 1, c.paper_id, 0, 0, c.text) for c in chunks)
    return Answer(
        question=question,
        status="answered",
        sentences=tuple(Sentence(text, "unverified", citations) for text in split_sentences(reply)),
        papers=tuple(papers[key] for key in ids),
        llm=writer.name,
        evidence_seconds=seconds,
        total_seconds=seconds,
    )

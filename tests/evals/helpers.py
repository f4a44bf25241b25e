"""Small answers, runs and data folders for the tests of the evals."""

import json
import lzma

from evals.run import Run
from rag.answer import Answer, Sentence, cite
from rag.paper import Paper

TIDE = Paper(
    id="tide",
    title="TideNet: forecasting coastal floods",
    abstract="We present TideNet, a graph network that forecasts coastal floods from tide gauges. "
    "TideNet lowers the forecast error by 23.5% on twelve harbours.",
)
MOTH = Paper(
    id="moth",
    title="MothCount: counting insects at light traps",
    abstract="MothCount detects nocturnal insects in photographs of light traps. "
    "It recognises 412 species with a single camera.",
)
LOAF = Paper(
    id="loaf",
    title="The chemistry of sourdough",
    abstract="Lactic acid bacteria shape the flavour of sourdough bread. "
    "We follow their growth through nine days of fermentation.",
)
PAPERS = (TIDE, MOTH, LOAF)


def answer(text="It is 23.5%.", *, papers=(TIDE,), status="answered", verdict="supported"):
    citations = tuple(cite(paper, n, 0, len(paper.abstract)) for n, paper in enumerate(papers, 1))
    sentences = (Sentence(text, verdict, citations),) if status == "answered" else ()
    return Answer(question="?", status=status, sentences=sentences, papers=papers).to_json()


def make_run(questions, results, **others):
    return Run(
        name="test",
        library="three papers",
        paper_count=3,
        llm="none",
        embedder="none",
        questions=tuple(questions),
        results={"citewell": results} | others,
        titles={paper.id: paper.title for paper in PAPERS},
        gold_abstracts={paper.id: paper.abstract for paper in PAPERS},
    )


def write_lines(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


def write_data_folder(data):
    """Every public set's layout, on three papers."""
    records = [{"id": p.id, "title": p.title, "abstract": p.abstract} for p in PAPERS]
    questions = [
        {"id": "q0", "kind": "off_topic", "question": "Who painted Guernica?", "gold": []},
        {"id": "q1", "question": "How many species does MothCount recognise?", "gold": ["moth"]},
    ]
    write_lines(data / "iclr2026/papers.jsonl", records)
    write_lines(data / "iclr2026/questions.jsonl", questions)
    write_lines(data / "litsearch/questions.jsonl", questions[1:])
    (data / "litsearch/paper_ids.txt").write_text("moth\nloaf\n")
    (data / "acl").mkdir()
    packed = lzma.compress((data / "iclr2026/papers.jsonl").read_bytes())
    (data / "acl/papers.jsonl.xz").write_bytes(packed)
    # The fourth is a copy of the second, which a library merges with it.
    corpus = [
        {"doc_id": n, "title": paper.title, "abstract": [paper.abstract]}
        for n, paper in enumerate((*PAPERS, MOTH), 1)
    ]
    write_lines(data / "scifact/corpus.jsonl", corpus)
    for split, claim, gold in (("dev", "A camera can count moths.", 4), ("train", "Floods.", 1)):
        claims = [{"id": 7, "claim": claim, "evidence": {}, "cited_doc_ids": [gold]}]
        write_lines(data / f"scifact/claims_{split}.jsonl", claims)
    return data

import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from schemathesis.specs.openapi.checks import positive_data_acceptance

from rag.errors import CitewellError
from tests.ui.api.serving import FOLLOW_UP, OPPO, PROSE, SPEED_UP, read_events
from ui.api import shapes

JSON = {"Content-Type": "application/json"}


def test_ask_gives_a_cited_answer_whose_every_field_is_described(api):
    answer = api.post("/api/ask", json={"question": SPEED_UP}).json()
    assert (answer["status"], answer["papers"][0]["id"]) == ("answered", OPPO)
    assert "2.8" in answer["text"]
    cited = answer["sentences"][0]["citations"][0]
    assert answer["papers"][0]["abstract"][cited["start"] : cited["end"]] == cited["quote"]
    assert shapes.Answer(**answer).model_dump(exclude_unset=True) == answer


def test_a_follow_up_is_read_with_its_history(api):
    answer = api.post("/api/ask", json={"question": FOLLOW_UP, "history": [SPEED_UP]}).json()
    assert answer["papers"][0]["id"] == OPPO and "2.1" in answer["text"]


def test_filters_limit_what_is_answered_from(api):
    asked = {"question": SPEED_UP, "filters": {"paper_ids": ["404TzkOCUD"]}}
    assert OPPO not in [paper["id"] for paper in api.post("/api/ask", json=asked).json()["papers"]]


def test_the_stream_gives_quotes_then_checked_sentences_then_the_answer(api, held):
    with api.stream("POST", "/api/ask/stream", json={"question": SPEED_UP}) as response:
        assert response.headers["content-type"].startswith("text/event-stream")
        events = read_events(response)
        name, evidence = next(events)
        assert (name, evidence["llm"], held.ended) == ("evidence", "none", [])
        held.go.set()
        rest = list(events)
    name, answer = rest[-1]
    assert (name, answer["llm"], answer["sentences"][0]["text"]) == ("done", "held", PROSE)
    assert [data for name, data in rest if name == "checked"] == answer["sentences"]
    assert "draft" in dict(rest)


def test_a_failure_after_the_evidence_ends_the_stream_with_an_error_event(api, held):
    held.last = ZeroDivisionError("secret detail")
    held.go.set()
    with api.stream("POST", "/api/ask/stream", json={"question": SPEED_UP}) as response:
        name, data = list(read_events(response))[-1]
    assert name == "error" and "secret" not in data["detail"]


def test_quotes_are_given_while_the_llm_loads(api, held):
    held.ready = False
    answer = api.post("/api/ask", json={"question": SPEED_UP}).json()
    assert answer["llm"] == "none" and "10%" in answer["notices"][-1]
    assert api.get("/api/health").json()["llm_ready"] is False


def test_search_ranks_and_filters(api):
    found = api.get("/api/search", params={"query": "pipeline overlap for RLHF", "k": 3}).json()
    assert [len(found["papers"]), found["papers"][0]["id"]] == [3, OPPO]
    assert api.get("/api/search", params={"query": "RLHF", "year_to": 1990}).json()["papers"] == []


def test_papers_come_in_pages_and_by_id(api):
    pages = [api.get("/api/papers", params={"offset": at, "limit": 30}).json() for at in (0, 30)]
    ids = {paper["id"] for page in pages for paper in page["papers"]}
    assert len(ids) == pages[0]["total"] == api.get("/api/health").json()["papers"] > 30
    assert api.get(f"/api/papers/{OPPO}").json()["title"].startswith("OPPO")


@pytest.mark.parametrize(
    ("method", "path", "options", "status", "cause"),
    [
        ("POST", "/api/ask", {"json": {}}, 400, "question: Field required"),
        ("POST", "/api/ask", {"json": {"question": " "}}, 400, "empty"),
        ("POST", "/api/ask/stream", {"json": {"question": " "}}, 400, "empty"),
        ("POST", "/api/ask", {"json": {"question": "x" * 4001}}, 400, "4000"),
        ("POST", "/api/ask", {"json": {"question": "x", "llm_url": "y"}}, 400, "llm_url: no such"),
        ("POST", "/api/ask", {"json": {"question": "x", "history": "y"}}, 400, "history"),
        ("POST", "/api/ask", {"json": [1]}, 400, "body"),
        ("POST", "/api/ask", {"data": {"question": "x"}}, 400, "Content-Type"),
        ("POST", "/api/ask", {"content": "{", "headers": JSON}, 400, "not valid JSON"),
        ("POST", "/api/ask", {"content": "[" * 100_000, "headers": JSON}, 400, "nested"),
        ("POST", "/api/ask", {"content": r'{"question": "\ud800"}', "headers": JSON}, 400, "quest"),
        ("GET", "/api/ask", {}, 405, "method"),
        ("GET", "/api/search?query=x&k=0", {}, 400, "k: "),
        ("GET", "/api/search?query=x&mode=fuzzy", {}, 400, "keyword"),
        ("GET", "/api/papers/10.1/nothing", {}, 404, "10.1/nothing"),
        ("GET", "/api/nothing", {}, 404, "openapi.json"),
    ],
)
def test_a_bad_request_is_told_the_cause(api, method, path, options, status, cause):
    response = api.request(method, path, **options)
    assert response.status_code == status and cause in response.json()["detail"]


def test_a_failing_library_is_explained(api, starter, monkeypatch):
    def fail():
        raise CitewellError("The disk is full.")

    monkeypatch.setattr(starter, "finder", fail)
    response = api.get("/api/search?query=x")
    assert (response.status_code, response.json()) == (500, {"detail": "The disk is full."})


@pytest.mark.parametrize("mode", list(schemathesis.GenerationMode))
def test_fuzzed_requests_get_the_responses_that_openapi_describes(api, mode):
    schema = schemathesis.openapi.from_dict(api.get("/openapi.json").json())
    operations = [result.ok() for result in schema.get_all_operations()]
    assert len(operations) == 9

    @settings(max_examples=8, suppress_health_check=list(HealthCheck))
    @given(data=st.data())
    def fuzz(operation, data):
        case = data.draw(operation.as_strategy(generation_mode=mode))
        # A schema cannot say that a question of spaces is empty, or that the user speaks last.
        case.call_and_validate(
            base_url=str(api.base_url), excluded_checks=[positive_data_acceptance], timeout=120
        )

    for operation in operations:
        # Any text is a valid id or model name, so only queries and bodies can be wrong.
        if mode.is_positive or operation.query or operation.body:
            fuzz(operation)

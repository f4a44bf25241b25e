"""Every refusal is one line that names the cause, in the shape that its route's clients expect."""

import json
from collections.abc import Mapping

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from rag.errors import CitewellError, UsageError
from ui.api.queue import Abandoned, QueueFull

UNEXPECTED = "Something went wrong. The server's terminal has the details."

_RETRY_SECONDS = 5
_CLIENT_LEFT = 499
_ROUTING = {
    "Not Found": "Nothing is at this address. /openapi.json lists the routes.",
    "Method Not Allowed": "This address takes another method. /openapi.json lists the routes.",
    "There was an error parsing the body": "The body is nested too deeply, or is not UTF-8 JSON.",
}


def refusal(
    path: str, status: int, reason: str, headers: Mapping[str, str] | None = None
) -> Response:
    body = openai_error(reason, status) if path.startswith("/v1/") else {"detail": reason}
    return Response(json.dumps(body), status, headers, "application/json")


def openai_error(reason: str, status: int = 500) -> dict[str, object]:
    kind = "invalid_request_error" if status < 500 else "server_error"
    return {"error": {"message": reason, "type": kind, "param": None, "code": None}}


def explain_errors(app: FastAPI) -> None:
    for kind in (CitewellError, RequestValidationError, HTTPException, Abandoned, Exception):
        app.add_exception_handler(kind, _explained)


async def _explained(request: Request, error: Exception) -> Response:
    path = request.scope["path"]
    match error:
        case QueueFull():
            return refusal(path, 503, str(error), {"Retry-After": str(_RETRY_SECONDS)})
        case UsageError():
            return refusal(path, 400, str(error))
        case CitewellError():
            return refusal(path, 500, str(error))
        case RequestValidationError():
            return refusal(path, 400, _first_fault(request, error))
        case HTTPException():
            reason = _ROUTING.get(error.detail, error.detail)
            return refusal(path, error.status_code, reason, error.headers)
        case Abandoned():
            return Response(status_code=_CLIENT_LEFT)
    return refusal(path, 500, UNEXPECTED)


def _first_fault(request: Request, error: RequestValidationError) -> str:
    fault = error.errors()[0]
    part, *names = fault["loc"]
    if fault["type"] == "json_invalid":
        return f"The body is not valid JSON: {fault['ctx']['error']} at character {names[0]}."
    if part == "body" and not names and "json" not in request.headers.get("content-type", ""):
        return "Send a JSON object, with the header Content-Type: application/json."
    field = ".".join(map(str, names))[:100] or part
    if fault["type"] == "extra_forbidden":
        return f"{field}: no such field. /openapi.json lists the fields."
    return f"{field}: {fault['msg']}."

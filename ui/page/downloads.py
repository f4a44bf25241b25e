"""The route that hands out a stored answer as a file."""

from fastapi import APIRouter, HTTPException, Request, Response

from ui.page import export
from ui.page.chats import ChatStore
from ui.page.guard import visitor_of

_FORMATS = {
    "md": (export.markdown, "text/markdown"),
    "tex": (export.latex, "application/x-tex"),
    "bib": (export.bibtex, "application/x-bibtex"),
    "csv": (export.spreadsheet, "text/csv"),
}


def download_routes(chats: ChatStore) -> APIRouter:
    router = APIRouter(include_in_schema=False)

    @router.get("/page/answers/{turn_id}.{extension}")
    def download(request: Request, turn_id: str, extension: str) -> Response:
        visitor = visitor_of(request.cookies)
        turn = chats.turn(visitor, turn_id) if visitor else None
        if turn is None or turn.answer is None or extension not in _FORMATS:
            raise HTTPException(404, "You have no such answer. Export it from the page.")
        write, media_type = _FORMATS[extension]
        name = "references" if extension == "bib" else "answer"
        # Excel reads a CSV file as UTF-8 only after a byte order mark.
        body = write(turn.answer).encode("utf-8-sig" if extension == "csv" else "utf-8")
        headers = {
            "Content-Disposition": f'attachment; filename="{name}.{extension}"',
            "Cache-Control": "no-store",
            "X-Content-Type-Options": "nosniff",
        }
        return Response(body, headers=headers, media_type=f"{media_type}; charset=utf-8")

    return router

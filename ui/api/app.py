"""The API's routes as one application, with their OpenAPI description."""

from importlib.metadata import version

from fastapi import FastAPI

from rag.engine import Engine
from ui.api.chat import chat_routes
from ui.api.errors import explain_errors
from ui.api.queue import EngineQueue
from ui.api.routes import api_routes

API_PATHS = ("/api/", "/v1/", "/openapi.json")


def api_app(engine: Engine) -> FastAPI:
    app = FastAPI(
        title="citewell",
        summary="Cited answers from research-paper abstracts.",
        version=version("citewell"),
        # The interactive pages would load their scripts from another site.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        telemetry={"auto_configure": False},
    )
    queue = EngineQueue(engine)
    app.include_router(api_routes(queue))
    app.include_router(chat_routes(queue))
    explain_errors(app)
    description = app.openapi()
    schemes = {name: {"type": "http", "scheme": name} for name in ("basic", "bearer")}
    if engine.settings.password:
        description["components"]["securitySchemes"] = schemes
        description["security"] = [{name: []} for name in schemes]
    return app

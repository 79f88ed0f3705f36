"""The routes, and what is refused before them."""

import asyncio
import json
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from functools import partial
from urllib.parse import urlsplit

from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.responses import (
    HTMLResponse,
    JSONResponse,
    PlainTextResponse,
    Response,
    StreamingResponse,
)
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from depboot.errors import DepbootError
from depboot.model import Model
from depboot.serving import front, work
from depboot.serving.lanes import SMALL, LargeLane, SmallLane
from depboot.serving.order import Order, components
from depboot.serving.parameters import TooLarge, body_of, parameters_of

_LOOPBACK = {"localhost", "127.0.0.1", "::1"}
_SMALL_BODY_BYTES = 50_000
_LINGER_SECONDS = 5
_ONLY_TEXT = {"X-Content-Type-Options": "nosniff"}


def build_app(
    models: Mapping[str, Model], own_names: Collection[str] | None, threads: int | None
) -> ASGIApp:
    """With `own_names`, it answers only under those, and the usual names of loopback."""
    service = _Service(models, threads)
    app = Starlette(
        routes=[
            Route("/process", service.process, methods=["GET", "POST"]),
            Route("/models", service.list_models, methods=["GET", "POST"]),
            Route("/", service.front_page, methods=["GET", "POST"]),
            Route("/download", service.download, methods=["POST"]),
        ],
        exception_handlers={DepbootError: _refuse, ClientDisconnect: _refuse},
    )
    return app if own_names is None else _LocalOnly(app, {*own_names, *_LOOPBACK})


class _Service:
    def __init__(self, models: Mapping[str, Model], threads: int | None) -> None:
        self._models, self._threads = models, threads
        self._small = {name: SmallLane(threads) for name in models}
        self._large = LargeLane()

    async def list_models(self, request: Request) -> Response:
        listed = {name: components(model) for name, model in self._models.items()}
        return JSONResponse({"models": listed, "default_model": next(iter(listed))})

    async def process(self, request: Request) -> Response:
        parameters = await self._parameters(request)
        order, text = Order.of(parameters, self._models), parameters["data"]
        if len(text) <= SMALL:
            result = await self._small[order.name].result(order, text)
            return Response("".join(_answer(order, iter([result]))), media_type="application/json")
        pieces = await self._large.run(partial(work.pieces, order, text, self._threads))
        answer = self._large.each(_answer(order, pieces))
        return StreamingResponse(answer, media_type="application/json")

    async def front_page(self, request: Request) -> Response:
        form, result, fault = await self._parameters(request), "", ""
        if "data" in form:
            try:
                order, text = front.order_of(form, self._models)
                result = await self._large.run(partial(front.trees, order, text, self._threads))
            except DepbootError as error:
                fault = str(error)
        page = front.page(self._models, form, result, fault)
        return HTMLResponse(page, 400 if fault else 200, front.HEADERS)

    async def download(self, request: Request) -> Response:
        order, text = front.order_of(await self._parameters(request), self._models)
        pieces = await self._large.run(partial(work.pieces, order, text, self._threads))
        headers = _ONLY_TEXT | {"Content-Disposition": 'attachment; filename="parsed.conllu"'}
        return StreamingResponse(self._large.each(pieces), 200, headers, "text/plain")

    async def _parameters(self, request: Request) -> dict[str, str]:
        body = await body_of(request)
        if len(body) <= _SMALL_BODY_BYTES:
            return parameters_of(request, body)
        return await self._large.run(partial(parameters_of, request, body))


def _answer(order: Order, pieces: Iterator[str]) -> Iterator[str]:
    """UDPipe's JSON, in pieces too."""
    yield f'{{"model": {json.dumps(order.name)}, "acknowledgements": [], "result": "'
    for piece in pieces:
        yield json.dumps(piece, ensure_ascii=False)[1:-1]
    yield '"}\n'


async def _refuse(request: Request, error: Exception) -> Response:
    """As UDPipe does: in plain text."""
    if isinstance(error, TooLarge):
        return _EarlyResponse(f"{error}\n", 413)
    return PlainTextResponse(f"{error}\n", 400, _ONLY_TEXT)


class _EarlyResponse(PlainTextResponse):
    """Answers at once, and then discards what is still being sent.

    Many clients read only when they have sent all, and would see a broken connection instead.
    """

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        start = {"status": self.status_code, "headers": self.raw_headers}
        await send({"type": "http.response.start", **start})
        await send({"type": "http.response.body", "body": self.body, "more_body": True})
        with suppress(TimeoutError):
            async with asyncio.timeout(_LINGER_SECONDS):
                while (await receive()).get("more_body"):
                    pass
        await send({"type": "http.response.body"})


class _LocalOnly:
    """Keeps web sites from using the server through a visitor's browser, whether under a name of
    theirs that points to this machine (`Host`) or from their own pages (`Origin`)."""

    def __init__(self, app: ASGIApp, names: Collection[str]) -> None:
        self._app, self._names = app, names

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        named = [*(f"//{host}" for host in headers.getlist("host")), *headers.getlist("origin")]
        if all(map(self._is_own, named)):
            await self._app(scope, receive, send)
            return
        message = (
            "This server listens on the loopback address, and refuses requests that name another "
            "host. Call it as localhost, or start it with another --host.\n"
        )
        await _EarlyResponse(message, 403)(scope, receive, send)

    def _is_own(self, address: str) -> bool:
        try:
            return "@" not in address and urlsplit(address).hostname in self._names
        except ValueError:
            return False

"""`serve`: the models, the socket, and the thread that answers."""

import asyncio
import ipaddress
import logging
import os
import socket
import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TypeAlias, Unpack

from depboot.errors import DepbootError
from depboot.files.stream import name_of
from depboot.model import Model, load
from depboot.options.declare import require_range, takes
from depboot.options.reading import Running, runner_of
from depboot.options.training import PathLike

Models: TypeAlias = PathLike | Iterable[PathLike] | Mapping[str, Model | PathLike]

_NEEDED = ("httptools", "python_multipart", "starlette", "uvicorn")
_SWITCH_SECONDS = 0.0002
"""A small request takes the GIL dozens of times, and by default may wait 5 ms for each."""
_LAST_ANSWERS_SECONDS = 3


@takes
def serve(
    models: Models, *, host: str = "127.0.0.1", port: int = 8001, **options: Unpack[Running]
) -> None:
    """Answers requests until it is interrupted.

    Args:
        models: Model files, each named by its stem, or a mapping from names to models or files.
            The first is the default.
        host: The address to listen on. Anyone who can reach it may use the server.
        port: 0 takes any that is free.
    """
    runner = runner_of(options)
    with running(models, host=host, port=port, threads=runner.threads) as address:
        runner.listener.note(f"Serving at {address}. Ctrl-C stops it.")
        while True:
            time.sleep(1)


@contextmanager
def running(
    models: Models, *, host: str = "127.0.0.1", port: int = 0, threads: int | None = None
) -> Iterator[str]:
    """As `serve`, in the background until the block is left. Gives the address."""
    if not all(map(find_spec, _NEEDED)):
        raise DepbootError(
            "The server needs Starlette and uvicorn. Install depboot with its extra `serve`: in "
            "its source folder, run pip install '.[serve]'"
        )
    # Or the first request that needs it would wait for the import.
    import polars  # noqa: F401
    import uvicorn

    from depboot.serving.app import build_app

    with _listening(host, port) as listener, ThreadPoolExecutor(1, "depboot-server") as thread:
        ip, port = listener.getsockname()[:2]
        own_names = {host.lower(), ip} if ipaddress.ip_address(ip).is_loopback else None
        config = uvicorn.Config(
            build_app(_named(models), own_names, threads),
            ws="none",
            lifespan="off",
            proxy_headers=False,
            log_config=None,
            # The address of a GET request holds someone's text.
            access_log=False,
            timeout_graceful_shutdown=_LAST_ANSWERS_SECONDS,
        )
        logging.getLogger("uvicorn.error").addFilter(_is_no_cancellation)
        server, usual = uvicorn.Server(config), sys.getswitchinterval()
        sys.setswitchinterval(_SWITCH_SECONDS)
        served = thread.submit(server.run, [listener])
        try:
            yield f"http://[{ip}]:{port}" if ":" in ip else f"http://{ip}:{port}"
        finally:
            server.should_exit = True
            sys.setswitchinterval(usual)
        served.result()


def _is_no_cancellation(record: logging.LogRecord) -> bool:
    """An answer that is cut off when the server stops needs no traceback."""
    return not (record.exc_info and isinstance(record.exc_info[1], asyncio.CancelledError))


def _listening(host: str, port: int) -> socket.socket:
    require_range("port", port, 0, 65_535)
    if not host:
        # To a socket, that is every address.
        raise DepbootError("--host is empty. Give an address, such as 127.0.0.1.")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        raise DepbootError(
            f"Cannot listen on {host}, port {port} ({error}). Choose another --port or --host."
        ) from error
    # Otherwise each answer's body would wait for the client to acknowledge its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def _named(models: Models) -> dict[str, Model]:
    if isinstance(models, Model):
        raise DepbootError('A model that is already open needs a name: give {"name": model}.')
    if not isinstance(models, Mapping):
        paths: dict[str, PathLike] = {}
        for path in [models] if isinstance(models, str | os.PathLike) else models:
            if (name := Path(name_of(path)).stem) in paths:
                raise DepbootError(
                    f"{name_of(paths[name])} and {name_of(path)} would both be called {name}. "
                    "Copy or link one of them under another name."
                )
            paths[name] = path
        models = paths
    if not models:
        raise DepbootError("Name at least one model to serve, such as run/fast.depboot.")
    return {name: one if isinstance(one, Model) else load(one) for name, one in models.items()}

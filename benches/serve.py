"""Requests a second and latency of `depboot serve`, with every answer checked.

    python benches/serve.py run/fast.depboot TREEBANK

It starts the server on the loopback address. The clients share one process on the same machine,
and each sends its next sentence, one of the treebank's `# text` lines, as soon as it has an answer.
"""

import argparse
import asyncio
import json
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

import numpy as np

import depboot

_LARGE_BYTES = 15_000_000


class Case(NamedTuple):
    request: bytes
    result: str


def request(data: str, **parameters: str) -> bytes:
    body = urlencode({"tagger": "", "parser": "", "data": data, **parameters})
    return (
        "POST /process HTTP/1.1\r\nHost: 127.0.0.1\r\n"
        f"Content-Type: application/x-www-form-urlencoded\r\nContent-Length: {len(body)}\r\n\r\n"
    ).encode() + body.encode()


async def client(
    port: int, cases: Iterator[Case], until: float, reconnects: bool
) -> list[tuple[float, bool]]:
    """The latency of each request, and whether its answer was right."""
    found, connection = [], None
    while (began := time.perf_counter()) < until:
        case = next(cases)
        reader, writer = connection = connection or await asyncio.open_connection("127.0.0.1", port)
        writer.write(case.request)
        head = await reader.readuntil(b"\r\n\r\n")
        body = await reader.readexactly(int(re.findall(rb"content-length: (\d+)", head)[0]))
        found.append((time.perf_counter() - began, json.loads(body)["result"] == case.result))
        if reconnects or time.perf_counter() >= until:
            writer.close()
            connection = None
    return found


async def send_large(port: int, large: bytes) -> float:
    """The seconds that one large request takes."""
    began, tail = time.perf_counter(), b""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    writer.write(large)
    assert b" 200 " in await reader.readline()
    while not tail.endswith(b"\r\n0\r\n\r\n"):
        chunk = await reader.read(1 << 20)
        assert chunk, "The answer was cut short."
        tail = tail[-8:] + chunk[-8:]
    writer.close()
    return time.perf_counter() - began


async def measure(
    title: str,
    port: int,
    cases: list[Case],
    seconds: float,
    clients: int = 16,
    reconnects: bool = False,
    large: bytes | None = None,
) -> None:
    shared, began = cycle(cases), time.perf_counter()
    crowd = asyncio.gather(
        *(client(port, shared, began + seconds, reconnects) for _ in range(clients))
    )
    ended: list[float] = []
    crowd.add_done_callback(lambda _: ended.append(time.perf_counter()))
    while large and not crowd.done():
        await send_large(port, large)
    latencies, right = np.array([one for some in await crowd for one in some]).T
    median, tail, worst = 1000 * np.percentile(latencies, [50, 99, 100])
    print(
        f"| {title} | {len(right) / (ended[0] - began):,.0f} | {median:.1f} | {tail:.1f} "
        f"| {worst:.0f} | {int((right == 0).sum())} of {len(right):,} |",
        flush=True,
    )


async def report(port: int, model: depboot.Model, treebank: depboot.Treebank, span: float) -> None:
    comments = (line for lines in treebank.comments for line in lines)
    texts = [line.removeprefix("# text = ") for line in comments if line.startswith("# text =")]

    def cases(offsets: bool) -> list[Case]:
        return [
            Case(
                request(text, tokenizer="ranges" if offsets else ""),
                model.parse_texts([text], [None], offsets=offsets).to_conllu(),
            )
            for text in texts
        ]

    plain, whole = cases(False), "\n\n".join(texts) + "\n\n"
    cut = [model.segment(text) for text in texts]
    conllu = [Case(request(one.to_conllu()), model.parse(one).to_conllu()) for one in cut]
    copies = _LARGE_BYTES // len(request(whole))
    large = request(whole * copies, tokenizer="")
    print("| Requests | A second | Median, ms | 99%, ms | Worst, ms | Wrong |")
    print("|---|--:|--:|--:|--:|--:|")
    await measure("1 client", port, plain, span, clients=1)
    await measure("16 clients", port, plain, span)
    await measure("16 clients, a new connection each time", port, plain, span, reconnects=True)
    await measure("16 clients, with `ranges`", port, cases(True), span)
    await measure("16 clients, sending CoNLL-U", port, conllu, span)
    await measure("1 client beside large requests", port, plain, span, clients=1, large=large)
    await measure("16 clients beside large requests", port, plain, span, large=large)
    words, taken = copies * treebank.word_count, await send_large(port, large)
    print(f"\nA large request, {len(large) / 1e6:.0f} MB and {words:,} words, alone: {taken:.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("treebank", type=Path)
    parser.add_argument("--seconds", type=float, default=5, help="For each row.")
    given = parser.parse_args()
    command = [sys.executable, "-m", "depboot", "serve", given.model, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            (port,) = re.findall(r"127\.0\.0\.1:(\d+)", server.stderr.readline())
            model, treebank = depboot.load(given.model), depboot.read(given.treebank)
            asyncio.run(report(int(port), model, treebank, given.seconds))
        finally:
            server.terminate()


if __name__ == "__main__":
    main()

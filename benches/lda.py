"""LDA beside tomotopy and Mallet: the time that each needs to reach the same log-likelihood.

    python benches/lda.py DATA [--language hi] [--mallet PATH/TO/bin/mallet]

DATA holds tokenised text in raw/LANGUAGE/. Each word type is a document of its left and right
neighbours; there are 100 topics, and alpha (per topic) and beta are 0.1. Only sampling is timed.
"""

import argparse
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from depboot._native import Job, Lda
from depboot.io import read_raw
from depboot.options.classes import LdaOptions
from depboot.options.declare import pick
from depboot.treebank import Treebank
from depboot.word_classes.contexts import Documents, documents

TOPICS, ALPHA, BETA = 100, 0.1, 0.1
STEP = 10
"""Iterations between looks at the log-likelihood."""


@dataclass(frozen=True)
class Result:
    system: str
    threads: int
    tokens: int
    iterations: int
    log_likelihood: float
    seconds: float
    cpu_seconds: float

    @property
    def samples_per_second(self) -> float:
        return self.tokens * self.iterations / self.seconds


def corpus(folder: Path, tokens: int) -> Documents:
    text = Treebank.concat(read_raw(folder, {"tokenized": True}))
    return documents(
        [text[: int(np.searchsorted(text.starts, tokens // 2))]],
        pick(LdaOptions, {"context": "neighbours"}),
    )


def as_texts(data: Documents) -> list[list[str]]:
    order = np.argsort(data.documents, kind="stable")
    ends = np.cumsum(np.bincount(data.documents))[:-1]
    return [[f"t{term}" for term in part.tolist()] for part in np.split(data.terms[order], ends)]


def timed(work: Callable[[], object]) -> tuple[float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - wall, time.process_time() - cpu


def run_depboot(data: Documents, target: float, limit: int, threads: int, seed: int) -> Result:
    """Samples until the log-likelihood reaches `target`, or for `limit` iterations."""
    job = Job(threads)
    sampler = Lda(job, data.documents, data.terms, topics=TOPICS, alpha=ALPHA, beta=BETA, seed=seed)
    times = []
    while (reached := sampler.log_likelihood(job)) < target and len(times) * STEP < limit:
        times.append(timed(lambda: sampler.sample(job, STEP)))
    wall, cpu = map(sum, zip(*times, strict=True))
    return Result("depboot", threads, len(data.terms), len(times) * STEP, reached, wall, cpu)


def run_tomotopy(data: Documents, iterations: int) -> Result:
    import tomotopy

    model = tomotopy.LDAModel(k=TOPICS, alpha=ALPHA, eta=BETA, seed=0)
    model.optim_interval = 0
    for words in as_texts(data):
        model.add_doc(words)
    model.train(0, workers=1)
    wall, cpu = timed(lambda: model.train(iterations, workers=1))
    return Result("tomotopy", 1, len(data.terms), iterations, model.ll_per_word, wall, cpu)


def run_mallet(data: Documents, iterations: int, program: Path) -> Result:
    """Mallet's start-up and loading are measured in a run of no iterations, and taken off."""

    def run(*arguments: object) -> tuple[str, float, float]:
        wall, cpu = time.perf_counter(), sum(os.times()[2:4])
        command = [str(program), *map(str, arguments)]
        log = subprocess.run(command, check=True, capture_output=True, text=True).stderr
        return log, time.perf_counter() - wall, sum(os.times()[2:4]) - cpu

    with tempfile.TemporaryDirectory() as folder:
        text, stored = Path(folder, "documents.txt"), Path(folder, "documents.mallet")
        text.write_text("".join(f"d l {' '.join(words)}\n" for words in as_texts(data)))
        run(
            "import-file",
            "--input",
            text,
            "--output",
            stored,
            "--keep-sequence",
            "--token-regex",
            r"t\d+",
        )
        train = f"""train-topics --num-topics {TOPICS} --alpha {ALPHA * TOPICS} --beta {BETA}
            --optimize-interval 0 --show-topics-interval 0 --random-seed 1""".split()
        _, idle_wall, idle_cpu = run(*train, "--input", stored, "--num-iterations", 0)
        log, wall, cpu = run(*train, "--input", stored, "--num-iterations", iterations)
    reached = float(re.findall(r"LL/token: (\S+)", log)[-1].replace(",", "."))
    return Result(
        "Mallet", 1, len(data.terms), iterations, reached, wall - idle_wall, cpu - idle_cpu
    )


def measure(
    folder: Path, mallet: Path | None = None, tokens: int = 1_000_000, iterations: int = 100
) -> list[Result]:
    """The peers after `iterations`, then depboot, on one and two threads, to the best of them."""
    data = corpus(folder, tokens)
    peers = [run_tomotopy(data, iterations)]
    if mallet:
        peers.append(run_mallet(data, iterations, mallet))
    target = max(peer.log_likelihood for peer in peers)
    # Seeds differ widely in the iterations that they need: the middle one of five is reported.
    runs = {seed: run_depboot(data, target, 5 * iterations, 1, seed) for seed in range(5)}
    seed = sorted(runs, key=lambda seed: runs[seed].iterations)[2]
    return [*peers, runs[seed], run_depboot(data, target, 5 * iterations, 2, seed)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--language", default="hi")
    parser.add_argument("--mallet", type=Path)
    parser.add_argument("--tokens", type=int, default=1_000_000)
    parser.add_argument("--iterations", type=int, default=100)
    given = parser.parse_args()
    results = measure(
        given.data / "raw" / given.language, given.mallet, given.tokens, given.iterations
    )
    print("| System | Threads | Iterations | Log-likelihood | Seconds | CPU s | Samples/s |")
    print("|---|---|---|---|---|---|---|")
    for r in results:
        print(
            f"| {r.system} | {r.threads} | {r.iterations} | {r.log_likelihood:.4f} "
            f"| {r.seconds:.1f} | {r.cpu_seconds:.1f} | {r.samples_per_second / 1e6:.1f}M |"
        )


if __name__ == "__main__":
    main()

"""Classes as topics (Cerisara, "Semi-supervised experiments at LORIA for SPMRL 2014")."""

from dataclasses import replace

import numpy as np

from depboot._native import Job, Lda
from depboot.options.classes import LdaOptions
from depboot.progress import Runner
from depboot.word_classes.contexts import Documents
from depboot.word_classes.core import Classes

_CHECKPOINTS = 10


def topics(
    data: Documents, options: LdaOptions, size: int, vocabulary: int, seed: int, runner: Runner
) -> Classes:
    with runner.job("Preparing LDA") as job:
        sampler = Lda(
            job,
            data.documents,
            data.terms,
            topics=size,
            alpha=options["alpha"],
            beta=options["beta"],
            seed=seed,
        )
        curve = {0: sampler.log_likelihood(job)}
    total, done, end = options["iterations"], 0, 0
    with runner.listener.task("Sampling topics") as progress:
        job = Job(runner.threads, lambda part: progress((done + part * (end - done)) / total))
        for end in sorted(
            {-(-total * step // _CHECKPOINTS) for step in range(1, _CHECKPOINTS + 1)}
        ):
            sampler.sample(job, end - done)
            done, curve[end] = end, sampler.log_likelihood(Job(runner.threads))
            runner.listener.note(f"Iteration {end:,}: log-likelihood {curve[end]:.4f} per token")
    return replace(best_topics(data, sampler, options["best"], vocabulary), log_likelihoods=curve)


def best_topics(data: Documents, sampler: Lda, best: int, vocabulary: int) -> Classes:
    """A word with only one topic has it as its second too."""
    found = sampler.best_topics()
    found = np.where(found == 0, found[:, :1], found)[:, :best]
    labels = [":".join(map(str, row)) for row in found.tolist()]
    rows = zip(data.words, data.counts.tolist(), data.document_of_word.tolist(), strict=True)
    return Classes.ranked(
        "lda", ((word, count, labels[at]) for word, count, at in rows if at >= 0), vocabulary
    )

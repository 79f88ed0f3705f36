"""UDPipe, spaCy and udeval, timed in this process on one thread, without loading their models."""

import io
import tarfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ufal import udpipe

import depboot


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The best of several runs."""

    def once() -> float:
        began = time.perf_counter()
        work()
        return time.perf_counter() - began

    return min(once() for _ in range(repeats))


class UDPipe:
    """Its default tagging and parsing, from CoNLL-U to CoNLL-U."""

    def __init__(self, path: Path) -> None:
        self._model = udpipe.Model.load(str(path))
        default = udpipe.Pipeline.DEFAULT
        self._pipeline = udpipe.Pipeline(self._model, "conllu", default, default, "conllu")

    def parse(self, conllu: str) -> str:
        error = udpipe.ProcessingError()
        parsed: str = self._pipeline.process(conllu, error)
        if error.occurred():
            raise RuntimeError(error.message)
        return parsed


def udpipe_read(conllu: str) -> list[Any]:
    reader, sentences = udpipe.InputFormat.newConlluInputFormat(), []
    reader.setText(conllu)
    while reader.nextSentence(sentence := udpipe.Sentence()):
        sentences.append(sentence)
    return sentences


def udpipe_train(train: depboot.Treebank) -> None:
    """Tagger and parser with the default settings, and no tokeniser."""
    sentences, trainer, error = udpipe.Sentences(), udpipe.Trainer, udpipe.ProcessingError()
    for sentence in udpipe_read(train.to_conllu()):
        sentences.push_back(sentence)
    options = trainer.NONE, trainer.DEFAULT, trainer.DEFAULT
    trainer.train("morphodita_parsito", sentences, udpipe.Sentences(), *options, error)
    if error.occurred():
        raise RuntimeError(error.message)


class Spacy:
    def __init__(self, archive: Path, scratch: Path) -> None:
        import spacy

        with tarfile.open(archive) as files:
            files.extractall(scratch, filter="data")
        self._nlp = spacy.load(scratch / archive.name.removesuffix(".tar.gz"))

    def parse(self, sentences: list[list[str]]) -> list[Any]:
        from spacy.tokens import Doc

        documents = (
            Doc(self._nlp.vocab, words, sent_starts=[True] + [False] * (len(words) - 1))
            for words in sentences
        )
        return list(self._nlp.pipe(documents))


def udeval(gold: Path, system: Path) -> None:
    from udtools import udeval

    loaded = [
        udeval.load_conllu(io.StringIO(path.read_text()), str(path), {}) for path in (gold, system)
    ]
    udeval.evaluate(*loaded)

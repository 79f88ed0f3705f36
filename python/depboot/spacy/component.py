"""The component `depboot`: tags, lemmatises and parses a `Doc`, and keeps its tokens."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from spacy.tokens import Doc

from depboot.errors import DepbootError
from depboot.files.stream import Drained
from depboot.model import Model, load
from depboot.progress import Runner
from depboot.spacy import extensions
from depboot.spacy.annotation import annotate
from depboot.spacy.habits import Stored, batches
from depboot.spacy.tokens import Tokens


class Component(Stored):
    """It has no attribute `model`, which spaCy would take for a network of its own."""

    def __init__(self, path: Path | None, own_tokens: bool, threads: int | None) -> None:
        extensions.register()
        self._source: Model | Path | None = path
        self._own_tokens, self._threads = own_tokens, threads

    def use(self, model: Model) -> None:
        """Takes a model that is already open."""
        self._source = model

    def _opened(self) -> Model:
        """Only on first use: a saved pipeline has its own copy, and the file may be gone."""
        if self._source is None:
            raise DepbootError(
                "The component depboot has no model. Add it with "
                'nlp.add_pipe("depboot", config={"model": "model.depboot"}).'
            )
        if not isinstance(self._source, Model):
            self._source = load(self._source)
        return self._source

    def __call__(self, doc: Doc) -> Doc:
        self._parse([doc])
        return doc

    def pipe(self, docs: Iterable[Doc], batch_size: int = 1000) -> Iterator[Doc]:
        for batch in batches(docs, batch_size):
            self._parse(batch)
            yield from batch

    def _parse(self, docs: Sequence[Doc]) -> None:
        if not (docs := list(filter(len, docs))):
            return
        model = self._opened()
        tokens = Tokens(docs, model, self._own_tokens, self._threads)
        parsed, confidence = tokens.words, np.empty(0)
        if len(parsed):
            scored = model.analyse(model.input_from(parsed, ()), Runner(self._threads), scored=True)
            parsed, confidence = parsed.with_analysis(scored), model.probabilities(scored)
        annotate(docs, tokens, parsed, confidence)

    def to_bytes(self, **_: Any) -> bytes:
        return self._opened().to_bytes()

    def from_bytes(self, data: bytes, **_: Any) -> Self:
        self.use(load(Drained("The pipeline's component depboot", data)))
        return self

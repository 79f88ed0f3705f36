"""`load`, and the names under which spaCy's configs find the tokenizer and the component."""

from collections.abc import Callable
from pathlib import Path

import spacy
from spacy.language import Language

from depboot.model import Model
from depboot.model import load as load_model
from depboot.options.training import PathLike
from depboot.spacy.component import Component
from depboot.spacy.tokenizer import Tokenizer

_TOKENIZER = "depboot.Tokenizer.v1"
_ASSIGNS = ("lemma", "pos", "tag", "morph", "head", "dep", "is_sent_start")


def load(
    model: Model | PathLike,
    *,
    lang: str = "xx",
    presegmented: bool = False,
    threads: int | None = None,
) -> Language:
    """A pipeline that segments, tags, lemmatises and parses with a model or its file.

    Args:
        lang: spaCy's code of the language, for its stop words, noun chunks and writing direction.
        presegmented: Each line is one sentence.
    """
    model = model if isinstance(model, Model) else load_model(model)
    settings = {"@tokenizers": _TOKENIZER, "presegmented": presegmented, "threads": threads}
    nlp = spacy.blank(lang, config={"nlp": {"tokenizer": settings}})
    assert isinstance(nlp.tokenizer, Tokenizer)
    nlp.tokenizer.segmenter = model.segmenter
    component = nlp.add_pipe("depboot", config={"threads": threads})
    assert isinstance(component, Component)
    component.use(model)
    return nlp


def make_tokenizer(
    presegmented: bool = False, threads: int | None = None
) -> Callable[[Language], Tokenizer]:
    return lambda nlp: Tokenizer.serving(nlp, presegmented, threads)


def make_component(
    nlp: Language, name: str, model: str | None = None, threads: int | None = None
) -> Component:
    path = None if model is None else Path(model).absolute()
    return Component(path, isinstance(nlp.tokenizer, Tokenizer), threads)


spacy.registry.tokenizers.register(_TOKENIZER, func=make_tokenizer)
Language.factory(
    "depboot",
    default_config={"model": None, "threads": None},
    assigns=[*(f"token.{name}" for name in _ASSIGNS), "token._.confidence", "doc.sents"],
    func=make_component,
)

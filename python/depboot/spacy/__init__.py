"""depboot as a spaCy pipeline, or as one component of another. Needs the extra `spacy`."""

from importlib.util import find_spec

if not find_spec("spacy"):
    raise ModuleNotFoundError(
        "depboot.spacy needs spaCy. Install depboot with its extra `spacy`: in its source folder, "
        "run pip install '.[spacy]'",
        name="spacy",
    )

from depboot.spacy.pipeline import load, make_component, make_tokenizer

__all__ = ["load", "make_component", "make_tokenizer"]

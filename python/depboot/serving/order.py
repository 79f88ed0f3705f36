"""What a request asks for, in the parameters of UDPipe's `/process`."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from depboot.errors import DepbootError
from depboot.model import Model

_PARAMETERS = ("data", "model", "tokenizer", "input", "tagger", "parser", "output")
_TOKENIZING = ("normalized_spaces", "presegmented", "ranges")
# Each format, and the options that it takes.
_INPUTS = {
    "conllu": ("v2",),
    "generic_tokenizer": _TOKENIZING,
    "horizontal": (),
    "tokenizer": _TOKENIZING,
    "vertical": (),
}
_OUTPUTS = {
    "conllu": ("v2",),
    "horizontal": ("paragraphs",),
    "plaintext": ("normalized_spaces",),
    "vertical": ("paragraphs",),
}


@dataclass(frozen=True)
class Form:
    """A format and its options."""

    name: str
    options: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Order:
    """All but the data. Requests with equal orders can be worked on together."""

    name: str
    model: Model
    input: Form
    tags: bool
    parses: bool
    confidence: bool
    output: Form

    @staticmethod
    def of(parameters: Mapping[str, str], models: Mapping[str, Model]) -> "Order":
        _require_supported("parameter", parameters, _PARAMETERS)
        if "data" not in parameters:
            raise DepbootError("The parameter 'data' is missing. It holds the text to process.")
        name = _chosen(parameters.get("model", ""), models)
        if "tokenizer" in parameters:
            input = _form("input", f"tokenizer={parameters['tokenizer']}", _INPUTS)
        else:
            input = _form("input", parameters.get("input", ""), _INPUTS)
        tagger, parser = (parameters.get(step, "none") for step in ("tagger", "parser"))
        if tagger != "none":
            _options("tagger", tagger, ())
            if models[name].given_tags:
                raise DepbootError(
                    f"The model {name} has no tagger. Send CoNLL-U with tags, and leave out "
                    "the parameter 'tagger'."
                )
        confidence = parser != "none" and bool(_options("parser", parser, ("confidence",)))
        output = _form("output", parameters.get("output", ""), _OUTPUTS)
        return Order(
            name, models[name], input, tagger != "none", parser != "none", confidence, output
        )


def components(model: Model) -> list[str]:
    return ["tokenizer", "parser"] if model.given_tags else ["tokenizer", "tagger", "parser"]


def _chosen(wanted: str, names: Collection[str]) -> str:
    """As in UDPipe, a name may be cut short at a hyphen."""
    if wanted in names:
        return wanted
    for name in names:
        if not wanted or name.startswith(f"{wanted}-"):
            return name
    raise DepbootError(f"There is no model {wanted[:80]!r}. Choose from: {', '.join(names)}.")


def _form(side: str, value: str, formats: Mapping[str, Collection[str]]) -> Form:
    name, _, options = (value or "conllu").partition("=")
    _require_supported(f"{side} format", [name], formats)
    return Form(name, _options(name, options, formats[name]))


def _options(owner: str, value: str, supported: Collection[str]) -> frozenset[str]:
    # UDPipe asks only whether an option is there, so clients write `ranges=` or `ranges=1` too.
    items = (item.strip().removesuffix("=1").removesuffix("=") for item in value.split(";"))
    given = list(filter(None, items))
    _require_supported(f"{owner} option", given, supported)
    return frozenset(given)


def _require_supported(kind: str, given: Collection[str], supported: Collection[str]) -> None:
    for name in given:
        if name not in supported:
            others = f"It supports: {', '.join(supported)}." if supported else "It has none."
            raise DepbootError(f"depboot does not support the {kind} {name[:80]!r}. {others}")

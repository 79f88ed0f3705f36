"""The spec of an experiment, and the mistakes that can be found in it alone."""

import difflib
import re
import tomllib
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from depboot.bootstrapping import Strategy, strategies
from depboot.bootstrapping.loop import Loop
from depboot.errors import DepbootError
from depboot.model import ParserKind
from depboot.strategy_options import StrategyOptions

BASELINE = "baseline"
_OPTIONS = [option.name for option in fields(StrategyOptions) if option.name != "compare_raw"]

T = TypeVar("T")


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _distinct(values: list[T]) -> list[T]:
    if len(set(values)) < len(values):
        raise ValueError("a value is given twice")
    return values


def _found(path: Path, info: ValidationInfo) -> Path:
    assert info.context is not None
    whole = Path(info.context["data"], path.expanduser()).absolute()
    if path == Path() or not (whole.is_file() or whole.is_dir()):
        raise ValueError(f"there is no file {whole}. Paths start from the spec's folder, or --data")
    return whole


Several = Annotated[
    list[T], Field(min_length=1), BeforeValidator(_as_list), AfterValidator(_distinct)
]
Existing = Annotated[Path, AfterValidator(_found)]
Count = Annotated[int, Field(ge=1, lt=2**31)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Data(_Table):
    train: Existing
    dev: Existing | None = None
    test: Existing | None = None
    folds: Annotated[Count, Field(ge=2)] | None = None
    raw: dict[str, Several[Existing]] = {}

    @field_validator("raw", mode="before")
    @classmethod
    def _name_by_file(cls, raw: Any) -> Any:
        if isinstance(raw, Mapping):
            return raw
        paths = list(map(str, _as_list(raw)))
        names = [Path(path).name for path in paths]
        return dict(zip(names if len(set(names)) == len(names) else paths, paths, strict=True))

    @model_validator(mode="after")
    def _has_one_way_to_score(self) -> Self:
        if (self.test is None) == (self.folds is None):
            raise ValueError("give either test, or folds for a treebank too small to split")
        return self

    def settings(self) -> dict[str, Any]:
        """Without folders, which are nobody's business once a report is shared."""
        files = {"train": self.train, "dev": self.dev, "test": self.test}
        names = {role: path.name for role, path in files.items() if path}
        raw = {corpus: [path.name for path in paths] for corpus, paths in self.raw.items()}
        return {"dev": "a tenth of train", **names, "folds": self.folds, "raw": raw}


class Method(_Table):
    strategy: str
    parser: ParserKind | None = None
    epochs: Count | None = None
    label_first: bool = False
    max_labels: Count | None = None
    options: StrategyOptions = StrategyOptions()

    @model_validator(mode="before")
    @classmethod
    def _gather_options(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return given
        own = {key.replace("-", "_"): value for key, value in given.items()}
        options = {name: own.pop(name) for name in _OPTIONS if name in own}
        if "labeller" in options:
            options["labeller"] = _as_list(options["labeller"])
        if isinstance(options.get("chunk_labels"), list):
            options["chunk_labels"] = ",".join(map(str, options["chunk_labels"]))
        if "options" in own:
            raise ValueError("a strategy's options stand directly in its method")
        return own | {"options": options}

    @model_validator(mode="after")
    def _can_be_made(self) -> Self:
        try:
            if isinstance(made := self.made(), Loop):
                made.roles(self.kind)
        except DepbootError as error:
            raise ValueError(error) from error
        return self

    def made(self) -> Strategy | None:
        if self.strategy != BASELINE:
            return strategies.strategy(self.strategy, **vars(self.options))
        if self.options != StrategyOptions():
            raise DepbootError("A baseline takes only parser, epochs, label_first and max_labels")
        return None

    @property
    def kind(self) -> ParserKind:
        made = self.made()
        return self.parser or (made.parser if made else "transition")

    @property
    def baseline(self) -> "Method":
        """The same parser, from the treebank alone."""
        return Method(strategy=BASELINE, parser=self.kind, epochs=self.epochs)

    @property
    def is_oracle(self) -> bool:
        return self.strategy == "oracle-labels"

    @property
    def reads_raw(self) -> bool:
        return self.strategy != BASELINE and not self.is_oracle

    def settings(self) -> dict[str, Any]:
        """All that decides its result, defaults too."""
        made = self.made()
        own = self.model_dump(exclude={"options"}) | {"parser": self.kind}
        return {
            k: v for k, v in {**(made.settings() if made else {}), **own}.items() if k != "name"
        }


class Spec(_Table):
    title: str = "Experiment"
    seeds: Several[Annotated[int, Field(ge=0, lt=2**62)]] = [0]
    tags: Several[Literal["predicted", "given"]] = ["predicted"]
    tokenized: bool = False
    presegmented: bool = False
    text_column: str = "text"
    encoding: str = "utf-8"
    treebanks: Annotated[dict[str, Data], Field(min_length=1)]
    methods: Annotated[dict[str, Method], Field(min_length=1)]

    @field_validator("methods", mode="before")
    @classmethod
    def _name_is_the_strategy(cls, methods: Any) -> Any:
        if not isinstance(methods, Mapping):
            if not all(isinstance(name, str) for name in _as_list(methods)):
                raise ValueError("give a list of strategies, or a table [methods.NAME] for each")
            methods = {name: {} for name in _as_list(methods)}
        return {
            name: {"strategy": name, **method} if isinstance(method, Mapping) else method
            for name, method in methods.items()
        }

    @model_validator(mode="after")
    def _has_raw_text(self) -> Self:
        readers = [name for name, method in self.methods.items() if method.reads_raw]
        without = [name for name, data in self.treebanks.items() if not data.raw]
        if readers and without:
            raise ValueError(
                f"the method {readers[0]} needs raw text: give treebanks.{without[0]}.raw"
            )
        return self


def read_spec(source: Path | Mapping[str, Any], data: Path | None) -> Spec:
    """From a TOML file or the same as a dictionary. Paths start from `data`, if that is given."""
    if isinstance(source, Mapping):
        name, given, home = "The spec", source, Path()
    else:
        name, home = str(source), source.parent
        try:
            text = source.read_text("utf-8-sig")
            given = tomllib.loads(text)
        except UnicodeError:
            raise DepbootError(f"{name} is not UTF-8, as TOML must be. Save it as UTF-8.") from None
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            at = re.search(r"at line (\d+)", str(error))
            line = repr(text.split("\n")[int(at[1]) - 1][:80]) if at else "its end"
            raise DepbootError(
                f"{name} is not valid TOML: {error}, in {line}. Text goes in straight quotes, "
                "and a path with backslashes in single ones."
            ) from None
    try:
        return Spec.model_validate(given, context={"data": data or home})
    except ValidationError as error:
        mistakes = "".join(f"\n  {_explain(mistake)}" for mistake in error.errors())
        raise DepbootError(f"{name} cannot be run:{mistakes}") from None


def _explain(mistake: Mapping[str, Any]) -> str:
    keys = [key for key in mistake["loc"] if isinstance(key, str) and key != "options"]
    message = mistake["msg"].removeprefix("Value error, ")
    if mistake["type"] == "missing":
        message = "this is missing"
    elif mistake["type"] == "extra_forbidden":
        method = [*(name for name in Method.model_fields if name != "options"), *_OPTIONS]
        tables = {"methods": method, "treebanks": list(Data.model_fields)}
        known = tables.get(keys[0], list(Spec.model_fields))
        close = difflib.get_close_matches(keys[-1].lower(), known, 1)
        advice = f"Did you mean {close[0]}?" if close else f"Choose from: {', '.join(known)}"
        message = f"there is no such setting here. {advice}"
    elif mistake["type"] != "value_error" and not isinstance(mistake["input"], Mapping):
        message += f", not {mistake['input']!r}"
    ending = "" if message.endswith((".", "?")) else "."
    return f"{'.'.join(keys)}: {message}{ending}".removeprefix(": ")

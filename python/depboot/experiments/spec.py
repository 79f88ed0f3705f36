"""The spec of an experiment, and the mistakes that can be found in it alone."""

import difflib
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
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
    create_model,
    field_validator,
    model_validator,
)

from depboot.bootstrapping import Outcome, Setup, Strategy, strategies
from depboot.errors import DepbootError
from depboot.options.declare import changed, declared, pick, plain
from depboot.options.reading import RawReading
from depboot.options.strategies import MethodOptions
from depboot.options.training import ParserOptions

BASELINE = "baseline"

T = TypeVar("T")


def _as_list(value: Any) -> Any:
    return list(value) if isinstance(value := plain(value), list | tuple | range) else [value]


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


def _table_of(*groups: type) -> Any:
    """A table that takes these options."""
    fields: dict[str, Any] = {
        name: (option.typed_as or kind, option.default)
        for group in groups
        for name, (kind, option) in declared(group).items()
    }
    return create_model("Options", __base__=_Table, **fields)


@dataclass(frozen=True)
class _Baseline(Strategy):
    name, reads_raw = BASELINE, False

    def run(self, setup: Setup) -> Outcome:
        baseline = setup.train(setup.baseline_plan())
        return Outcome(baseline=baseline, best=baseline)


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


class Method(_table_of(ParserOptions, MethodOptions)):  # type: ignore[misc]
    strategy: str

    @model_validator(mode="before")
    @classmethod
    def _as_on_the_command_line(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return given
        own = {key.replace("-", "_"): value for key, value in given.items() if value is not None}
        if "labeller" in own:
            own["labeller"] = _as_list(own["labeller"])
        if isinstance(own.get("chunk_labels"), list):
            own["chunk_labels"] = ",".join(map(str, own["chunk_labels"]))
        return own

    @model_validator(mode="after")
    def _can_be_made(self) -> Self:
        try:
            self.settings()
            if isinstance(made := self.made(), strategies.Loop):
                made.kinds(self.kind)
        except DepbootError as error:
            raise ValueError(error) from error
        return self

    def made(self) -> Strategy:
        options = changed(MethodOptions, vars(self))
        if self.strategy != BASELINE:
            return strategies.strategy(self.strategy, **options)
        if options:
            raise DepbootError(f"A baseline takes only {', '.join(declared(ParserOptions))}")
        return _Baseline()

    @property
    def kind(self) -> str:
        return str(self.parser or self.made().parser)

    @property
    def baseline(self) -> "Method":
        """The same parser, from the treebank alone."""
        return Method(strategy=BASELINE, parser=self.kind, epochs=self.epochs)

    def settings(self) -> dict[str, Any]:
        """All that decides its result, defaults too."""
        own = {"strategy": self.strategy, **pick(ParserOptions, vars(self)), "parser": self.kind}
        return {k: v for k, v in {**self.made().settings(), **own}.items() if k != "name"}


class Spec(_table_of(RawReading)):  # type: ignore[misc]
    title: str = "Experiment"
    seeds: Several[Annotated[int, Field(ge=0, lt=2**62)]] = Field([0])
    tags: Several[Literal["predicted", "given"]] = Field(["predicted"])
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
        readers = [name for name, method in self.methods.items() if method.made().reads_raw]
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
        spec: Spec = Spec.model_validate(given, context={"data": data or home})
    except ValidationError as error:
        mistakes = "".join(f"\n  {_explain(mistake)}" for mistake in error.errors())
        raise DepbootError(f"{name} cannot be run:{mistakes}") from None
    return spec


def _explain(mistake: Mapping[str, Any]) -> str:
    keys = [key for key in mistake["loc"] if isinstance(key, str)]
    message = mistake["msg"].removeprefix("Value error, ")
    if mistake["type"] == "missing":
        message = "this is missing"
    elif mistake["type"] == "extra_forbidden":
        tables = {"methods": list(Method.model_fields), "treebanks": list(Data.model_fields)}
        known = tables.get(keys[0], list(Spec.model_fields))
        close = difflib.get_close_matches(keys[-1].lower(), known, 1)
        advice = f"Did you mean {close[0]}?" if close else f"Choose from: {', '.join(known)}"
        message = f"there is no such setting here. {advice}"
    elif mistake["type"] != "value_error" and not isinstance(mistake["input"], Mapping):
        message += f", not {mistake['input']!r}"
    ending = "" if message.endswith((".", "?")) else "."
    return f"{'.'.join(keys)}: {message}{ending}".removeprefix(": ")

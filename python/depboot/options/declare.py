"""How a group of options becomes keyword parameters, with their defaults, checks and help.

A group is a `TypedDict` whose fields are annotated with an `Option`. A function takes it as
`**options: Unpack[Group]`, which type checkers follow, and `takes` spells that out at run time.
"""

import functools
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, ParamSpec, TypeVar, cast, get_args, get_origin

from depboot.errors import DepbootError

Group = TypeVar("Group", bound=Mapping[str, object])
P = ParamSpec("P")
R = TypeVar("R")


@dataclass(frozen=True)
class Option:
    default: Any
    help: str
    within: tuple[float, float] | None = None
    typed_as: Any = None
    """What the command line and a spec take, where Python takes objects too."""
    alias: tuple[str, ...] = ()


@functools.cache
def declared(group: type) -> dict[str, tuple[Any, Option]]:
    """The type and the `Option` of each field."""
    return {name: cast(Any, get_args(hint)) for name, hint in group.__annotations__.items()}


def pick(group: type[Group], given: Mapping[str, Any]) -> Group:
    """The options of this group, checked. Those that are missing or `None` get their defaults."""
    picked = {}
    for name, (kind, option) in declared(group).items():
        value = given.get(name)
        picked[name] = option.default if value is None else _checked(name, value, kind, option)
    return cast(Group, picked)


def changed(group: type, given: Mapping[str, Any]) -> dict[str, Any]:
    """The options of this group that differ from their defaults."""
    picked: Mapping[str, Any] = pick(group, given)
    return {
        n: picked[n] for n, (_, option) in declared(group).items() if picked[n] != option.default
    }


def takes(
    function: Callable[P, R], annotate: Callable[[str, Any, Option], Any] | None = None
) -> Callable[P, R]:
    """Shows each of the `**options` in the signature and the docstring, and passes all of them."""
    signature = inspect.signature(function)
    *own, last = signature.parameters.values()
    (group,) = get_args(last.annotation)
    options = declared(group)

    @functools.wraps(function)
    def spelled_out(*arguments: Any, **keywords: Any) -> Any:
        for name in keywords.keys() - options.keys() - {parameter.name for parameter in own}:
            raise TypeError(f"{function.__name__}() got an unexpected keyword argument {name!r}")
        return function(*arguments, **keywords | pick(group, keywords))

    keyword = functools.partial(inspect.Parameter, kind=inspect.Parameter.KEYWORD_ONLY)
    parameters = own + [
        keyword(
            name,
            default=option.default,
            annotation=annotate(name, kind, option) if annotate else kind,
        )
        for name, (kind, option) in options.items()
    ]
    vars(spelled_out)["__signature__"] = signature.replace(parameters=parameters)
    spelled_out.__annotations__ = {p.name: p.annotation for p in parameters}
    text = inspect.getdoc(function) or ""
    lines = [f"    {name}: {option.help}" for name, (_, option) in options.items()]
    spelled_out.__doc__ = "\n".join([text if "\nArgs:" in text else f"{text}\n\nArgs:", *lines])
    return spelled_out


def plain(value: Any) -> Any:
    """Python's own numbers and lists in place of numpy's."""
    return value.tolist() if hasattr(value, "tolist") else value


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def require_range(name: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        bounds = f"be at least {low:,}" if low > value > -1 and high >= 10**9 else None
        bounds = bounds or f"lie between {low:,} and {high:,}"
        raise DepbootError(f"{flag(name)} must {bounds}, not {value}.")


def require_choice(name: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        name = name.replace("_", " ")
        raise DepbootError(f"There is no {name} {value!r}. Choose from: {', '.join(choices)}.")


def _checked(name: str, value: Any, kind: Any, option: Option) -> Any:
    value, first = plain(value), kind if get_origin(kind) in (None, Literal) else get_args(kind)[0]
    if get_origin(first) is Literal and option.typed_as is None:
        require_choice(name, value, get_args(first))
    if option.within:
        if not isinstance(value, int if first is int else int | float):
            number = "a whole number" if first is int else "a number"
            raise DepbootError(f"{flag(name)} takes {number}, not {value!r}.")
        require_range(name, value, *option.within)
    return value

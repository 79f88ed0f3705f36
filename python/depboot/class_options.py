"""The choices in making classes, checked before any text is read."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Literal, TypeAlias, get_args

from depboot.errors import DepbootError

Method: TypeAlias = Literal["exchange", "brown", "lda"]
Context: TypeAlias = Literal["neighbours", "governors", "wide"]

_DEFAULT_SIZES = {"exchange": [48, 192, 512], "brown": [100], "lda": [100]}
_MAX_SIZE = {"exchange": 4096, "brown": 2000, "lda": 1024}


@dataclass(frozen=True)
class LdaOptions:
    """`depboot.classes` describes the fields."""

    context: Context = "neighbours"
    iterations: int = 1000
    alpha: float = 0.1
    beta: float = 0.1
    best: int = 1
    backoff: int = 0
    stop_words: int = 0
    min_confidence: float = 0.0

    def __post_init__(self) -> None:
        require_choice("context", self.context, get_args(Context))
        require_range("iterations", self.iterations, 1, 10**9)
        require_range("alpha", self.alpha, 1e-6, 1000)
        require_range("beta", self.beta, 1e-6, 1000)
        require_range("best", self.best, 1, 2)
        require_range("backoff", self.backoff, 0, 10**9)
        require_range("stop_words", self.stop_words, 0, 10**9)
        require_range("min_confidence", self.min_confidence, 0, 1)
        if self.min_confidence and self.context == "neighbours":
            raise DepbootError("--min-confidence filters arcs: use --context governors or wide.")

    def require_defaults(self) -> None:
        for field in fields(self):
            if getattr(self, field.name) != field.default:
                raise DepbootError(f"{_flag(field.name)} applies only to --method lda.")


def checked_sizes(method: Method, size: int | Sequence[int] | None) -> list[int]:
    require_choice("method", method, get_args(Method))
    sizes = sorted([size] if isinstance(size, int) else size or _DEFAULT_SIZES[method])
    if len(sizes) > (4 if method == "exchange" else 1):
        raise DepbootError("Give one --size, or up to four with --method exchange.")
    for each in sizes:
        require_range("size", each, 2, _MAX_SIZE[method])
    return sizes


def require_range(name: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise DepbootError(f"{_flag(name)} must lie between {low:,} and {high:,}, not {value}.")


def require_choice(name: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise DepbootError(f"There is no {name} {value!r}. Choose from {', '.join(choices)}.")


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")

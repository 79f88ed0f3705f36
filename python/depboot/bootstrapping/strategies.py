"""The strategies that have names."""

from collections.abc import Callable

from depboot.bootstrapping.study import Strategy
from depboot.bootstrapping.teach import Teach
from depboot.errors import DepbootError

STRATEGIES: dict[str, Callable[..., Strategy]] = {"teach": Teach}


def strategy_named(name: str) -> Strategy:
    if name not in STRATEGIES:
        raise DepbootError(f"There is no strategy {name!r}. Choose from: {', '.join(STRATEGIES)}.")
    return STRATEGIES[name]()

"""The strategies that have names."""

from collections.abc import Callable
from functools import partial
from typing import Any, Unpack

from depboot.bootstrapping.setup import Strategy
from depboot.bootstrapping.strategies.compared import Compared
from depboot.bootstrapping.strategies.label_first import LabelFirst, OracleLabels
from depboot.bootstrapping.strategies.labellers import Labeller, kind_of
from depboot.bootstrapping.strategies.loop import Loop
from depboot.bootstrapping.strategies.pool import Selector
from depboot.bootstrapping.strategies.selection import (
    Agreed,
    AgreedArcs,
    Confident,
    ConfidentArcs,
    Everything,
)
from depboot.bootstrapping.strategies.start import Clustering
from depboot.bootstrapping.strategies.teach import Teach
from depboot.errors import DepbootError
from depboot.options.classes import ClassOptions, LdaOptions
from depboot.options.declare import changed, declared, flag, pick, require_choice, takes
from depboot.options.strategies import LoopOptions, StrategyOptions

Options = dict[str, Any]
"""Each maker removes the options that it uses."""


def _take(options: Options, *names: str, prefix: str = "") -> Options:
    return {name: options.pop(prefix + name) for name in names if prefix + name in options}


def _clustering(options: Options) -> Clustering | None:
    method = options.pop("word_classes", "exchange")
    if method == "none":
        return None
    chosen = {"method": method, "size": options.pop("class_count", None)}
    chosen |= _take(options, "min_count", prefix="class_")
    if method == "lda":
        chosen |= _take(options, *declared(LdaOptions), prefix="lda_")
    return Clustering(pick(ClassOptions, chosen))


def _teach(name: str, options: Options) -> Strategy:
    labellers = list(options.pop("labeller", ()))
    for labeller in labellers:
        kind_of(labeller)
    return Teach(labellers)


def _loop(
    labellers: list[Labeller], keep: Callable[..., Selector], name: str, options: Options
) -> Strategy:
    return Loop(
        name=name,
        labellers=options.pop("labeller", labellers),
        keep=keep(**_take(options, *vars(keep()))),
        classes=_clustering(options),
        **_take(options, *declared(LoopOptions)),
    )


def _classes(name: str, options: Options) -> Strategy:
    if (classes := _clustering(options)) is None:
        raise DepbootError("The strategy classes needs --word-classes exchange, brown or lda.")
    return Loop(name=name, iterations=0, classes=classes)


def _label_first(name: str, options: Options) -> Strategy:
    classes = _clustering(options)
    return LabelFirst(classes=classes, **_take(options, "margin", "iterations"))


STRATEGIES: dict[str, Callable[[str, Options], Strategy]] = {
    "teach": _teach,
    "self-training": partial(_loop, ["self"], Everything),
    "co-training": partial(_loop, ["other"], Everything),
    "agreement": partial(_loop, ["self", "other"], Agreed),
    "tri-training": partial(_loop, ["other", "other"], Agreed),
    "confidence": partial(_loop, ["self"], Confident),
    "confident-arcs": partial(_loop, ["self"], ConfidentArcs),
    "agreed-arcs": partial(_loop, ["self", "other"], AgreedArcs),
    "classes": _classes,
    "label-first": _label_first,
    "oracle-labels": lambda name, options: OracleLabels(),
}


@takes
def strategy(name: str, **options: Unpack[StrategyOptions]) -> Strategy:
    """A named strategy for `bootstrap`. It refuses options that it has no use for."""
    require_choice("strategy", name, tuple(STRATEGIES))
    given = changed(StrategyOptions, options)
    compare = given.pop("compare_raw", False)
    made = STRATEGIES[name](name, given)
    for option in given:
        needs = "--word-classes lda" if option.startswith("lda_") else "another --strategy"
        raise DepbootError(
            f"The strategy {name} has no use for {flag(option)} here. "
            f"Leave it out, or choose {needs}."
        )
    return Compared(made, made.name, made.parser) if compare else made

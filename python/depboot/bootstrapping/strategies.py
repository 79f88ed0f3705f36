"""The strategies that have names."""

from collections.abc import Callable
from functools import partial
from typing import Any

from depboot.bootstrapping.compared import Compared
from depboot.bootstrapping.label_first import LabelFirst, OracleLabels
from depboot.bootstrapping.loop import Loop
from depboot.bootstrapping.pool import Keep
from depboot.bootstrapping.selection import Agreed, AgreedArcs, Confident, ConfidentArcs, Everything
from depboot.bootstrapping.start import Clustering
from depboot.bootstrapping.study import Strategy
from depboot.bootstrapping.teach import Teach
from depboot.class_options import LdaOptions
from depboot.errors import DepbootError
from depboot.strategy_options import Labeller, StrategyOptions

Options = dict[str, Any]
"""Each maker removes the options that it uses."""


def _take(options: Options, *names: str, prefix: str = "") -> Options:
    return {name: options.pop(prefix + name) for name in names if prefix + name in options}


def _clustering(options: Options, default: str) -> Clustering | None:
    method = options.pop("word_classes", default)
    if method == "none":
        return None
    chosen = _take(options, "min_count", prefix="class_")
    if method == "lda":
        given = _take(options, *vars(LdaOptions()), prefix="lda_")
        chosen["lda"] = LdaOptions(**{"context": "governors", **given})
    return Clustering(method, options.pop("class_count", None), **chosen)


def _loop(
    labellers: list[Labeller], keep: Callable[..., Keep], name: str, options: Options
) -> Strategy:
    return Loop(
        name=name,
        labellers=options.pop("labeller", labellers),
        keep=keep(**_take(options, *vars(keep()))),
        classes=_clustering(options, "exchange"),
        **_take(options, "step", "iterations", "reparse", "mutual"),
    )


def _classes(name: str, options: Options) -> Strategy:
    if (classes := _clustering(options, "exchange")) is None:
        raise DepbootError("The strategy classes needs --word-classes exchange, brown or lda.")
    return Loop(name=name, iterations=0, classes=classes)


def _label_first(name: str, options: Options) -> Strategy:
    classes = _clustering(options, "exchange")
    return LabelFirst(classes=classes, **_take(options, "margin", "iterations"))


STRATEGIES: dict[str, Callable[[str, Options], Strategy]] = {
    "teach": lambda name, options: Teach(),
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


def strategy(name: str, **options: Any) -> Strategy:
    """A named strategy for `bootstrap`, with the options of the command line, such as `step`."""
    if name not in STRATEGIES:
        raise DepbootError(f"There is no strategy {name!r}. Choose from: {', '.join(STRATEGIES)}.")
    given = {k: v for k, v in vars(StrategyOptions(**options)).items() if v is not None}
    compare = given.pop("compare_raw", False)
    made = STRATEGIES[name](name, given)
    if given:
        option = next(iter(given))
        needs = "--word-classes lda" if option.startswith("lda_") else "another --strategy"
        raise DepbootError(
            f"The strategy {name} has no use for --{option.replace('_', '-')} here. "
            f"Leave it out, or choose {needs}."
        )
    return Compared(made) if compare else made

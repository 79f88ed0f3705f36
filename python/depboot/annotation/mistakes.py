"""`audit`: one list of what all the checks find in a treebank."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Unpack, get_args

import numpy as np

from depboot.annotation import values
from depboot.annotation.arcs import doubtful_arcs
from depboot.annotation.breaches import breaches
from depboot.annotation.phrases import variations
from depboot.annotation.typos import typing_errors
from depboot.annotation.words import LEAST_ODDS, Words, findings
from depboot.io import Trees
from depboot.options.annotating import CHECKED, Checking, Kind
from depboot.options.declare import require_choice, takes
from depboot.options.reading import Running, runner_of
from depboot.options.training import Auditing
from depboot.parsers import KINDS, Recipe
from depboot.training.split import with_trees
from depboot.treebank import Treebank
from depboot.treebank.series import pl

_FIELDS = ("lemma", "upos", "xpos", "feats")


class _Options(Checking, Auditing, Running): ...


@takes
def audit(treebank: Trees, **options: Unpack[_Options]) -> "pl.DataFrame":
    """The words whose annotation may be a mistake, likeliest first.

    Returns:
        A row for each word: `file`, `line`, `sentence` (from 0), `id`, `form`; `head`, `head_form`
        and `deprel`; the same three after `proposed_`; and `score`, from 0 to 1. Then the `kind`
        of check and its `reason`; `lemma`, `upos`, `xpos` and `feats`, and those after `proposed_`;
        and `other_line`, `other_sentence` and `other_id` of a word to compare with, if any.
        What a proposal does not change is repeated in it.
    """
    given = options["kind"]
    asked = [given] if isinstance(given, str) else list(given) or get_args(Kind)
    for kind in asked:
        require_choice("kind", kind, get_args(Kind))
    words, runner = Words(with_trees(treebank)), runner_of(options)
    recipe = Recipe(parser=KINDS[options["parser"]], seed=options["seed"], given_tags=True)
    checks: dict[Kind, Callable[[Words], Iterator[pl.DataFrame]]] = {
        "label": values.doubtful_labels,
        "tag": values.doubtful_tags,
        "lemma": values.doubtful_lemmas,
        "feature": values.doubtful_features,
        "phrase": variations,
        "typo": typing_errors,
        "rule": partial(breaches, runner=runner),
    }
    found = [findings("", "", np.empty(0, int), np.empty(0))]
    if "arc" in asked:
        found += doubtful_arcs(words, recipe, runner)
    wanted = [check for kind, check in checks.items() if kind in asked]
    with runner.listener.task("Comparing the words") as progress:
        for done, check in enumerate(wanted, 1):
            found += check(words)
            progress(done / len(wanted))
    return _table(words.treebank, _ranked(pl.concat(found), words.treebank))


def _ranked(found: "pl.DataFrame", treebank: Treebank) -> "pl.DataFrame":
    """The best finding for each word. Checks that doubt the same column add up."""
    misc = treebank.column("misc")
    passed = misc.str.contains(rf"(^|\|){CHECKED}(\||$)").fill_null(False).arg_true()
    odds, same_column = pl.col("odds"), ["row", "column"]
    best = (
        found.filter((odds >= LEAST_ODDS) | (pl.col("kind") == "arc"))
        .filter(~pl.col("row").is_in(passed.cast(pl.Int64).implode()))
        .with_columns(support=odds.sum().over(same_column))
        # A clear typing error explains itself best.
        .sort((pl.col("kind") == "typo") & (odds > 1), odds, descending=True, maintain_order=True)
        .unique([*same_column, "kind"], keep="first", maintain_order=True)
    )
    # A breach has no proposal of its own, and takes that of another check.
    proposal = pl.col("proposed", "proposed_head").filter(pl.col("proposed").is_not_null()).first()
    together = (1 + odds).product().over(same_column) - 1
    ranked = (
        best.with_columns(proposal.over(same_column), score=together / (together + LEAST_ODDS))
        # Between equals, the later word has been looked at less.
        .sort("score", "support", "row", descending=True, maintain_order=True)
        .unique("row", keep="first", maintain_order=True)
    )
    # Of two words that are each other's only evidence, the likelier stands for both.
    pair = pl.struct(low=pl.min_horizontal("row", "other"), high=pl.max_horizontal("row", "other"))
    return ranked.filter(pair.is_first_distinct())


def _table(treebank: Treebank, found: "pl.DataFrame") -> "pl.DataFrame":
    words = replace(treebank, origins=None).words
    own, other = words[found["row"]], words.select(pl.all().gather(found["other"]))
    starts = treebank.starts[own["sentence"].to_numpy()]

    def head_form(heads: "pl.Series") -> "pl.Series":
        return words["form"].gather(heads.replace(0, None) + pl.Series(starts) - 1)

    def proposed(name: str) -> "pl.Expr":
        changed = (found["column"] == name) & found["proposed"].is_not_null()
        value = pl.when(changed).then(found["proposed"].replace("_", None)).otherwise(pl.col(name))
        return value.alias(f"proposed_{name}")

    heads = found["proposed_head"].fill_null(own["head"])
    return own.select(
        pl.lit(treebank.source).alias("file"),
        *("line", "sentence", "id", "form", "head"),
        head_form(own["head"]).alias("head_form"),
        "deprel",
        heads,
        head_form(heads).alias("proposed_head_form"),
        proposed("deprel"),
        found["score"].round(3),
        found["kind"],
        found["reason"],
        *_FIELDS,
        *map(proposed, _FIELDS),
        *(other[name].alias(f"other_{name}") for name in ("line", "sentence", "id")),
    )

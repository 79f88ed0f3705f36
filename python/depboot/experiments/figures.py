"""From the runs' parses to figures: one row for each run, and one for each method."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from statistics import fmean, stdev
from typing import Any

from depboot.bootstrapping.outcome import Step, merit
from depboot.experiments.grid import Cell, Grid, Result
from depboot.scoring import Evaluation, evaluate, score_annotated
from depboot.treebank import Treebank

METRICS = ("UAS", "LAS", "LS")
Row = dict[str, Any]


def figures(grid: Grid, results: Mapping[Cell, Result]) -> dict[str, list[Row]]:
    evaluations, splits = {}, {setting: grid.split(setting) for setting in grid.settings()}
    for cell, result in results.items():
        split = splits[cell.setting]
        assert split.test is not None
        evaluations[cell] = score_annotated(split.test, result.parsed, split.whole)
    baselines = {cell: Cell(cell.setting, None, grid.baseline_of(cell.method)) for cell in results}
    runs, groups = [], defaultdict(list)
    for cell, evaluation in evaluations.items():
        setting, baseline, figures = cell.setting, baselines[cell], results[cell].figures
        if cell != baseline:
            evaluation.comparison = evaluation.compare(evaluations[baseline], setting.seed)
        las, scores = evaluation.comparison.get("LAS"), evaluation.percentages()
        runs.append(
            _names(grid, cell)
            | {"seed": setting.seed, "fold": None if setting.fold is None else setting.fold + 1}
            | {metric: scores[metric] for metric in ("UPOS", *METRICS)}
            | {"LAS_gain": las and las.gain, "p_value": las and las.p_value}
            | {"significant": las and las.significant}
            | {
                "dev_LAS": figures["dev_LAS"],
                "stage": figures["stage"],
                "seconds": figures["seconds"],
            }
        )
        groups[replace(cell, setting=replace(setting, seed=0, fold=None))].append(cell)

    def whole(cells: list[Cell]) -> Evaluation:
        """One seed's scores. Its folds make up the whole treebank, and are tested as one."""
        if len(cells) == 1:
            return evaluations[cells[0]]
        parsed = Treebank.concat(evaluations[cell].system for cell in cells)
        against = Treebank.concat(evaluations[baselines[cell]].system for cell in cells)
        gold = Treebank.concat(evaluations[cell].gold for cell in cells)
        return evaluate(gold, parsed, against=None if baselines[cells[0]] in cells else against)

    summary = []
    for name, cells in groups.items():
        seeds = [whole([c for c in cells if c.setting.seed == seed]) for seed in grid.spec.seeds]
        own = [results[cell].figures for cell in cells]
        tables = [evaluations[cell].breakdowns for cell in cells]
        summary.append(
            _names(grid, name)
            | {"baseline": grid.baseline_of(name.method), "seeds": len(seeds)}
            | {key: value for metric in METRICS for key, value in _spread(seeds, metric).items()}
            | {
                "dev_LAS": fmean(run["dev_LAS"] for run in own),
                "details": {
                    "curve": _curve([run["steps"] for run in own]),
                    "selected": _mean_tally([run["selected"] for run in own if run["selected"]]),
                    "notes": own[0]["notes"],
                    "by_label": _pooled((t["label"] for t in tables), "label", _LABEL_WEIGHTS),
                    "by_known": _pooled((t["known"] for t in tables), "group", _KNOWN_WEIGHTS),
                },
            }
        )
    return {"runs": runs, "summary": summary}


def _names(grid: Grid, cell: Cell) -> Row:
    return {
        "treebank": cell.setting.treebank,
        "tags": cell.setting.tags,
        "raw": cell.corpus,
        "method": cell.method,
        "oracle": grid.methods[cell.method].strategy == "oracle-labels",
    }


def _spread(seeds: Sequence[Evaluation], metric: str) -> Row:
    """A gain counts as significant if it is so, in its direction, with most of the seeds."""
    scores = [evaluation.scores[metric].f1 or 0.0 for evaluation in seeds]
    differences = [each.comparison[metric] for each in seeds if metric in each.comparison]
    gain = fmean(difference.gain for difference in differences) if differences else None
    clear = sum(d.significant and d.gain * (gain or 0) > 0 for d in differences)
    return {
        metric: fmean(scores),
        f"{metric}_sd": stdev(scores) if len(scores) > 1 else None,
        f"{metric}_gain": gain,
        f"{metric}_significant": 2 * clear > len(seeds) if differences else None,
    }


def _curve(runs: Sequence[Sequence[Step]]) -> list[list[float]]:
    """Mean sentences added and dev LAS, as far as every run went."""
    curves = ([step for step in steps if "iteration" in step] for steps in runs)
    return [
        [fmean(step["added"] for step in steps), fmean(merit(step["dev"]) for step in steps)]
        for steps in zip(*curves, strict=False)
    ]


def _mean_tally(tallies: Sequence[Mapping[str, Any]]) -> Row | None:
    if not tallies:
        return None
    return {
        key: None if first is None else round(fmean(tally[key] for tally in tallies))
        for key, first in tallies[0].items()
    }


_LABEL_WEIGHTS = {"recall": "gold", "precision": "system"}
_KNOWN_WEIGHTS = {"LAS": "words", "UPOS": "words"}


def _pooled(tables: Iterable[Sequence[Row]], key: str, weights: Mapping[str, str]) -> list[Row]:
    """The runs' tables as one: each score weighted by its count, and the counts summed."""
    alike = defaultdict(list)
    for table in tables:
        for row in table:
            alike[row[key]].append(row)
    pooled = []
    for name, rows in alike.items():
        pooled.append({key: name})
        for score, count in weights.items():
            scored = [(row[score], row[count]) for row in rows if row[score] is not None]
            mean = fmean(*zip(*scored, strict=True)) if scored else None
            pooled[-1] |= {count: sum(row[count] for row in rows), score: mean}
    return pooled

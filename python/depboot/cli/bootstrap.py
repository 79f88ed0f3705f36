from pathlib import Path
from typing import Annotated, Unpack, get_args

from cyclopts import Parameter

import depboot
from depboot.cli.options import Common, Scheduler, command, read_treebank, start, without
from depboot.cli.treebanks import Related, file_or_folder, with_lexicon
from depboot.formats import ConllFormat
from depboot.options.declare import pick
from depboot.options.reading import RawReading, Seeding
from depboot.options.strategies import Budgeting, StrategyOptions
from depboot.options.training import TrainingOptions
from depboot.progress import Runner

Folder = Annotated[Path, Parameter(alias="-o", help="The folder for models and reports.")]
Overwrite = Annotated[bool, Parameter(help="Replace a finished run in that folder.")]


class _Bootstrap(Budgeting, TrainingOptions, StrategyOptions, RawReading, Common): ...


class _Demo(Seeding, Common): ...


@command
def bootstrap(
    treebank: Path | None = None,
    /,
    *,
    output: Folder,
    raw: Annotated[list[Path] | None, Parameter(consume_multiple=True)] = None,
    silver: list[Path] | None = None,
    related: Related = None,
    dev: Path | None = None,
    test: Path | None = None,
    strategy: str = "teach",
    overwrite: Overwrite = False,
    scheduler: Scheduler = None,
    **options: Unpack[_Bootstrap],
) -> None:
    """Train the best parser that a treebank and raw text allow.

    Args:
        treebank: The trees to learn from, or a UD treebank's folder. With --related and --encoder,
            there may be none.
        raw: Files or folders of text in the treebank's language.
        silver: Trees that another parser made, beside or in place of raw text.
        dev: Trees that choose among models. By default a tenth of the treebank.
        test: Trees that are only scored, once all is chosen.
        strategy: Who labels the raw text, what is kept, and who learns: teach, self-training,
            co-training, agreement, tri-training, confidence, confident-arcs, agreed-arcs, classes,
            label-first or oracle-labels.
    """
    runner, passed = start(options)
    method = depboot.strategy(strategy, **pick(StrategyOptions, options))
    # A CoNLL format describes the treebanks, and any other the raw text.
    names_trees = options["format"] in get_args(ConllFormat)
    for_trees = passed if names_trees else passed | {"format": None}
    passed = without(StrategyOptions, passed | {"format": None} if names_trees else passed)
    run = depboot.bootstrap(
        file_or_folder(treebank, for_trees, runner) if treebank else None,
        raw=raw or (),
        silver=silver or (),
        related=[file_or_folder(path, for_trees, runner) for path in related or ()],
        dev=read_treebank(dev, for_trees, runner) if dev else None,
        test=read_treebank(test, for_trees, runner) if test else None,
        output=output,
        overwrite=overwrite,
        strategy=method,
        client=scheduler,
        **with_lexicon(passed),
    )
    _show(run, output, runner)


@command
def demo(
    *, output: Folder = Path("demo-run"), overwrite: Overwrite = False, **options: Unpack[_Demo]
) -> None:
    """Bootstrap a Turkish parser from a few hundred trees. Needs the extra demo."""
    runner, passed = start(options)
    _show(depboot.demo(output, overwrite=overwrite, **passed), output, runner)


def _show(run: "depboot.Run", folder: Path, runner: Runner) -> None:
    from depboot.report.run import run_report
    from depboot.report.screen import print_document

    print_document(run_report(run.results))
    runner.listener.note(f"The models and the full report, report.html, are in {folder}.")

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, get_args

from cyclopts import Parameter

from depboot.cli import options
from depboot.cli.training_options import Training
from depboot.formats import ConllFormat
from depboot.report.text import tell
from depboot.strategy_options import StrategyOptions

if TYPE_CHECKING:
    from depboot.runs import Run
    from depboot.treebank import Treebank

Folder = Annotated[Path, Parameter(alias="-o", help="The folder for models and reports.")]
Overwrite = Annotated[bool, Parameter(help="Replace a finished run in that folder.")]

LoopOptions = Annotated[StrategyOptions, Parameter(name="*", group="Strategy")]


def bootstrap(
    treebank: Path,
    /,
    *,
    output: Folder,
    raw: Annotated[list[Path] | None, Parameter(consume_multiple=True)] = None,
    silver: list[Path] | None = None,
    dev: Path | None = None,
    test: Path | None = None,
    strategy: str = "teach",
    budget: float | None = None,
    overwrite: Overwrite = False,
    loop: LoopOptions = StrategyOptions(),
    training: Training = Training(),
    format: options.Format = None,
    encoding: options.Encoding = "utf-8",
    tokenized: options.Tokenized = False,
    presegmented: options.Presegmented = False,
    text_column: options.TextColumn = "text",
    scheduler: options.Scheduler = None,
    threads: options.Threads = None,
    quiet: options.Quiet = False,
) -> None:
    """Train the best parser that a treebank and raw text allow.

    Args:
        treebank: The trees to learn from.
        raw: Files or folders of text in the treebank's language.
        silver: Trees that another parser made, beside or in place of raw text.
        dev: Trees that choose among models. By default a tenth of the treebank.
        test: Trees that are only scored, once all is chosen.
        strategy: Who labels the raw text, what is kept, and who learns: teach, self-training,
            co-training, agreement, tri-training, confidence, confident-arcs, agreed-arcs, classes,
            label-first or oracle-labels.
        budget: Minutes that the teacher may spend parsing raw text.
    """
    runner = options.start(threads, quiet)
    from depboot import runs
    from depboot.bootstrapping import strategies

    method = strategies.strategy(strategy, **vars(loop))

    # A CoNLL format describes the treebanks, and any other the raw text.
    tree_format, raw_format = (format, None) if format in get_args(ConllFormat) else (None, format)

    def read(path: Path) -> "Treebank":
        return options.read_treebank(path, tree_format, encoding, runner)

    run = runs.bootstrap(
        read(treebank),
        raw=raw or (),
        silver=silver or (),
        dev=read(dev) if dev else None,
        test=read(test) if test else None,
        output=output,
        overwrite=overwrite,
        strategy=method,
        budget=budget,
        tokenized=tokenized,
        presegmented=presegmented,
        text_column=text_column,
        encoding=encoding,
        format=raw_format,
        client=scheduler,
        runner=runner,
        **vars(training),
    )
    _show(run, output, quiet)


def demo(
    *,
    output: Folder = Path("demo-run"),
    overwrite: Overwrite = False,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    quiet: options.Quiet = False,
) -> None:
    """Bootstrap a Turkish parser from a few hundred trees. Needs the extra demo."""
    runner = options.start(threads, quiet)
    from depboot.demo_data import demo

    _show(demo(output, overwrite=overwrite, seed=seed, runner=runner), output, quiet)


def _show(run: "Run", folder: Path, quiet: bool) -> None:
    from depboot.report.run import run_report
    from depboot.report.screen import print_document

    print_document(run_report(run.results))
    if not quiet:
        tell(f"The models and the full report, report.html, are in {folder}.")

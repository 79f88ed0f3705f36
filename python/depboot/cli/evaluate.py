from json import dumps
from pathlib import Path
from typing import Annotated, Unpack

from cyclopts import Parameter

import depboot
from depboot.cli.options import Common, command, read_treebank, start
from depboot.options.reading import Decoding, Seeding


class _Options(Decoding, Seeding, Common): ...


@command
def evaluate(
    gold: Path,
    system: Path,
    /,
    *,
    against: Path | None = None,
    train: Path | None = None,
    punctuation: Annotated[bool, Parameter(negative="--no-punctuation")] = True,
    full_labels: bool = False,
    details: bool = False,
    json: bool = False,
    **options: Unpack[_Options],
) -> None:
    """Score a parse against gold trees.

    Args:
        gold: The right trees.
        system: A parse of the same text, tokenised in any way; - for standard input.
        against: Another parse: tests whether the two differ significantly.
        train: The training treebank: adds scores on known and unknown words.
        punctuation: Whether punctuation counts.
        full_labels: Count subtypes too. By default labels are cut at the first colon.
        details: Add scores by label, arc length and sentence length, and the commonest confusions.
        json: Write all figures as JSON.
    """
    runner, _ = start(options)

    def read(path: Path) -> depboot.Treebank:
        return read_treebank(path, options, runner)

    evaluation = depboot.evaluate(
        read(gold),
        read(system),
        against=read(against) if against else None,
        train=read(train) if train else None,
        punctuation=punctuation,
        full_labels=full_labels,
        seed=options["seed"],
    )
    if json:
        print(dumps(evaluation.to_dict(), indent=2))
        return
    from depboot.report.scores import render_evaluation
    from depboot.report.terminal import print_parts

    print_parts(render_evaluation(evaluation, details=details))

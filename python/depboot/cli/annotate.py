import sys
from collections import Counter
from contextlib import nullcontext
from json import dumps
from pathlib import Path
from typing import Annotated, Unpack

from cyclopts import Parameter, validators

import depboot
from depboot.cli.options import Common, Output, command, read_treebank, start, without
from depboot.options.annotating import CHECKED, Checking, Suggesting
from depboot.options.reading import Decoding, Keeping, RawReading, Seeding
from depboot.options.training import Auditing
from depboot.report.findings import as_line
from depboot.report.text import fenced, printable

_COUNT = Parameter(alias="-n", validator=validators.Number(gte=1))


class _Suggest(Suggesting, Keeping, RawReading, Seeding, Common): ...


class _Audit(Checking, Auditing, Decoding, Common): ...


@command
def suggest(
    model: Path,
    input: list[Path] | None = None,
    /,
    *,
    number: Annotated[int | None, _COUNT] = None,
    output: Output = None,
    exclude: list[Path] | None = None,
    **options: Unpack[_Suggest],
) -> None:
    """Pick the sentences most worth annotating, and parse them.

    Args:
        model: A model trained on the treebank so far.
        input: Files or folders of sentences to choose from. Standard input by default.
        number: How many sentences to pick, at most.
        exclude: A treebank whose sentences are annotated already. May be given several times.
    """
    runner, passed = start(options)
    from depboot.annotation.corrections import protect
    from depboot.files import refuse_overwrite
    from depboot.files.folders import files_in
    from depboot.treebank.writing import write_blocks

    inputs = input or [Path("-")]
    refuse_overwrite(output, model, *(f for path in inputs for f in files_in(path)), *exclude or ())
    # Opened first, so that a path that cannot be written is found before the parsing.
    with write_blocks(output) as writer:
        done = [read_treebank(path, passed | {"format": None}, runner) for path in exclude or ()]
        loaded = depboot.load(model)
        if output and output.is_file():
            protect(output, done, loaded.learned)
        writer.write(chosen := depboot.suggest(loaded, inputs, number, exclude=done, **passed))
    for note in writer.notes:
        runner.listener.note(note)
    runner.listener.note(f"Sentences suggested: {len(chosen):,}. Words: {chosen.word_count:,}.")


@command
def audit(
    treebank: Path,
    /,
    *,
    number: Annotated[int, _COUNT] = 50,
    sentences: Annotated[str | None, Parameter(alias="-s")] = None,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    json: bool = False,
    **options: Unpack[_Audit],
) -> None:
    """List the words of a treebank whose annotation is likeliest to be a mistake.

    Args:
        treebank: The trees to check; - for standard input.
        number: How many words to list.
        sentences: List only from these, by number from 1 or by sent_id, as in 31- for new trees.
        output: An HTML page to write, which draws each with its proposal.
        json: Write the list as JSON.
    """
    runner, passed = start(options)
    from depboot.files import atomic, refuse_overwrite
    from depboot.report.trees.sentences import choose

    if output:
        refuse_overwrite(output, treebank)
    trees = read_treebank(treebank, options, runner)
    chosen = choose(trees, sentences)
    # Opened first, so that a path that cannot be written is found before the training.
    with atomic(output) if output else nullcontext() as page:
        found = depboot.audit(trees, **without(Decoding, passed))
        found = found.filter(found["sentence"].is_in(chosen))
        listed = found.head(min(number, len(found)))
        if page:
            page.writelines(depboot.show(trees, findings=listed).page())
    if json:
        print(dumps(listed.to_dicts(), indent=2))
    for row in () if json or output else listed.to_dicts():
        print((fenced if sys.stdout.isatty() else printable)(as_line(row)))
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in Counter(listed["kind"]).most_common())
    where = f"drawn in {output}" if output else "listed"
    runner.listener.note(
        f"{len(listed):,} of {len(found):,} doubtful words are {where}: {kinds}. "
        f"Many will be right, so judge each; {CHECKED} in its MISC keeps a word off the list."
        if len(found)
        else "Nothing looks doubtful."
    )

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from depboot.cli import options
from depboot.cli.training_options import Training

ModelOutput = Annotated[Path, Parameter(alias="-o", help="The model file to write.")]


def train(
    treebank: Path,
    /,
    *,
    output: ModelOutput,
    dev: Path | None = None,
    init: Path | None = None,
    training: Training = Training(),
    format: options.Format = None,
    encoding: options.Encoding = "utf-8",
    threads: options.Threads = None,
    quiet: options.Quiet = False,
) -> None:
    """Train a model from a treebank alone.

    Args:
        treebank: The trees to learn from.
        dev: Trees to score the model on. By default a tenth of the treebank.
        init: A neural model to continue from, when the treebank has grown.
    """
    runner = options.start(threads, quiet)
    from depboot import io
    from depboot.model.file import to_bytes
    from depboot.training import train

    inputs = [treebank, dev, init, training.classes, training.vectors]
    io.refuse_overwrite(output, *filter(None, inputs))
    # Opened first, so that a path that cannot be written is found before the training.
    with io.atomic(output) as file:
        model = train(
            options.read_treebank(treebank, format, encoding, runner),
            dev=options.read_treebank(dev, format, encoding, runner) if dev else None,
            init=init,
            runner=runner,
            **vars(training),
        )
        file.write(to_bytes(model))
    scores = model.about.get("dev_scores", {}).items()
    shown = ", ".join(f"{name} {score:.2f}" for name, score in scores if score is not None)
    runner.listener.note(f"Wrote {output}." + (f" On dev: {shown}." if shown else ""))


def ensemble(*models: Path, output: ModelOutput, weight: list[float] | None = None) -> None:
    """Join models into one that votes on tags and arcs.

    Args:
        models: Two or more models. The first also segments and lemmatises.
        weight: Give it once for each model. By default all weigh the same.
    """
    from depboot import io, model

    io.refuse_overwrite(output, *models)
    model.ensemble([model.load(path) for path in models], weight).save(output)

from pathlib import Path
from typing import Annotated, Unpack

from cyclopts import Parameter

import depboot
from depboot.cli.options import Common, command, read_treebank, start, without
from depboot.cli.treebanks import Related, file_or_folder, with_lexicon
from depboot.options.reading import Decoding
from depboot.options.training import TrainingOptions

ModelOutput = Annotated[Path, Parameter(alias="-o", help="The model file to write.")]


class _Options(TrainingOptions, Decoding, Common): ...


@command
def train(
    treebank: Path,
    /,
    *,
    output: ModelOutput,
    dev: Path | None = None,
    related: Related = None,
    init: Path | None = None,
    **options: Unpack[_Options],
) -> None:
    """Train a model from a treebank alone.

    Args:
        treebank: The trees to learn from, or a UD treebank's folder.
        dev: Trees to score the model on. By default some of the treebank, or with --init none.
        init: A neural model to continue from, when the treebank has grown.
    """
    runner, passed = start(options)
    from depboot.files import atomic, refuse_overwrite
    from depboot.scoring.interval import span

    inputs = [
        treebank,
        dev,
        init,
        *(related or ()),
        *map(passed.get, ("lexicon", "classes", "vectors")),
    ]
    files = (file for path in filter(None, inputs) for file in (path, *path.glob("*.conllu*")))
    refuse_overwrite(output, *files)
    # Opened first, so that a path that cannot be written is found before the training.
    with atomic(output) as file:
        model = depboot.train(
            file_or_folder(treebank, options, runner),
            dev=read_treebank(dev, options, runner) if dev else None,
            related=[file_or_folder(path, options, runner) for path in related or ()],
            init=init,
            **without(Decoding, with_lexicon(passed)),
        )
        file.write(model.to_bytes())
    scores = model.about.get("dev_scores", {}).items()
    shown = ", ".join(f"{name} {score:.2f}" for name, score in scores if score is not None)
    if bounds := span(model.about.get("dev_intervals", {}).get("LAS")):
        shown += f". The 95% interval of LAS is {bounds}"
    where = "In cross-validation" if "folds" in model.about.get("dev", {}) else "On dev"
    runner.listener.note(f"Wrote {output}." + (f" {where}: {shown}." if shown else ""))


def ensemble(*models: Path, output: ModelOutput, weight: list[float] | None = None) -> None:
    """Join models into one that votes on tags and arcs.

    Args:
        models: Two or more models. The first also segments and lemmatises.
        weight: Give it once for each model. By default all weigh the same.
    """
    from depboot.files import refuse_overwrite

    refuse_overwrite(output, *models)
    depboot.ensemble([depboot.load(path) for path in models], weight).save(output)

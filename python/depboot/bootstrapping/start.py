"""Where the papers' strategies start: the treebank, with word classes and any silver trees."""

from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from depboot._native import Corpus, WordClasses
from depboot.bootstrapping.pool import parsed_blocks
from depboot.bootstrapping.study import Candidate, Study
from depboot.class_options import LdaOptions, Method, checked_sizes, require_range
from depboot.errors import DepbootError
from depboot.model import Model
from depboot.model.pipeline import with_confidence
from depboot.treebank import Treebank
from depboot.word_classes import classes


@dataclass(frozen=True)
class Clustering:
    """How to find word classes in a run's raw text. `depboot.classes` describes the fields."""

    method: Method = "exchange"
    size: int | None = None
    min_count: int = 1
    lda: LdaOptions = field(default_factory=partial(LdaOptions, "governors"))

    def __post_init__(self) -> None:
        checked_sizes(self.method, self.size)
        require_range("class_min_count", self.min_count, 1, 10**9)

    def settings(self) -> dict[str, Any]:
        return asdict(self) | ({} if self.method == "lda" else {"lda": None})

    def of(self, study: Study, baseline: Model) -> WordClasses:
        if self == Clustering():
            return study.material.classes
        induce = partial(self._induce, study, baseline)
        stage = partial(study.folder.stage, "induced-classes", WordClasses, induce)
        return study.shelf.once(study.material, (self, baseline), stage)

    def _induce(self, study: Study, baseline: Model) -> WordClasses:
        material, is_lda = study.material, self.method == "lda"
        parts = [study.split.gold, material.silver]
        sure = [np.ones(part.word_count) for part in parts]
        if is_lda and len(material.raw) and (self.lda.context != "neighbours" or self.lda.backoff):
            with study.runner.listener.task("Parsing raw text for LDA") as progress:
                for trees, confidence in parsed_blocks(study, baseline):
                    parts.append(trees)
                    sure.append(confidence.astype(np.float64))
                    progress(sum(map(len, parts[2:])) / len(material.raw))
        else:
            parts.append(material.raw)
        text = Treebank.from_corpus(Corpus.concat(parts))
        if is_lda and self.lda.min_confidence:
            text = with_confidence(text, np.concatenate(sure))
        return classes(
            text,
            method=self.method,
            size=self.size,
            min_count=self.min_count,
            seed=study.recipe.seed,
            runner=study.runner,
            **(vars(self.lda) if is_lda else {}),
        ).native


@dataclass(frozen=True)
class Start:
    baseline: Candidate
    first: Candidate
    """The learner with all but the sentences that a strategy is going to add."""
    gains: list[tuple[str, Candidate, Candidate]]


def start(study: Study, clustering: Clustering | None) -> Start:
    """Classes that the user brings take the place of `clustering`."""
    if study.budget is not None:
        raise DepbootError("--budget applies only to the strategy teach. Use --iterations.")
    recipe, steps = study.recipe, [study.baseline()]
    sources = []
    if recipe.classes is None and clustering is not None:
        recipe = replace(recipe, classes=clustering.of(study, steps[0].model))
    learner = study.learner(classes=recipe.classes)
    if recipe != steps[0].recipe:
        known = {
            "word classes": recipe.classes,
            "vectors": recipe.vectors,
            "encoder": recipe.encoder,
        }
        source = " and ".join(name for name, part in known.items() if part is not None)
        sources.append(source.capitalize())
        steps.append(study.train(f"With {source}", learner))
    if silver := study.material.silver:
        sources.append("Silver trees")
        steps.append(study.train("With the silver trees", learner, silver))
    return Start(steps[0], steps[-1], list(zip(sources, steps, steps[1:], strict=False)))

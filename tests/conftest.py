from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

import depboot
from depboot.cli import main
from depboot.demo_data import turkish
from planted_text import conllu, sample, trained
from support import PARSERS, quick

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def cases():
    return Path(__file__).parent / "cases"


@pytest.fixture(scope="session")
def train():
    return turkish("train")


@pytest.fixture(scope="session")
def dev():
    return turkish("dev")


@pytest.fixture(scope="session")
def held_out():
    """The test split."""
    return turkish("test")


@pytest.fixture(scope="session")
def few_trees(train):
    return train[:1200:10]


@pytest.fixture(scope="session")
def few_dev(dev):
    return dev[:60]


@pytest.fixture(scope="session")
def model_of(few_trees, few_dev):
    """A tiny model for a parser and options, trained once."""

    @cache
    def model_of(parser, **options):
        if parser == "ensemble":
            return depboot.ensemble([model_of(kind, **options) for kind in PARSERS], [1, 1, 0.5])
        return depboot.train(few_trees, dev=few_dev, **quick(parser) | options)

    return model_of


@pytest.fixture(scope="session", params=[*PARSERS, "ensemble"])
def any_model(request, model_of):
    return model_of(request.param)


@pytest.fixture(scope="session")
def model_file(model_of, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "tiny.depboot"
    model_of("transition").save(path)
    return path


@pytest.fixture(scope="session")
def contracting(model_of, tmp_path_factory):
    """A model whose segmenter has multiword tokens: `du` is `de le`, and `donnelui` `donne lui`."""
    segmenter = trained(tmp_path_factory.mktemp("contracting"), conllu(sample(300)))
    return replace(model_of("transition"), segmenter=segmenter)


@pytest.fixture
def command(capsys):
    """Runs a command that must succeed, and returns its output."""

    def command(*arguments):
        main([str(argument) for argument in arguments])
        return capsys.readouterr().out

    return command


@pytest.fixture
def refusal(command, capsys):
    """Runs a command that must fail, and returns its message."""

    def refusal(*arguments):
        with pytest.raises(SystemExit, match=r"^1$"):
            command(*arguments)
        return capsys.readouterr().err.splitlines()[-1]

    return refusal

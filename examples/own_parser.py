"""Another toolkit's parser, as a labeller in co-training and as a member of the teacher's ensemble.

    python examples/own_parser.py TRAIN DEV RAW COMMAND...

COMMAND reads CoNLL-U and writes it parsed, as `udpipe --tag --parse my.udpipe` does. It must not
have been trained on DEV. RAW holds one sentence a line, with spaces between words.
"""

import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import depboot
from depboot.progress import Runner


@dataclass
class Toolkit(depboot.Parser):
    """A parser that is ready. One that should learn from the treebank also defines `train`."""

    name = "toolkit"

    command: list[str]

    def parse(self, corpus: depboot.Corpus, runner: Runner, scored: bool) -> depboot.Corpus:
        words = depboot.Treebank.from_corpus(corpus).to_conllu().encode()
        with tempfile.TemporaryDirectory() as folder:
            with Path(folder, "parsed.conllu").open("wb") as parsed:
                subprocess.run(self.command, input=words, stdout=parsed, check=True)
            return depboot.read(parsed.name).to_corpus()


if __name__ == "__main__":
    train, dev, raw, *command = sys.argv[1:]
    for name, options in {"co-training": {"iterations": 2}, "teach": {}}.items():
        strategy = depboot.strategy(name, labeller=[Toolkit(command)], **options)
        run = depboot.bootstrap(train, dev=dev, raw=raw, tokenized=True, strategy=strategy)
        print(f"{name}: {run.verdict}")

"""Times every feature, through the command and through Python, beside its peer in the same run.

    python benches/speed.py DATA PEERS RUNS [--only parse latency ...] [--plot FILE.svg]

DATA and RUNS are the folders of `accuracy.py`, which must have run for hi, hu and fr. PEERS holds
`LANGUAGE.udpipe` and `hi.spacy.tar.gz`. Needs the dependency groups `dev` and `peers`, and Linux.
Everything runs on one thread unless its row says otherwise. Keep the machine otherwise idle.
"""

import os

os.environ["POLARS_MAX_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np
import peers
from accuracy import raw_files, splits
from peers import seconds

import depboot
from depboot.io import read_raw

LARGE, SMALL = 3_000_000, 20_000
KINDS = ("fast", "model")


@dataclass(frozen=True)
class Row:
    job: str
    seconds: float
    words: int | None = None
    megabytes: float | None = None
    peer: "Row | None" = None
    las: float | None = None

    @property
    def rate(self) -> float:
        return (self.words or 1) / self.seconds

    def __str__(self) -> str:
        cells = [
            self.job,
            f"{self.seconds:.2f} s" if self.seconds >= 1 else f"{1000 * self.seconds:.3g} ms",
            f"{float(f'{self.rate:.3g}'):,.0f}" if self.words else "",
            f"{self.rate / self.peer.rate:.3g} × {self.peer.job}" if self.peer else "",
            f"{self.megabytes:,.0f}" if self.megabytes else "",
            f"{self.las:.1f}" if self.las else "",
        ]
        return f"| {' | '.join(cells)} |"


def command(job: str, *arguments: object, threads: int | None = 1, **row: object) -> Row:
    """A whole process. GNU time reports its own child's peak memory, free of ours."""
    limit = [] if threads is None else ["--threads", str(threads), "--quiet"]
    line = ["time", "-f%M", sys.executable, "-m", "depboot", *map(str, arguments), *limit]
    began = time.perf_counter()
    done = subprocess.run(line, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    return Row(
        job, time.perf_counter() - began, megabytes=int(done.stderr.split()[-1]) / 1024, **row
    )


def quickest(work: Callable[[], Row], repeats: int) -> Row:
    return min((work() for _ in range(repeats)), key=lambda row: row.seconds)


class Bench:
    def __init__(self, data: Path, models: Path, runs: Path, scratch: Path) -> None:
        self.data, self.peers, self.runs, self.scratch = data, models, runs, scratch
        self.out = scratch / "out.conllu"
        self.text, self.file, self.udpipe = (
            cache(self._text),
            cache(self._file),
            cache(self._udpipe),
        )
        self.points: list[Row] = []

    def model(self, language: str, kind: str) -> Path:
        return self.runs / language / f"{kind}.depboot"

    def trees(self, language: str, split: str) -> Path:
        return self.data / "treebanks" / language / f"{split}.conllu.gz"

    def las(self, language: str, model: Path) -> float:
        test = depboot.read(self.trees(language, "test"))
        return depboot.evaluate(test, depboot.load(model).parse(test)).las

    def write(self, name: str, treebank: depboot.Treebank) -> Path:
        treebank.write(self.scratch / name)
        return self.scratch / name

    def _text(self, language: str, words: int) -> depboot.Treebank:
        """Distinct sentences of raw text, as many as there are up to `words`."""
        if words < LARGE:
            text = self.text(language, LARGE)
        else:
            text = depboot.Treebank.concat(
                read_raw(raw_files(self.data, language), {"tokenized": True})
            )
        return text[: int(np.searchsorted(text.starts, words))]

    def _file(self, language: str, words: int) -> Path:
        return self.write(f"{language}-{words}.conllu", self.text(language, words))

    def _udpipe(self, language: str) -> Row:
        peer, text = peers.UDPipe(self.peers / f"{language}.udpipe"), self.text(language, SMALL)
        test, conllu = depboot.read(self.trees(language, "test")), text.to_conllu()
        self.out.write_text(
            peer.parse(depboot.Treebank.from_corpus(test.to_corpus(())).to_conllu())
        )
        las = depboot.evaluate(test, self._regrouped(test)).las
        return Row("UDPipe", seconds(lambda: peer.parse(conllu)), text.word_count, las=las)

    def _regrouped(self, test: depboot.Treebank) -> depboot.Treebank:
        """The peer's parse of bare words, with the test set's multiword tokens back in."""
        return test.with_analysis(depboot.read(self.out).to_corpus())

    def parse_row(self, job: str, language: str, model: Path, words: int, **options: object) -> Row:
        count, file = self.text(language, words).word_count, self.file(language, words)
        options = {"peer": self.udpipe(language), "las": self.las(language, model), **options}
        job = f"`parse`, {job}, {language}, {count:,} words"
        return command(job, "parse", model, file, "-o", self.out, words=count, **options)

    def parse(self) -> Iterator[Row]:
        for language in ("hi", "hu", "fr"):
            peer = self.udpipe(language)
            yield Row(f"UDPipe, {language}", peer.seconds, peer.words, las=peer.las)
            for kind in KINDS:
                words = LARGE if kind == "fast" or language == "hi" else LARGE // 6
                yield (row := self.parse_row(kind, language, self.model(language, kind), words))
                if language == "hi":
                    self.points.append(row)
                    yield self.parse_row(
                        f"{kind} on two threads", "hi", self.model("hi", kind), words,
                        threads=2, peer=Row("one thread", row.seconds, row.words),
                    )  # fmt: skip
                    yield self.parse_row(kind, "hi", self.model("hi", kind), SMALL)
        spacy = peers.Spacy(self.peers / "hi.spacy.tar.gz", self.scratch)
        test, text = depboot.read(self.trees("hi", "test")), self.text("hi", SMALL)
        parsed = [token for doc in spacy.parse(_lists(test)) for token in doc]
        heads = [0 if token.head == token else token.head.i + 1 for token in parsed]
        labels = [token.dep_.lower().partition(":")[0] for token in parsed]
        gold = [label.partition(":")[0] for label in test.words["deprel"]]
        las = 100 * np.mean((test.heads == heads) & (np.array(labels) == gold))
        yield (
            row := Row(
                "spaCy, hi", seconds(lambda: spacy.parse(_lists(text))), text.word_count, las=las
            )
        )
        self.points += [self.udpipe("hi"), row]

    def python(self) -> Iterator[Row]:
        text, peer = self.text("hi", LARGE // 6), self.udpipe("hi")
        words = next(words for words in _lists(self.text("hi", SMALL)) if len(words) == 20)
        one, udpipe = depboot.Treebank.from_words([words]), peers.UDPipe(self.peers / "hi.udpipe")
        conllu = one.to_conllu()
        quick = Row("UDPipe", seconds(lambda: udpipe.parse(conllu), 30))
        for kind in KINDS:
            path = self.model("hi", kind)
            yield Row(f"`load`, {kind}", seconds(lambda path=path: depboot.load(path), 5))
            parse = depboot.load(path).parse
            took = seconds(lambda parse=parse: parse(words), 200)
            yield Row(f"`model.parse`, {kind}, one sentence of 20 words", took, peer=quick)
            took = seconds(lambda parse=parse: parse(text, threads=1))
            yield Row(f"`model.parse`, {kind}, a treebank", took, text.word_count, peer=peer)
            file = self.write("one.conllu", one)
            job = f"`parse`, {kind}, one sentence"
            yield quickest(partial(command, job, "parse", path, file), 5)
        yield quickest(lambda: command("`--help`", "--help", threads=None), 5)

    def running_text(self) -> Iterator[Row]:
        model, file = self.model("fr", "fast"), self.scratch / "fr.txt"
        file.write_text("\n".join(" ".join(words) for words in _lists(self.text("fr", LARGE))))
        tokens = self.parse_row("fast", "fr", model, LARGE)
        peer = Row("from tokens", tokens.seconds, tokens.words)
        job = "`parse`, fast, fr, running text"
        yield command(job, "parse", model, file, "-o", self.out, words=tokens.words, peer=peer)

    def files(self) -> Iterator[Row]:
        text = self.text("hi", LARGE // 3)
        parsed = depboot.load(self.model("hi", "fast")).parse(text)
        file, count = self.write("parsed.conllu", parsed), text.word_count
        peer = Row("UDPipe", seconds(lambda: peers.udpipe_read(file.read_text())), count)
        yield Row(
            "`read`, to `words`", seconds(lambda: depboot.read(file).words, 3), count, peer=peer
        )
        whole = depboot.read(file)
        yield Row("`write`", seconds(lambda: whole.write(self.out), 3), count)
        yield command("`convert`", "convert", file, "--to", "conllx", "-o", self.out, words=count)
        part = parsed[: len(parsed) // 20]
        small = self.write("part.conllu", part)
        peer = Row("udeval", seconds(lambda: peers.udeval(small, small)), part.word_count)
        other = self.write("other.conllu", depboot.load(self.model("hu", "fast")).parse(text))
        yield Row(
            "`evaluate`, from files",
            seconds(lambda: depboot.evaluate(file, other), 2),
            count,
            peer=peer,
        )
        yield command("`evaluate`, command", "evaluate", file, other, words=count, peer=peer)
        yield command("`info`", "info", file, words=count, threads=None)
        yield command(
            "`show`, as a page",
            "show",
            small,
            "-s",
            "1-200",
            "-o",
            self.scratch / "a.html",
            threads=None,
        )

    def training(self) -> Iterator[Row]:
        """With the parsers so made, on ordinary and on hard input."""
        words = depboot.Treebank.from_words(
            np.array(self.text("hi", 120_000).words["form"])[:96_000].reshape(-1, 1200).tolist()
        )
        long = self.write("long.conllu", words)
        for parser in ("transition", "graph", "neural"):
            model = self.scratch / f"{parser}.depboot"
            trees = self.trees("hi", "train"), "--dev", self.trees("hi", "dev")
            yield command(
                f"`train`, {parser}, hi", "train", *trees, "--parser", parser, "-o", model
            )
            if parser == "graph":
                yield (row := self.parse_row("graph", "hi", model, LARGE // 6))
                self.points.append(row)
            job = f"`parse`, {parser}, sentences of 1,200 words"
            yield command(job, "parse", model, long, "-o", self.out, words=words.word_count)

    def many_labels(self) -> Iterator[Row]:
        """Hungarian, with each label split by the tags of the word and of its head."""
        train = splits(self.data, "hu")[0]
        table, rows = train.words, np.repeat(train.starts, train.lengths) + train.heads - 1
        labels = (
            table["deprel"]
            + ":"
            + table["upos"]
            + table["upos"].gather(np.maximum(rows, 0).astype(int))
        )
        names, codes = np.unique(labels.to_list(), return_inverse=True)
        split = train.to_corpus().with_column("deprel", codes.astype(np.uint32), names.tolist())
        file, model = (
            self.write("labels.conllu", train.with_analysis(split)),
            self.scratch / "labels",
        )
        for parser in ("transition", "graph", "neural"):
            job = f"{parser}, {len(names)} labels"
            options = "--dev", self.trees("hu", "dev"), "--parser", parser, "-o", model
            yield command(f"`train`, {job}", "train", file, *options)
            yield self.parse_row(job, "hu", model, LARGE // 10)

    def tools(self) -> Iterator[Row]:
        raw = [*raw_files(self.data, "hi"), "--tokenized", "-o", self.scratch / "classes"]
        count = sum(block.word_count for block in read_raw(raw[:-3], {"tokenized": True}))
        for method in ("exchange", "brown"):
            yield command(f"`classes`, {method}", "classes", *raw, "--method", method, words=count)
        model, text = self.model("hi", "fast"), self.text("hi", LARGE // 6)
        file = self.file("hi", LARGE // 6)
        yield command("`suggest`", "suggest", model, file, "-n", 50, words=text.word_count)
        yield command(
            "`parse --confidence`, fast",
            "parse",
            model,
            file,
            "--confidence",
            words=text.word_count,
        )

    def bootstrap(self) -> Iterator[Row]:
        trees = self.trees("hi", "train"), "--dev", self.trees("hi", "dev")
        options = (
            "--raw",
            *raw_files(self.data, "hi"),
            "--tokenized",
            "--overwrite",
            "-o",
            self.scratch / "run",
        )
        yield (one := command("`bootstrap`, hi", "bootstrap", *trees, *options))
        peer = Row("one thread", one.seconds)
        yield command(
            "`bootstrap`, hi, two threads", "bootstrap", *trees, *options, threads=2, peer=peer
        )

    def kernels(self) -> Iterator[Row]:
        """Hands corpora and models to the criterion benches, which print their own figures."""
        fast, model = (depboot.load(self.model("hi", kind)) for kind in KINDS)
        parts = {
            "gold": splits(self.data, "hi")[0].to_corpus(),
            "text": self.text("hi", 100_000).to_corpus(),
            "classes": fast.parser.classes,
            "tagger": fast.parser.tagger,
            "transition": fast.parser.core,
            "neural": model.parser.core,
        }
        for name, part in parts.items():
            (self.scratch / name).write_bytes(part.to_bytes())
        environment = os.environ | {"DEPBOOT_BENCH": str(self.scratch)}
        subprocess.run(["cargo", "bench"], env=environment, cwd=Path(__file__).parent, check=True)
        yield from ()

    def scale(self) -> Iterator[Row]:
        """Memory on 1M and 100M words, of sentences spliced at random so that all are distinct."""
        halves = [
            (" ".join(w[: len(w) // 2]), " ".join(w[len(w) // 2 :]))
            for w in _lists(self.text("hi", LARGE))
        ]
        (firsts, lasts), random = np.array(halves, object).T, np.random.default_rng(0)
        file, model = self.scratch / "large.txt", self.model("hi", "fast")
        for copies in (1 / 3, 100 / 3):
            with file.open("w") as out:
                for count in [len(halves)] * int(copies) + [int(copies % 1 * len(halves))]:
                    pairs = zip(firsts[:count], random.permutation(lasts), strict=False)
                    out.writelines(f"{first} {second}\n" for first, second in pairs)
            words = round(copies * LARGE)
            job = f"`parse`, fast, {words:,} words, two threads"
            yield command(job, "parse", model, file, "--tokenized", threads=2, words=words)
        trees = self.trees("hi", "train"), "--dev", self.trees("hi", "dev")
        options = "--raw", file, "--tokenized", "-o", self.scratch / "large"
        job = f"`bootstrap`, hi, {words:,} words, two threads"
        yield command(job, "bootstrap", *trees, *options, threads=2)

    def udpipe_training(self) -> Iterator[Row]:
        yield Row(
            "UDPipe's training, hi", seconds(lambda: peers.udpipe_train(splits(self.data, "hi")[0]))
        )


def _lists(treebank: depboot.Treebank) -> list[list[str]]:
    return treebank.words.group_by("sentence", maintain_order=True).agg("form")["form"].to_list()


def plot(points: list[Row], path: Path) -> None:
    from matplotlib.figure import Figure

    axes = (figure := Figure(figsize=(6.4, 3.6), layout="constrained")).subplots()
    for row in points:
        ours = row.job.startswith("`")
        name = f"depboot {row.job.split(', ')[1]}" if ours else row.job.partition(",")[0]
        axes.plot(row.rate, row.las, "o", color="#1f6feb" if ours else "#6e7781")
        axes.annotate(name, (row.rate, row.las), (0, 7), textcoords="offset points", ha="center")
    axes.set(xscale="log", xlabel="Words a second, one thread", ylabel="Test LAS, Hindi")
    axes.margins(0.12, 0.15)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, metadata={"Date": None})


def main() -> None:
    parts = ["parse", "python", "running_text", "files", "training", "many_labels", "tools"]
    parts += ["bootstrap", "scale", "udpipe_training", "kernels"]
    options = argparse.ArgumentParser(description=__doc__)
    for folder in ("data", "peers", "runs"):
        options.add_argument(folder, type=Path)
    options.add_argument("--only", nargs="+", choices=parts, default=parts)
    options.add_argument("--plot", type=Path)
    args = options.parse_args()
    print("| Job | Time | Words/s | Speed beside | Peak MB | LAS |\n|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(args.data, args.peers, args.runs, Path(scratch))
        for part in args.only:
            for row in getattr(bench, part)():
                print(row, flush=True)
    if args.plot:
        plot(bench.points, args.plot)


if __name__ == "__main__":
    main()

from pathlib import Path
from typing import Annotated

from cyclopts import Group, Parameter

from depboot.class_options import Context, Method
from depboot.cli import options

_LDA = Parameter(group=Group("With --method lda", sort_key=1))


def classes(
    raw: list[Path],
    /,
    *,
    output: options.Output = None,
    method: Method = "exchange",
    size: Annotated[list[int] | None, Parameter(alias=("--classes", "--topics"))] = None,
    min_count: int = 1,
    vocabulary: int = 120_000,
    max_words: int | None = None,
    model: Path | None = None,
    context: Annotated[Context | None, _LDA] = None,
    iterations: Annotated[int, _LDA] = 1000,
    alpha: Annotated[float, _LDA] = 0.1,
    beta: Annotated[float, _LDA] = 0.1,
    best: Annotated[int, _LDA] = 1,
    backoff: Annotated[int, _LDA] = 0,
    stop_words: Annotated[int, _LDA] = 0,
    min_confidence: Annotated[float, _LDA] = 0.0,
    seed: options.Seed = 0,
    format: options.Format = None,
    encoding: options.Encoding = "utf-8",
    tokenized: options.Tokenized = False,
    presegmented: options.Presegmented = False,
    text_column: options.TextColumn = "text",
    threads: options.Threads = None,
    quiet: options.Quiet = False,
) -> None:
    """Sort the words of raw text into classes.

    Args:
        raw: Files or folders of text, or CoNLL files.
        method: Exchange clustering, Brown clustering (written as a paths file), or LDA.
        size: How many classes: 100, or for exchange 48, 192 and 512 (give it up to four times).
        min_count: Rarer words get no class, and LDA does not use them as contexts.
        vocabulary: At most this many words get a class, the commonest.
        max_words: Read only so many words. LDA stops at 10 million unless told.
        model: Splits running text, and tags and parses for LDA in place of the input's own trees.
        context: Governors with --model, else neighbours. Wide adds grandparents and children.
        iterations: Sweeps of the sampler.
        alpha: The prior count of each topic for a word.
        beta: The prior count of each context in a topic.
        best: Give each word its best 1 or 2 topics.
        backoff: Replace words rarer than this by their tags.
        stop_words: Do not use this many of the commonest words as contexts.
        min_confidence: Do not use arcs that are less probable than this.
    """
    runner = options.start(threads, quiet)
    import depboot
    from depboot.io.output import atomic_content, refuse_overwrite
    from depboot.io.raw import files_in
    from depboot.word_classes.file import to_bytes

    inputs = [file for path in raw for file in (files_in(path) if path.is_dir() else [path])]
    refuse_overwrite(output, *inputs, *filter(None, [model]))
    # Opened first, so that a bad name is found before the work.
    with atomic_content(output) as file:
        found = depboot.classes(
            raw,
            method=method,
            size=size,
            min_count=min_count,
            vocabulary=vocabulary,
            max_words=max_words,
            model=depboot.load(model) if model else None,
            context=context,
            iterations=iterations,
            alpha=alpha,
            beta=beta,
            best=best,
            backoff=backoff,
            stop_words=stop_words,
            min_confidence=min_confidence,
            seed=seed,
            format=format,
            encoding=encoding,
            tokenized=tokenized,
            presegmented=presegmented,
            text_column=text_column,
            runner=runner,
        )
        file.write(to_bytes(found))
    runner.listener.note(f"Sorted {len(found):,} words into {len(found.members()):,} classes.")

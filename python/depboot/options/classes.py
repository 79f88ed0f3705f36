"""The options for making word classes, checked before any text is read."""

from collections.abc import Sequence
from typing import Annotated, Literal, TypeAlias, TypedDict

from depboot.errors import DepbootError
from depboot.options.declare import Option, changed, flag, require_range
from depboot.options.reading import Seeding

ClassMethod: TypeAlias = Literal["exchange", "brown", "lda"]
LdaContext: TypeAlias = Literal["neighbours", "governors", "wide"]

_DEFAULT_SIZES = {"exchange": [48, 192, 512], "brown": [100], "lda": [100]}
_MAX_SIZE = {"exchange": 4096, "brown": 2000, "lda": 1024}

# The strategies take these too, under longer names.
MinCount = Annotated[int, Option(1, "Rarer words get no class, and are no contexts.", (1, 10**9))]
Context = Annotated[
    LdaContext | None,
    Option(
        None,
        "What describes a word: its governors if a model parses, else its neighbours. Wide adds "
        "grandparents and children to governors.",
    ),
]
Sweeps = Annotated[int, Option(1000, "Sweeps of the sampler.", (1, 10**9))]
Best = Annotated[int, Option(1, "Give each word its best 1 or 2 topics.", (1, 2))]
Backoff = Annotated[int, Option(0, "Replace words rarer than this by their tags.", (0, 10**9))]
StopWords = Annotated[int, Option(0, "So many of the commonest words are no contexts.", (0, 10**9))]
MinConfidence = Annotated[float, Option(0.0, "Do not use less probable arcs.", (0, 1))]


class LdaOptions(TypedDict, total=False):
    context: Context
    iterations: Sweeps
    alpha: Annotated[float, Option(0.1, "The prior count of a topic for a word.", (1e-6, 1000))]
    beta: Annotated[float, Option(0.1, "The prior count of a context in a topic.", (1e-6, 1000))]
    best: Best
    backoff: Backoff
    stop_words: StopWords
    min_confidence: MinConfidence


class ClassOptions(LdaOptions, Seeding, total=False):
    method: Annotated[
        ClassMethod,
        Option("exchange", "Exchange clustering, Brown clustering (as a paths file), or LDA."),
    ]
    size: Annotated[
        int | Sequence[int] | None,
        Option(
            None,
            "How many classes: 100, or for exchange 48, 192 and 512 (up to four sizes).",
            typed_as=list[int],
            alias=("--classes", "--topics"),
        ),
    ]
    min_count: MinCount
    vocabulary: Annotated[
        int, Option(120_000, "At most this many words get a class, the commonest.", (1, 10**9))
    ]
    max_words: Annotated[
        int | None,
        Option(None, "Read only so many words. LDA stops at 10 million unless told.", (1, 10**15)),
    ]


def checked_sizes(options: ClassOptions, *, parses: bool) -> list[int]:
    """The numbers of classes, unless the options contradict each other or the lack of a parser."""
    method, size = options["method"], options["size"]
    sizes = sorted([size] if isinstance(size, int) else size or _DEFAULT_SIZES[method])
    if len(sizes) > (4 if method == "exchange" else 1):
        raise DepbootError("Give one --size, or up to four with --method exchange.")
    for each in sizes:
        require_range("size", each, 2, _MAX_SIZE[method])
    if options["min_confidence"] and context_of(options, parses=parses) == "neighbours":
        raise DepbootError("--min-confidence filters arcs: use --context governors or wide.")
    for name, value in changed(LdaOptions, options).items():
        if method != "lda" and value != "neighbours":
            raise DepbootError(f"{flag(name)} applies only to --method lda.")
    return sizes


def context_of(options: ClassOptions, *, parses: bool) -> LdaContext:
    by_parse = parses and options["method"] == "lda"
    return options["context"] or ("governors" if by_parse else "neighbours")

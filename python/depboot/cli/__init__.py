"""The `depboot` command. Each subcommand is a thin shell over the function of the same name.

Command modules reach the rest of depboot only inside their functions, so that `--help` is quick and
`--threads` is known before polars starts.
"""

import io
import os
import signal
import sys
from collections.abc import Sequence

from cyclopts import App, Parameter

from depboot.errors import DepbootError
from depboot.report.text import tell

# Name: (module of this package with a function of that name, summary). Listed in this order.
COMMANDS = {
    "demo": ("bootstrap", "Bootstrap a Turkish parser, to see depboot at work."),
    "bootstrap": ("bootstrap", "Train the best parser that a treebank and raw text allow."),
    "train": ("train", "Train a model from a treebank alone."),
    "parse": ("parse", "Tag, lemmatise and parse texts, tables of texts or CoNLL files."),
    "serve": ("serve", "Serve models to UDPipe's clients, and on a web page."),
    "evaluate": ("evaluate", "Score a parse against gold trees."),
    "classes": ("classes", "Sort the words of raw text into classes."),
    "experiment": ("experiment", "Compare methods over treebanks, raw corpora and seeds."),
    "suggest": ("annotate", "Pick the sentences most worth annotating, and parse them."),
    "audit": ("annotate", "List the arcs of a treebank that are likeliest to be mistakes."),
    "show": ("inspect", "Draw trees in the terminal or as a page."),
    "info": ("inspect", "Describe a treebank, a model or a class file."),
    "ensemble": ("train", "Join models into one that votes."),
    "convert": ("convert", "Rewrite a treebank or a text in a CoNLL format, or as a table."),
}


def _version() -> str:
    from depboot._native import __version__

    return __version__


def build_app() -> App:
    app = App(
        name="depboot",
        help="A small treebank and raw text in, a fast and accurate dependency parser out.",
        version=_version,
        version_format="plaintext",
        # Markdown would import a parser and a syntax highlighter.
        help_format="plaintext",
        default_parameter=Parameter(negative=()),
        result_action="return_none",
    )
    for place, (name, (module, summary)) in enumerate(COMMANDS.items()):
        app.command(f"depboot.cli.{module}:{name}", help=summary, sort_key=place)
    app.register_install_completion_command(help="Make Tab complete commands and options.")
    return app


def _explain(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "Out of memory. Try less text, or fewer --threads."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return str(error)


def _discard_output() -> None:
    """Keeps Python from complaining at exit about output that it cannot flush."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def main(arguments: Sequence[str] | None = None) -> None:
    if arguments is None:
        # Unwinding removes half-written files.
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A file or a pipe gets UTF-8, like all output, and a terminal what it can show.
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="replace")
    try:
        build_app()(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        _discard_output()
    except KeyboardInterrupt:
        sys.exit(130)
    except (DepbootError, OSError, MemoryError) as error:
        tell(f"depboot: {_explain(error)}")
        try:
            sys.stdout.flush()
        except OSError:
            _discard_output()
        sys.exit(1)

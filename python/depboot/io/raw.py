"""Raw text from any mix of files, folders and treebanks."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from depboot._native import Segmenter
from depboot.files.stream import EncodingError, Progress, as_path
from depboot.io.inputs import RawSource, gather, listed
from depboot.io.reading import Reader
from depboot.options.declare import pick
from depboot.options.reading import RawReading, Reading, Running
from depboot.progress import Runner
from depboot.segment import id_texts
from depboot.treebank import Treebank
from depboot.treebank.asides import Asides, Kind


def inputs_of(sources: RawSource | Iterable[RawSource]) -> list[Path | Treebank | None]:
    """With each folder's files in its place. `None` is standard input."""
    inputs = gather(listed(sources))
    return [one if isinstance(one, Treebank) else as_path(one.location) for one in inputs]


def read_raw(
    sources: RawSource | Iterable[RawSource],
    options: Reading,
    segmenter: Segmenter | None = None,
    *,
    threads: int | None = None,
    progress: Progress | None = None,
    annotated: bool = False,
    apart: bool = False,
) -> Iterator[Treebank]:
    """Blocks of word forms, bare unless `annotated`. The caller drops over-long sentences.

    Args:
        options: Their `runner`, if they have one, hears of empty texts and of files left out.
        apart: No block holds more than one file.
    """
    reading = pick(RawReading, options)
    reading["encoding"] = reading["raw_encoding"] or reading["encoding"]
    reader = Reader(
        reading,
        segmenter,
        replace(pick(Running, options)["runner"] or Runner(), threads=threads),
        comments="sentences" if annotated else "none",
        origins=("texts" if reading["id_column"] else "rows") if annotated else "none",
        limited=False,
        apart=apart,
    )
    try:
        for block in reader.blocks(gather(listed(sources)), progress):
            kept = _credited(block) if annotated else Treebank.from_corpus(block.to_corpus(()))
            yield replace(kept, source=block.source)
    except EncodingError as error:
        if "raw_encoding" not in options:
            raise
        raise EncodingError(str(error).replace("with --encoding", "with --raw-encoding")) from None


def _credited(block: Treebank) -> Treebank:
    """Each sentence names its document, as it may be picked without its neighbours."""
    if block.origins is None:
        return block
    names = id_texts(block.origins.ids)
    lines = [f"# document = {names[at]}" for at in block.origins.documents.tolist()]
    credits = Asides.of(2 * block.starts, Kind.COMMENT, lines)
    return replace(block, asides=Asides.merge([credits, block.asides]), origins=None)

"""The model file: a zip archive of a JSON manifest and the parts' weights. Loading runs no code."""

import io
import json
import os
import zipfile
import zlib
from dataclasses import asdict
from pathlib import Path
from typing import Any, BinaryIO

from depboot import _native as native
from depboot.errors import DepbootError
from depboot.io.stream import name_of, open_input
from depboot.model.confidence import Confidence
from depboot.model.context import Context, Encoder
from depboot.model.pipeline import Ensemble, Model, ensemble
from depboot.pretrained import PretrainedEncoder

FORMAT = 1
_MANIFEST = "depboot.json"
PARTS: dict[str, tuple[Any, ...]] = {
    "parser": (native.NeuralParser, native.GraphParser, native.TransitionParser),
    "tagger": (native.Tagger,),
    "guesser": (native.LabelGuesser,),
    "lemmatizer": (native.Lemmatizer,),
    "segmenter": (native.Segmenter,),
    "classes": (native.WordClasses,),
}


def to_bytes(model: Model) -> bytes:
    """The same model always gives the same bytes."""
    files: dict[str, bytes] = {}
    manifest = json.dumps({"format": FORMAT, "model": _describe(model, files)}, indent=1)
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, data in {_MANIFEST: manifest.encode(), **files}.items():
            archive.writestr(zipfile.ZipInfo(name), data)
    return out.getvalue()


def save(model: Model, path: str | os.PathLike[str]) -> None:
    from depboot.io import atomic

    with atomic(path) as file:
        file.write(to_bytes(model))


def _describe(model: Model, files: dict[str, bytes]) -> dict[str, Any]:
    entry: dict[str, Any] = {"about": dict(model.about), "given_tags": model.given_tags}
    for name in PARTS:
        part = getattr(model, name)
        if isinstance(part, Ensemble):
            entry["members"] = [[_describe(one, files), weight] for one, weight in part.members]
        elif part is not None:
            data = part.to_bytes()
            # Members of an ensemble often share a part, which is then stored once.
            same = (file for file, stored in files.items() if stored == data)
            file = next(same, f"{len(files)}-{name}.bin")
            files[file] = data
            entry[name] = {"type": type(part).__name__, "file": file}
    if model.confidence:
        entry["confidence"] = asdict(model.confidence)
    if context := model.context:
        encoder = context.encoder
        named = asdict(encoder) if isinstance(encoder, PretrainedEncoder) else None
        entry["context"] = {"encoder": named, "mean": context.mean, "spread": context.spread}
    return entry


def load(path: str | os.PathLike[str], *, encoder: Encoder | None = None) -> Model:
    """Opens a model file.

    Args:
        encoder: For a model that was trained with your own encoder object, that object.
    """
    if Path(path).is_dir():
        raise DepbootError(f"{path} is a folder. Name a model in it, such as model.depboot.")
    with open_input(path) as file:
        return _open(file if file.seekable() else io.BytesIO(file.read()), name_of(path), encoder)


def from_bytes(data: bytes, *, encoder: Encoder | None = None) -> Model:
    return _open(io.BytesIO(data), "The data", encoder)


def starts_like_a_model(file: BinaryIO) -> bool:
    # The manifest comes first, so its name follows the zip format's header of 30 bytes.
    return file.read(30 + len(_MANIFEST)).endswith(_MANIFEST.encode())


def _open(file: BinaryIO, name: str, encoder: Encoder | None) -> Model:
    if not starts_like_a_model(file):
        raise DepbootError(
            f"{name} is not a depboot model. `depboot train` and `depboot bootstrap` make one."
        )
    try:
        with zipfile.ZipFile(file) as archive:
            manifest = json.loads(_read(archive, _MANIFEST))
            if manifest["format"] > FORMAT:
                raise DepbootError(
                    f"{name} has model format {manifest['format']}, and this depboot reads up to "
                    f"{FORMAT}. Upgrade depboot."
                )
            return _build(manifest["model"], archive, encoder)
    except _DAMAGE as error:
        raise DepbootError(
            f"{name} is cut short or damaged ({error}). Copy or train it again."
        ) from error


_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    AttributeError,
    EOFError,
    OSError,
    LookupError,
    RuntimeError,
    TypeError,
    ValueError,
)


def _read(archive: zipfile.ZipFile, name: str) -> bytes:
    """Checks the part against its CRC-32."""
    # A compressed part could unpack to any size, and `save` never writes one.
    if archive.getinfo(name).compress_type != zipfile.ZIP_STORED:
        raise ValueError(f"{name} was repacked")
    return archive.read(name)


def _build(entry: dict[str, Any], archive: zipfile.ZipFile, encoder: Encoder | None) -> Model:
    parts: dict[str, Any] = {}
    for name, kinds in PARTS.items():
        if name in entry:
            kind = {kind.__name__: kind for kind in kinds}[entry[name]["type"]]
            try:
                data = _read(archive, entry[name]["file"])
                parts[name] = kind.from_bytes(data)
            except DepbootError as error:
                raise ValueError(f"its {name} cannot be read") from error
    if "members" in entry:
        members = [(_build(one, archive, encoder), weight) for one, weight in entry["members"]]
        parts["parser"] = ensemble(*zip(*members, strict=True)).parser
    if "confidence" in entry:
        parts["confidence"] = Confidence(**entry["confidence"])
    if context := entry.get("context"):
        named = context["encoder"]
        encoder = encoder or (PretrainedEncoder(**named) if named else _missing_encoder)
        parts["context"] = Context(encoder, context["mean"], context["spread"])
    return Model(**parts, given_tags=entry["given_tags"], about=dict(entry["about"]))


def _missing_encoder(sentences: list[list[str]]) -> Any:
    raise DepbootError(
        "This model was trained with an encoder object, which its file cannot hold. "
        "Open it from Python with depboot.load(path, encoder=...)."
    )

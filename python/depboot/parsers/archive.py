"""The model file: a zip archive of a JSON manifest and the parts that it names."""

import io
import json
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, BinaryIO, TypeAlias

from depboot.errors import DepbootError
from depboot.options.training import Encoder

FORMAT = 2
_MANIFEST = "depboot.json"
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

Entry: TypeAlias = dict[str, Any]
"""A piece of the manifest."""


@dataclass
class Parts:
    """The objects of the Rust core in an archive. Each has a name with a version of its own."""

    files: dict[str, bytes] = field(default_factory=dict)
    opened: dict[str, Any] = field(default_factory=dict)
    kinds: Mapping[str, Any] = field(default_factory=dict)
    """The parsers that may be loaded, by name."""
    encoder: Encoder | None = None
    """The user's own, which no file can hold."""

    def put(self, role: str, part: Any) -> Entry | None:
        if part is None:
            return None
        data = part.to_bytes()
        # Members of an ensemble often share a part, which is then stored once.
        same = (file for file, stored in self.files.items() if stored == data)
        file = next(same, f"{len(self.files)}-{role}.bin")
        self.files[file] = data
        return {"part": part.PART, "file": file}

    def get(self, entry: Entry | None, kind: Any) -> Any:
        if entry is None:
            return None
        (name, version), (ours, known) = (part.split("/") for part in (entry["part"], kind.PART))
        if name == ours and int(version) > int(known):
            raise DepbootError(f"The model's {name} is from a newer depboot. Upgrade depboot.")
        if (file := entry["file"]) not in self.opened:
            try:
                self.opened[file] = kind.from_bytes(self.files[file])
            except DepbootError as error:
                raise ValueError(f"its {name} cannot be read: {error}") from error
        if entry["part"] != kind.PART or not isinstance(self.opened[file], kind):
            raise ValueError(f"it has a {name} in place of a {ours}")
        return self.opened[file]

    def put_parser(self, parser: Any) -> Entry:
        return {**parser.store(self), "kind": parser.name}

    def get_parser(self, entry: Entry) -> Any:
        if (kind := entry["kind"]) not in self.kinds:
            raise DepbootError(
                f"The model has a parser {kind!r}. If that is your own, open it from Python with "
                "depboot.load(path, parsers=[...]); otherwise upgrade depboot."
            )
        return self.kinds[kind].load(entry, self)


def pack(store: Callable[[Parts], Entry]) -> bytes:
    """The same model always gives the same bytes."""
    parts, out = Parts(), io.BytesIO()
    manifest = json.dumps({"format": FORMAT, "model": store(parts)}, indent=1)
    with zipfile.ZipFile(out, "w") as archive:
        for name, data in {_MANIFEST: manifest.encode(), **parts.files}.items():
            archive.writestr(zipfile.ZipInfo(name), data)
    return out.getvalue()


def starts_like_a_model(file: BinaryIO) -> bool:
    # The manifest comes first, so its name follows the zip format's header of 30 bytes. A
    # transfer as text may have lengthened that, and is then reported as damage.
    start = file.read(40 + len(_MANIFEST))
    return start.startswith(b"PK") and _MANIFEST.encode() in start[30:]


@contextmanager
def unpack(file: BinaryIO, name: str, parts: Parts) -> Iterator[Entry]:
    """Fills `parts`, and gives the manifest. What goes wrong in using them counts as damage."""
    if not starts_like_a_model(file):
        raise DepbootError(
            f"{name} is not a depboot model. `depboot train` and `depboot bootstrap` make one."
        )
    try:
        with zipfile.ZipFile(file) as archive:
            for member in archive.infolist():
                # A compressed part could unpack to any size, and `pack` never writes one.
                if member.compress_type != zipfile.ZIP_STORED:
                    raise ValueError(f"{member.filename} was repacked")
                parts.files[member.filename] = archive.read(member)
        manifest = json.loads(parts.files[_MANIFEST])
        if manifest["format"] > FORMAT:
            raise DepbootError(
                f"{name} has model format {manifest['format']}, and this depboot reads up to "
                f"{FORMAT}. Upgrade depboot."
            )
        yield manifest
    except _DAMAGE as error:
        raise DepbootError(
            f"{name} is cut short or damaged ({error}). Copy or train it again."
        ) from error

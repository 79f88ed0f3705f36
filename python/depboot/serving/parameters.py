"""A request's parameters: from its address, a form or an upload.

Starlette's own forms take unescaped bytes, which `curl --data` sends, for Latin-1.
"""

import io
from collections.abc import Iterator
from urllib.parse import unquote_to_bytes

import python_multipart
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import Field, File
from starlette.requests import Request

from depboot.errors import DepbootError

BODY_BYTES = 16_000_000
_MOST_PARAMETERS = 20
_UNQUOTED_AT_ONCE = 1 << 16


class TooLarge(DepbootError):
    def __init__(self) -> None:
        super().__init__(
            f"The request is over the limit of {BODY_BYTES // 10**6} MB. Send the text in parts, "
            "or use `depboot parse`, which takes any size."
        )


async def body_of(request: Request) -> bytes:
    if int(request.headers.get("content-length", 0)) > BODY_BYTES:
        raise TooLarge
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > BODY_BYTES:
            raise TooLarge
    return bytes(body)


def parameters_of(request: Request, body: bytes) -> dict[str, str]:
    found: dict[str, str] = {}

    def add(spelled: bytes | None, value: bytes | None) -> None:
        name = (spelled or b"").decode(errors="replace")
        if name in found:
            raise DepbootError(f"The parameter {name[:80]!r} is given twice.")
        if len(found) == _MOST_PARAMETERS:
            raise DepbootError("There are too many parameters. In a text, write & as %26.")
        found[name] = _text(name, value or b"")

    def add_field(field: Field) -> None:
        add(field.field_name, field.value)

    def add_file(file: File) -> None:
        assert isinstance(file.file_object, io.BytesIO)
        add(file.field_name, file.file_object.getvalue())

    for pair in _pairs(request.scope["query_string"]):
        add(*pair)
    declared = request.headers.get("content-type", "")
    kind = declared.partition(";")[0].strip().lower()
    if kind == "multipart/form-data":
        try:
            parser = python_multipart.create_form_parser(
                {"Content-Type": declared.encode("latin-1")},
                add_field,
                add_file,
                {"MAX_MEMORY_FILE_SIZE": BODY_BYTES},
            )
            parser.write(body)
            parser.finalize()
        except FormParserError as error:
            raise DepbootError(f"The form cannot be read ({error}).") from error
    elif not body or kind in ("application/x-www-form-urlencoded", ""):
        for pair in _pairs(body):
            add(*pair)
    else:
        raise DepbootError(
            f"A body of type {kind[:80]!r} is not supported. Send a form, either as "
            "application/x-www-form-urlencoded or as multipart/form-data."
        )
    return found


def _pairs(encoded: bytes) -> Iterator[tuple[bytes, bytes]]:
    for pair in filter(None, encoded.split(b"&", 2 * _MOST_PARAMETERS)):
        name, _, value = pair.replace(b"+", b" ").partition(b"=")
        yield _unquoted(name), _unquoted(value)


def _unquoted(value: bytes) -> bytes:
    """In stretches that start at a `%`: all at once takes 60 times the value's size in memory."""
    stretches, start = [], 0
    while (end := value.find(b"%", start + _UNQUOTED_AT_ONCE)) > 0:
        stretches.append(unquote_to_bytes(value[start:end]))
        start = end
    return b"".join([*stretches, unquote_to_bytes(value[start:])])


def _text(name: str, value: bytes) -> str:
    try:
        # UTF-16 without a byte order mark may pass for UTF-8.
        if b"\0" not in value[:2]:
            return value.decode()
        line = 1
    except UnicodeDecodeError as error:
        line = value.count(b"\n", 0, error.start) + 1
    raise DepbootError(f"{name[:80]}, line {line}: this is not UTF-8 text. Send it as UTF-8.")

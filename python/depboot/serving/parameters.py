"""A request's parameters: from its address, a form or an upload.

Starlette's own forms take unescaped bytes, which `curl --data` sends, for Latin-1.
"""

import io
from collections.abc import Callable
from typing import TypeAlias
from urllib.parse import unquote_to_bytes

from python_multipart.exceptions import FormParserError
from python_multipart.multipart import Field, File, FormParser, parse_options_header
from starlette.requests import Request

from depboot.errors import DepbootError

Add: TypeAlias = Callable[[bytes | None, bytes | None], None]
"""Takes the name and the value of a parameter."""

BODY_BYTES = 16_000_000
_URLENCODED, _MULTIPART = "application/x-www-form-urlencoded", "multipart/form-data"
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

    _read_pairs(request.scope["query_string"], add)
    declared, options = parse_options_header(request.headers.get("content-type"))
    kind = declared.decode("latin-1").lower()
    if kind == _MULTIPART:
        _read_parts(body, options.get(b"boundary"), add)
    elif not body or kind in (_URLENCODED, ""):
        _read_pairs(body, add)
    else:
        raise DepbootError(
            f"A body of type {kind[:80]!r} is not supported. Send a form, either as "
            f"{_URLENCODED} or as {_MULTIPART}."
        )
    return found


def _read_parts(body: bytes, boundary: bytes | None, add: Add) -> None:
    def add_field(field: Field) -> None:
        add(field.field_name, field.value)

    def add_file(file: File) -> None:
        assert isinstance(file.file_object, io.BytesIO)
        add(file.field_name, file.file_object.getvalue())

    if not boundary or b"--%b--" % boundary not in body:
        raise DepbootError("The form cannot be read: it has no closing boundary.")
    in_memory = {"MAX_MEMORY_FILE_SIZE": BODY_BYTES}
    try:
        FormParser(_MULTIPART, add_field, add_file, boundary=boundary, config=in_memory).write(body)
    except FormParserError as error:
        raise DepbootError(f"The form cannot be read ({error}).") from error


def _read_pairs(encoded: bytes, add: Add) -> None:
    for pair in filter(None, encoded.split(b"&", 2 * _MOST_PARAMETERS)):
        name, _, value = pair.replace(b"+", b" ").partition(b"=")
        add(_unquoted(name), _unquoted(value))


def _unquoted(value: bytes) -> bytes:
    """In stretches that start at a `%`: all at once makes an object for every escape."""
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

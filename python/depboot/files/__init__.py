"""Bytes in and out: streams, names, and output that appears whole or not at all."""

from depboot.files.output import atomic, atomic_content, refuse_overwrite
from depboot.files.stream import Location

__all__ = ["Location", "atomic", "atomic_content", "refuse_overwrite"]

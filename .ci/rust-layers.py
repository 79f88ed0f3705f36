#!/usr/bin/env python3
"""Fails if a top-level module of the crate uses one that is not in a lower layer."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

SOURCE = Path(__file__).parent.parent / "rust" / "src"
LAYERS = [
    ["error", "math", "parallel", "simd"],
    ["codec", "watch"],
    ["lexicon"],
    ["corpus"],
    ["align", "full_forms", "planted", "scheme"],
    ["learn"],
    ["classes", "decode", "misspell", "nn", "rewrite", "tag"],
    ["rules"],
    ["lemma", "parse", "segment", "style"],
    ["store"],
    ["python"],
]
LEVELS = {module: level for level, layer in enumerate(LAYERS) for module in layer}


def modules_used(code: str, depth: int) -> Iterator[str]:
    """The first name after each path to the crate's root, which is `depth` modules up."""
    code = re.sub(r"//.*", "", code)
    for root in re.finditer(rf"\b(?:crate::|(?:super::){{{depth},}})", code):
        rest = code[root.end() :]
        if rest.startswith("{"):
            # Of `{a, b::{c, d}}`, only `a` and `b` are top-level modules.
            rest = rest[1 : rest.index(";")]
            while (flat := re.sub(r"\{[^{}]*\}", "", rest)) != rest:
                rest = flat
            names = re.findall(r"(?:^|,)\s*(\w+)", rest)
        else:
            names = re.findall(r"^\w+", rest)
        yield from (name for name in names if name in LEVELS)


def faults() -> Iterator[str]:
    for path in sorted(set(SOURCE.rglob("*.rs")) - {SOURCE / "lib.rs"}):
        parts = path.relative_to(SOURCE).with_suffix("").parts
        own, depth = parts[0], len(parts) - (parts[-1] == "mod")
        if own not in LEVELS:
            yield f"{path}: give `{own}` a layer in {Path(__file__).name}"
            continue
        for used in sorted(set(modules_used(path.read_text("utf-8"), depth)) - {own}):
            if LEVELS[used] >= LEVELS[own]:
                yield f"{path}: `{own}` uses `{used}`, which is not in a lower layer"


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or None)

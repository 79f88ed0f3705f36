"""Which of the short texts in `tests/cases/text` real treebanks' models analyse as expected.

    python benches/text_cases.py DATA [--runs OUT] [--parser transition]

DATA is as for `accuracy.py`. A case that needs raw text takes its model from OUT, a folder that
`accuracy.py` has filled, or else bootstraps one.
"""

import argparse
import csv
import json
import re
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from accuracy import raw_files, splits

import depboot

TESTS = Path(__file__).parents[1] / "tests"
CASES = TESTS / "cases" / "text"
sys.path.append(str(TESTS))

from planted_text import rebuilt, tokens  # noqa: E402


def failures(parsed: depboot.Treebank, path: Path, expected: dict[str, Any]) -> list[str]:
    forms, lemmas, tags = (parsed.words[name].to_list() for name in ("form", "lemma", "upos"))

    def of(form: str, values: list[str]) -> set[str]:
        return {value for one, value in zip(forms, values, strict=True) if one == form}

    checks: dict[str, Callable[[Any], bool]] = {
        "sentences": lambda count: len(parsed) == count,
        "tokens": lambda wanted: [token.form for token in tokens(parsed)] == wanted,
        "has": lambda wanted: set(wanted) <= set(forms),
        "has_lemma": lambda wanted: set(wanted) <= set(lemmas),
        "upos": lambda wanted: all(of(form, tags) == {wanted[form]} for form in wanted),
        "lemma": lambda wanted: all(of(form, lemmas) == {wanted[form]} for form in wanted),
        "not_upos": lambda banned: not any(of(form, tags) & set(banned[form]) for form in banned),
        "no_form": lambda pattern: not any(re.search(pattern, form) for form in forms),
        "no_lemma": lambda pattern: not any(re.search(pattern, lemma or "") for lemma in lemmas),
        "rebuild": lambda _: rebuilt(parsed).encode() == path.read_bytes(),
    }
    return [key for key, value in expected.items() if not checks[key](value)]


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path)
    options.add_argument("--runs", type=Path)
    options.add_argument("--parser", default="transition")
    args = options.parse_args()

    @cache
    def model_of(name: str, command: str) -> depboot.Model:
        train, dev, _ = splits(args.data, name)
        if command == "train":
            return depboot.train(train, dev=dev, parser=args.parser)
        if args.runs:
            return depboot.load(args.runs / name / "model.depboot")
        raw = raw_files(args.data, name)
        return depboot.bootstrap(train, dev=dev, raw=raw, tokenized=True, parser=args.parser).model

    lines = (CASES / "cases.tsv").read_text("utf-8").splitlines()
    cases, passed = list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)), 0
    for case in cases:
        model, path = model_of(case["treebank"], case["model"]), CASES / case["file"]
        parsed = model.parse(path.read_bytes().decode())
        if failed := failures(parsed, path, json.loads(case["expected"])):
            words = parsed.words.select("sentence", "form", "lemma", "upos").rows()
            print(f"{case['file']} fails on {', '.join(failed)}: {words}")
        passed += not failed
    print(f"{passed} of {len(cases)} cases pass")


if __name__ == "__main__":
    main()

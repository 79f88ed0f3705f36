"""LAS on a test set that is rewritten as people really type, beside LAS on the set as it is.

    python benches/restyled_text.py DATA [--only fr de ar] [--parser neural] [--split dev]

DATA holds `treebanks/LANGUAGE/{train,dev,test}.conllu.gz`, and perhaps `other-text/LANGUAGE-*`,
trees of text that was typed otherwise. Text is segmented by the model, unless the treebank's words
do not spell its text, as where only the words have vowel marks.
"""

import argparse
import re
import tempfile
import unicodedata
from collections.abc import Callable
from itertools import cycle
from pathlib import Path

from accuracy import splits

import depboot

Style = Callable[[str, bool], str]
"""Rewrites a token, knowing whether a quote there would open."""


def typographic(form: str, opens: bool) -> str:
    whole = {'"': "“" if opens else "”", "-": "–", "--": "—", "``": "“", "''": "”"}
    return whole.get(form, form).replace("'", "’").replace("...", "…")


def other_marks(form: str, opens: bool) -> str:
    whole = {'"': "„" if opens else "“", "«": "“", "»": "”", "-": "‐", "–": "—"}
    wide = chr(ord(form) + 0xFEE0) if form in tuple(",!?:;()") else form
    return whole.get(wide, wide).replace("'", "ʼ")


def invisible(form: str, opens: bool) -> str:
    if len(form) > 6 and form.isalpha():
        form = form[:4] + "\xad\u200d\u2060\xad"[len(form) % 4] + form[4:]
    form = form.replace("fi", "ﬁ").replace("fl", "ﬂ") + "\u200e" * (len(form) == 5)
    return unicodedata.normalize("NFD", form)


def unmarked(form: str, opens: bool) -> str:
    return "".join(c for c in form if not 10 <= unicodedata.combining(c) <= 36) or form


def visible(form: str, opens: bool) -> str:
    """The scorer pairs a multiword token's words by their spelling, which no text shows."""
    shown = "".join(c for c in form if unicodedata.category(c) != "Cf")
    return unicodedata.normalize("NFC", shown or form)


STYLES: dict[str, Style] = {
    "as it is": lambda form, opens: form,
    "curly quotes, dashes": typographic,
    "other quotes, full width": other_marks,
    "invisible marks, ligatures": invisible,
    "capitals": lambda form, opens: form.upper(),
    "lower case": lambda form, opens: form.lower(),
    "no vowel marks": unmarked,
}


def rewrite(trees: depboot.Treebank, style: Style) -> tuple[depboot.Treebank, str]:
    """The trees with their forms rewritten, and their running text."""
    lines, text, covered, quotes = [], [], 0, cycle([True, False])
    for line in trees.to_conllu().split("\n"):
        fields = line.split("\t")
        if re.match(r"# new(par|doc)", line):
            text.append("\n\n")
        if not line:
            covered, quotes = 0, cycle([True, False])
        elif re.fullmatch(r"\d+(-\d+)?", fields[0]):
            fields[1] = style(fields[1], fields[1] == '"' and next(quotes))
            first, _, last = fields[0].partition("-")
            if int(first) > covered:
                text += fields[1], "" if "SpaceAfter=No" in fields[9] else " "
            covered = int(last or covered)
        lines.append("\t".join(fields))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "trees.conllu").write_text("\n".join(lines), "utf-8")
        return depboot.read(Path(folder, "trees.conllu")), "".join(text)


def las(model: depboot.Model, trees: depboot.Treebank, style: Style, *, tokens: bool) -> float:
    gold, text = rewrite(trees, style)
    parsed = model.parse(gold if tokens else text)
    return depboot.evaluate(rewrite(gold, visible)[0], rewrite(parsed, visible)[0]).las


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path)
    options.add_argument("--only", nargs="+", default=["fr", "de", "en-2k", "hu", "ar"])
    options.add_argument("--parser", default="transition")
    options.add_argument("--split", choices=["dev", "test"], default="test")
    options.add_argument("--tokens", action="store_true", help="Always give the gold tokens.")
    options.add_argument("--threads", type=int)
    args = options.parse_args()
    print(f"| | {' | '.join(STYLES)} | other text |\n|---|{'--:|' * (len(STYLES) + 1)}")
    for name in args.only:
        train, dev, test = splits(args.data, name)
        model = depboot.train(train, dev=dev, parser=args.parser, threads=args.threads)
        scored = dev if args.split == "dev" else test
        forms = scored.words["form"]
        tokens = (
            args.tokens or sum(unmarked(form, False) != form for form in forms) > len(forms) / 2
        )
        clean, *others = (las(model, scored, style, tokens=tokens) for style in STYLES.values())
        paths = (args.data / "other-text").glob(f"{name}-*")
        real = [las(model, depboot.read(path), STYLES["as it is"], tokens=tokens) for path in paths]
        changes = " | ".join(f"{score - clean:+.2f}" for score in others)
        print(f"| {name} | {clean:.2f} | {changes} | {', '.join(f'{s:.2f}' for s in real)} |")


if __name__ == "__main__":
    main()

"""Scores of models from running text, made of each test set's `# text` comments.

    python benches/running_text.py DATA fr=MODEL hu=MODEL ...

Sentences are joined by a space, and by a blank line where the treebank marks a new paragraph.
"""

import sys
from pathlib import Path

import depboot

METRICS = ("Words", "Sentences", "Lemmas", "UPOS", "LAS")


def text_of(treebank: depboot.Treebank) -> str:
    parts = []
    for comments in treebank.comments:
        opens = any(comment.startswith(("# newpar", "# newdoc")) for comment in comments)
        text = next(comment for comment in comments if comment.startswith("# text = "))
        parts += ["\n\n" if opens else " ", text.removeprefix("# text = ")]
    return "".join(parts[1:])


def main(data: str, *models: str) -> None:
    print(f"| Treebank | {' | '.join(METRICS)} |\n|---|{'--:|' * len(METRICS)}")
    for language, _, model in (argument.partition("=") for argument in models):
        test = depboot.read(Path(data, "treebanks", language, "test.conllu.gz"))
        scores = depboot.evaluate(test, depboot.load(model).parse(text_of(test))).percentages()
        print(f"| {language} | {' | '.join(f'{scores[name]:.1f}' for name in METRICS)} |")


if __name__ == "__main__":
    main(*sys.argv[1:])

import os
import re
import subprocess
import sys
from pathlib import Path

import depboot
from support import posix

DOCS = Path(__file__).parents[1] / "docs"


def follow(page, folder):
    programs = {"sh": ["bash", "-eo", "pipefail", "-c"], "python": [sys.executable, "-c"]}
    prelude = {"sh": 'depboot() { "$PYTHON" -m depboot "$@"; }\n', "python": ""}
    for language, code in re.findall(r"```(\w+)\n(.*?)```", (DOCS / page).read_text("utf-8"), re.S):
        line = [*programs[language], prelude[language] + code]
        subprocess.run(line, cwd=folder, env=os.environ | {"PYTHON": sys.executable}, check=True)


@posix
def test_the_tutorial_runs_as_written(tmp_path):
    follow("tutorial.md", tmp_path)
    assert (tmp_path / "run" / "report.html").stat().st_size > 0
    assert len(depboot.read(tmp_path / "next.conllu")) == 20
    test = depboot.read(tmp_path / "test.conllu")
    assert depboot.evaluate(test, depboot.load(tmp_path / "grown.depboot").parse(test)).las > 60


@posix
def test_thirty_trees_give_a_parser_to_annotate_with(tmp_path):
    follow("thirty-trees.md", tmp_path)
    assert 180 <= depboot.read(tmp_path / "next.conllu").word_count <= 200
    assert all("<svg" in (tmp_path / n).read_text("utf-8") for n in ("next.html", "audit.html"))
    assert depboot.evaluate(tmp_path / "test.conllu", tmp_path / "parsed.conllu").las > 55

import os
import re
import subprocess
import sys
from pathlib import Path

import depboot
from support import posix

TUTORIAL = Path(__file__).parents[1] / "docs" / "tutorial.md"


@posix
def test_the_tutorial_runs_as_written(tmp_path):
    programs = {"sh": ["bash", "-eo", "pipefail", "-c"], "python": [sys.executable, "-c"]}
    prelude = {"sh": 'depboot() { "$PYTHON" -m depboot "$@"; }\n', "python": ""}
    for language, code in re.findall(r"```(\w+)\n(.*?)```", TUTORIAL.read_text("utf-8"), re.S):
        line = [*programs[language], prelude[language] + code]
        subprocess.run(line, cwd=tmp_path, env=os.environ | {"PYTHON": sys.executable}, check=True)
    assert (tmp_path / "run" / "report.html").stat().st_size > 0
    assert len(depboot.read(tmp_path / "next.conllu")) == 20
    test = depboot.read(tmp_path / "test.conllu")
    assert depboot.evaluate(test, depboot.load(tmp_path / "grown.depboot").parse(test)).las > 60

"""What all commands share: streams, errors and start-up."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from depboot import __version__
from depboot.cli import COMMANDS, main

DEPBOOT = [sys.executable, "-m", "depboot"]


def test_help_imports_nothing_heavy():
    code = (
        "import sys; from depboot.cli import main; main(['--help']); main(['--version']);"
        "print({'polars', 'numpy', 'matplotlib', 'pydantic', 'jinja2'} & set(sys.modules))"
    )
    output = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    assert output.split()[-2:] == [__version__.encode(), b"set()"]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(command, capsys):
    main([command, "--help"])
    assert f"depboot {command}" in capsys.readouterr().out


def test_standard_streams(cases):
    data = (cases / "clean.conll09").read_bytes()
    result = subprocess.run([*DEPBOOT, "convert"], input=data, capture_output=True, check=True)
    assert result.stdout == data
    # A slow machine is told how long it took.
    assert all(b"done in" in line for line in result.stderr.splitlines())


def test_notes_go_to_standard_error(cases, capsys):
    main(["convert", str(cases / "clean.conllu"), "--to", "conllx"])
    out, err = capsys.readouterr()
    assert out.startswith("1\tThe\t") and "comments, multiword tokens" in err


def test_evaluate(cases, capsys):
    file = str(cases / "clean.conllu")
    main(["evaluate", file, file, "--against", file, "--json"])
    result = json.loads(capsys.readouterr().out)
    assert (result["LAS"], result["LS"], result["against"]["LAS"]["p_value"]) == (100, 100, 1)
    main(["evaluate", file, file, "--against", file, "--details"])
    assert "not significant" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("convert missing.conllu", "missing.conllu: No such file"),
        ("convert bad-cycle.conllu", "bad-cycle.conllu, line 9: "),
        ("convert clean.conllu -o ./clean.conllu", "also an input"),
        ("convert clean.conllu -o nowhere/out.conllu", "no folder nowhere"),
        ("convert clean.conllu --encoding klingon", "no encoding"),
        ("evaluate clean.conllu empty.conllu", "holds no sentences"),
        ("show clean.txt", "plain text"),
    ],
)
def test_mistakes_get_one_line(cases, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(cases)
    with pytest.raises(SystemExit, match="1"):
        main(arguments.split())
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


@pytest.mark.skipif(os.name != "posix", reason="Windows reports a closed pipe otherwise")
def test_a_closed_pipe_ends_quietly(dev, tmp_path):
    dev.write(path := tmp_path / "dev.conllu")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*DEPBOOT, "convert", path], **pipes) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.parametrize("arguments", [["show"], ["audit", "--parser", "transition"]])
def test_a_redirected_stream_gets_utf_8_whatever_the_system_says(few_trees, tmp_path, arguments):
    few_trees[:20].write(path := tmp_path / "trees.conllu")
    legacy = os.environ | {"PYTHONIOENCODING": "cp1252"}
    result = subprocess.run(
        [*DEPBOOT, *arguments, path], env=legacy, capture_output=True, check=True
    )
    assert "ı" in result.stdout.decode()


def test_info_tells_what_a_pipe_holds(model_file, cases):
    classes = b"# depboot classes, format 1, method lda\n3\tword\t5\n"
    given = {
        "parser": model_file.read_bytes(),
        "method": classes,
        "format": (cases / "clean.conllu").read_bytes(),
    }
    for fact, data in given.items():
        result = subprocess.run([*DEPBOOT, "info", "-", "--json"], input=data, capture_output=True)
        assert json.loads(result.stdout)[fact] in ("transition", "lda", "conllu")


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_completion_is_installed_and_completes(tmp_path):
    home = os.environ | {"HOME": str(tmp_path)}
    install = [*DEPBOOT, "--install-completion", "--shell", "bash"]
    subprocess.run(install, env=home, capture_output=True, check=True)

    def completed(line):
        script = (
            f". ~/.bashrc; COMP_WORDS=({line}); COMP_CWORD={line.count(' ')}; "
            '_depboot; echo "${COMPREPLY[@]}"'
        )
        result = subprocess.run(["bash", "-c", script], env=home, capture_output=True, text=True)
        return result.stdout.split()

    assert completed("depboot boo") == ["bootstrap"]
    assert completed("depboot train --parser g") == ["graph"]

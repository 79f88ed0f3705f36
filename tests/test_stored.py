"""What a release saved must open, and parse as it did."""

import json
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import pytest

import depboot

PERCEPTRONS = ["graph", "transition", "hidden", "run/fast"]
NETWORKS = ["neural", "label-first", "given-tags", "encoder", "run/model", "run/baseline"]
MODELS = [*PERCEPTRONS, *NETWORKS, "ensemble"]
TREE = ["head", "deprel"]
TAGS = ["lemma", "upos", "xpos", "feats"]


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("format-1")
    for path in (Path(__file__).parent / "stored" / "format-1").glob("*.tar.xz"):
        with tarfile.open(path) as archive:
            for member in filter(tarfile.TarInfo.isfile, archive):
                (folder / member.name).parent.mkdir(parents=True, exist_ok=True)
                (folder / member.name).write_bytes(archive.extractfile(member).read())
    return folder


def encoder(sentences):
    def vector(word, place):
        return [len(word), ord(word[-1]) % 7, ord(word[0]) % 5, place, word[0].isupper()]

    return [
        np.array([vector(word, at / len(words)) for at, word in enumerate(words)])
        for words in sentences
    ]


def load(path):
    return depboot.load(path, encoder=encoder if path.stem == "encoder" else None)


def confidence(treebank):
    return treebank.words["misc"].str.extract(r"Conf=([\d.]+)").cast(float)


def check_parse(parsed, expected, name):
    def agreement(columns):
        return (parsed.words[columns].hash_rows() == expected.words[columns].hash_rows()).mean()

    assert agreement(["sentence", "form"]) == 1
    # Near-ties in a network depend on the processor.
    assert agreement(TREE) >= (1 if name in PERCEPTRONS else 0.98)
    # An ensemble of format 1 knew only the tags that its first member wrote.
    assert agreement(TAGS) >= (1 if name in PERCEPTRONS else 0.9 if name == "ensemble" else 0.98)
    assert (confidence(parsed) - confidence(expected)).abs().mean() < 0.01


@pytest.mark.parametrize("name", MODELS)
def test_a_model_parses_words_as_it_did(stored, name):
    model = load(stored / f"{name}.depboot")
    parsed = model.parse(depboot.read(stored / "input.conllu"), confidence=True)
    check_parse(parsed, depboot.read(stored / f"parses/{name}.conllu"), name)


@pytest.mark.parametrize("name", [name for name in MODELS if name != "given-tags"])
def test_a_model_parses_running_text_as_it_did(stored, name):
    model = load(stored / f"{name}.depboot")
    parsed = model.parse((stored / "input.txt").read_text("utf-8"), confidence=True)
    check_parse(parsed, depboot.read(stored / f"parses/{name}-text.conllu"), name)


@pytest.mark.parametrize("name", MODELS)
def test_saving_a_model_again_changes_no_parse(stored, name, tmp_path):
    path, text = stored / f"{name}.depboot", depboot.read(stored / "input.conllu")
    load(path).save(tmp_path / path.name)
    old, new = (load(one).parse(text, confidence=True) for one in (path, tmp_path / path.name))
    assert new.to_conllu() == old.to_conllu()


@pytest.mark.parametrize("name", [*PERCEPTRONS, "label-first"])
def test_parts_other_than_networks_and_segmenters_keep_their_bytes(stored, name, tmp_path):
    path = stored / f"{name}.depboot"
    load(path).save(tmp_path / "again.depboot")
    again = (tmp_path / "again.depboot").read_bytes()
    with zipfile.ZipFile(path) as archive:
        for part in archive.namelist():
            migrated = "segmenter" in part or ("parser" in part and name not in PERCEPTRONS)
            if part.endswith(".bin") and not migrated:
                kept = archive.read(part) in again
                assert kept, part


def test_a_run_folder_opens(stored):
    run = depboot.Run.load(stored / "run")
    assert run.results["settings"]["strategy"]["name"] == "teach"
    assert set(run.models) == {"model", "baseline", "fast"}
    for name, model in run.models.items():
        parsed = model.parse(depboot.read(stored / "input.conllu"), confidence=True)
        check_parse(parsed, depboot.read(stored / f"parses/run/{name}.conllu"), f"run/{name}")


@pytest.mark.parametrize("method", ["exchange", "brown", "lda"])
def test_a_class_file_gives_the_classes_that_it_did(stored, method):
    classes = depboot.Classes.load(stored / f"{method}.classes")
    expected = json.loads((stored / "parses/classes.json").read_bytes())[method]
    assert classes.method == method
    assert any(expected.values())
    assert {form: list(classes.of(form)) for form in expected} == expected


@pytest.mark.parametrize("name", ["transition", "neural"])
def test_a_model_of_format_1_reads_marks_that_its_treebank_lacks(stored, name):
    model, text = load(stored / f"{name}.depboot"), depboot.read(stored / "input.conllu")
    plain = np.split(text.words["form"].to_numpy(), text.starts[1:])
    typed = [[word.replace("a", "a\xad").replace(",", "，") for word in words] for words in plain]
    ours, theirs = (model.parse(words).words[TAGS + TREE] for words in (map(list, plain), typed))
    assert ours.equals(theirs)

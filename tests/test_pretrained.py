"""A real encoder. `make test-pretrained` installs the extra and runs the marked tests."""

import json
import subprocess
import sys
from dataclasses import asdict

import numpy as np
import pytest

import depboot
from depboot import pretrained

SMALL = "sentence-transformers/all-MiniLM-L6-v2"


def test_the_base_package_imports_neither_library():
    code = (
        "import sys, depboot; depboot.bootstrap, depboot.load, depboot.PretrainedEncoder('x');"
        "assert not {'torch', 'transformers'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_missing_extra_is_named(monkeypatch, train):
    monkeypatch.setattr(pretrained, "find_spec", lambda name: None)
    with pytest.raises(depboot.DepbootError, match=r"\[pretrained\]"):
        depboot.train(train[:20], encoder="any/encoder")


def test_an_encoder_holds_only_json_values(tmp_path):
    encoder = depboot.PretrainedEncoder(tmp_path / "absent", np.int64(2))
    stored = {"name": str(tmp_path / "absent"), "layers": 2, "fingerprint": None}
    assert json.loads(json.dumps(asdict(encoder))) == stored
    with pytest.raises(depboot.DepbootError, match="cannot run -1 layers"):
        depboot.PretrainedEncoder(SMALL, -1)


def similarity(a, b):
    return (a * b).sum(axis=1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)


@pytest.mark.pretrained
def test_a_word_has_the_mean_vector_of_its_pieces():
    import torch
    from transformers import AutoModel, AutoTokenizer

    words = ["Unforgivably", "late", ",", "she", "refactored", "it"]
    pieces = AutoTokenizer.from_pretrained(SMALL)(
        words, is_split_into_words=True, return_tensors="pt"
    )
    with torch.no_grad():
        states = AutoModel.from_pretrained(SMALL)(**pieces, output_hidden_states=True).hidden_states
    mixed, owners = ((states[3] + states[4]) / 2)[0].numpy(), np.array(pieces.word_ids())
    expected = np.stack([mixed[owners == word].mean(axis=0) for word in range(len(words))])
    _, found, _ = depboot.PretrainedEncoder(SMALL)([["a"] * 40, words, ["b"]])
    assert similarity(found, expected).min() > 0.999


@pytest.mark.pretrained
def test_a_stored_fingerprint_stays_valid():
    pinned = depboot.PretrainedEncoder(SMALL).pinned(["kettle"])
    assert pinned.fingerprint == "9d3d683e70fac546-625982ff39d9f071"


@pytest.mark.pretrained
def test_every_word_gets_its_own_vector():
    encoder = depboot.PretrainedEncoder(SMALL)
    phrase = ["the", "\u200b", "kettle", "whistled", "x" * 500, "."]
    short, long = encoder([phrase, phrase * 300])
    assert long.shape == (1800, 384)
    assert np.isfinite(long).all()
    nearest = np.array([similarity(long, row[None]) for row in short]).argmax(axis=0)
    for word in (0, 2, 3, 5):
        assert (nearest[word :: len(phrase)] == word).all()


@pytest.mark.pretrained
def test_bootstrap_keeps_a_teacher_and_students_that_need_no_encoder(tmp_path, train, dev):
    options = {"raw": train[150:400], "dev": dev[:60], "epochs": 2, "output": tmp_path}
    run = depboot.bootstrap(train[:150], encoder=SMALL, budget=0.01, **options)
    assert 0 < run.results["facts"]["taught_words"] <= train[150:400].word_count
    assert run.model.parser.encoder is None
    assert not run.fast.parser.is_slow
    again = depboot.load(tmp_path / "teacher.depboot")
    assert again.parser.encoder.function.name == SMALL
    assert again.parser.encoder.function.fingerprint
    assert again.parse(dev[:20]).to_conllu() == run.teacher.parse(dev[:20]).to_conllu()


@pytest.mark.pretrained
def test_a_folder_that_needs_its_own_code_is_refused(tmp_path):
    (tmp_path / "config.json").write_text(
        '{"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}'
    )
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(depboot.DepbootError, match="Cannot load the encoder"):
        depboot.PretrainedEncoder(str(tmp_path))([["word"]])
    assert not (tmp_path / "ran").exists()

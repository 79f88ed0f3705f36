"""Each family of encoders gives the vectors of its full model, or is refused by name."""

import numpy as np
import pytest

import tiny_encoders
from depboot import DepbootError, PretrainedEncoder
from tiny_encoders import FAMILIES, UNSUITABLE

pytestmark = pytest.mark.pretrained

WORDS = ["Unforgivably", "late", ",", "the", "dogs", "refactored", "l'été", "."]
FINAL_NORMS = {
    "gpt2": "ln_f",
    "mbart": "layer_norm",
    "modernbert": "final_norm",
    "mt5": "final_layer_norm",
    "t5": "final_layer_norm",
}
"""These families normalise the last layer that runs."""


def expected_vectors(family, folder, model):
    """Layers 3 and 4 of all six, on the sentence as running text."""
    import torch
    from transformers import AutoTokenizer

    text = "".join(f" {word}" for word in WORDS)
    split = AutoTokenizer.from_pretrained(folder)(
        text, return_offsets_mapping=True, return_special_tokens_mask=True, return_tensors="pt"
    )
    model = model.get_encoder() if model.config.is_encoder_decoder else model
    with torch.no_grad():
        states = model(input_ids=split["input_ids"], output_hidden_states=True).hidden_states
        last = (
            getattr(model, FINAL_NORMS[family])(states[4]) if family in FINAL_NORMS else states[4]
        )
    assert len(states) == 7
    ordinary = split["special_tokens_mask"][0] == 0
    vectors = ((states[3] + last) / 2)[0, ordinary].numpy()
    ends = split["offset_mapping"][0, ordinary, 1].tolist()
    owners = np.array([text[:end].count(" ") - 1 for end in ends])
    return np.stack([vectors[owners == word].mean(axis=0) for word in range(len(WORDS))])


def run_in(precision, monkeypatch):
    import torch

    placements = [("cpu", getattr(torch, precision)), ("cpu", torch.float32)]
    monkeypatch.setattr("depboot.pretrained.network.placements", lambda: placements)


@pytest.mark.parametrize(("precision", "error"), [("float32", 1e-4), ("bfloat16", 0.1)])
@pytest.mark.parametrize("family", FAMILIES)
def test_vectors_are_those_of_the_full_model(family, precision, error, tmp_path, monkeypatch):
    run_in(precision, monkeypatch)
    expected = expected_vectors(family, tmp_path, tiny_encoders.save(family, tmp_path))
    encoder = PretrainedEncoder(str(tmp_path)).pinned(WORDS)
    _, found, long = encoder([["a"] * 22, WORDS, WORDS * 40])
    assert np.linalg.norm(found - expected) < error * np.linalg.norm(expected)
    assert long.shape == (320, 16)
    assert (np.linalg.norm(long, axis=1) > 0).all()


@pytest.mark.parametrize("family", ["bert", "modernbert", "t5", "xlnet"])
def test_the_fingerprint_is_the_same_in_either_precision_and_any_folder(
    family, tmp_path, monkeypatch
):
    found = set()
    for precision in ("float32", "bfloat16"):
        run_in(precision, monkeypatch)
        tiny_encoders.save(family, tmp_path / precision)
        found.add(PretrainedEncoder(str(tmp_path / precision)).pinned(WORDS).fingerprint)
    assert len(found) == 1


def test_t5_needs_no_decoder(tmp_path):
    from transformers import T5EncoderModel

    whole = tiny_encoders.save("t5", tmp_path / "whole")
    half = tiny_encoders.save("t5", tmp_path / "half", model_class=T5EncoderModel)
    half.load_state_dict(whole.state_dict(), strict=False)
    half.save_pretrained(tmp_path / "half")
    vectors = [PretrainedEncoder(str(tmp_path / name))([WORDS]) for name in ("whole", "half")]
    np.testing.assert_array_equal(*vectors)


@pytest.mark.parametrize("family", UNSUITABLE)
def test_an_unsuitable_family_is_refused_by_name(family, tmp_path):
    tiny_encoders.save(family, tmp_path)
    with pytest.raises(DepbootError, match=f"Models of the type {family} .* Choose a text encoder"):
        PretrainedEncoder(str(tmp_path))([WORDS])


@pytest.mark.parametrize("family", FAMILIES)
def test_a_folder_without_its_tokeniser_is_refused(family, tmp_path):
    tiny_encoders.save(family, tmp_path)
    for file in list(tmp_path.iterdir()):
        if file.name not in ("config.json", "model.safetensors"):
            file.unlink()
    with pytest.raises(DepbootError, match="tokeniser's files are missing"):
        PretrainedEncoder(str(tmp_path))([WORDS])


@pytest.mark.parametrize("family", ["bert", "t5", "xlm-roberta", "xlnet"])
def test_an_encoder_that_cannot_read_the_script_is_refused(family, tmp_path):
    tiny_encoders.save(family, tmp_path)
    telugu = [first + second for first in "కగచజ" for second in "తదనపమ"]
    with pytest.raises(DepbootError, match="only 1 of the treebank's 21 distinct words"):
        PretrainedEncoder(str(tmp_path)).pinned([*telugu, "cat", ".", ",", "!"])

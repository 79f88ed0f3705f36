"""Loading an encoder: damaged and changed folders, threads and devices."""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import numpy as np
import pytest

import tiny_encoders
from depboot import DepbootError, PretrainedEncoder

pytestmark = pytest.mark.pretrained

WORDS = ["The", "cat", "sleeps", "."]


@pytest.fixture
def folder(tmp_path):
    tiny_encoders.save("bert", tmp_path)
    return tmp_path


@pytest.fixture
def encoder(folder):
    return PretrainedEncoder(str(folder))


def edit_json(file, **changes):
    file.write_text(json.dumps((json.loads(file.read_text()) if file.exists() else {}) | changes))


def edit_weights(folder, edit):
    from safetensors.torch import load, save_file

    file = folder / "model.safetensors"
    save_file(edit(load(file.read_bytes())), file, {"format": "pt"})


def without(part):
    return lambda weights: {key: value for key, value in weights.items() if part not in key}


@pytest.mark.parametrize("content", [None, b"", b"[]", b"\xff\x00 not the file"])
@pytest.mark.parametrize(
    ("family", "file"),
    [
        ("bert", "config.json"),
        ("bert", "model.safetensors"),
        ("bert", "vocab.txt"),
        ("modernbert", "tokenizer.json"),
        ("roberta", "vocab.json"),
        ("t5", "spiece.model"),
    ],
)
def test_a_damaged_file_is_refused(family, file, content, tmp_path):
    tiny_encoders.save(family, tmp_path)
    (tmp_path / file).unlink()
    if content is not None:
        (tmp_path / file).write_bytes(content)
    with pytest.raises(DepbootError, match=r"^Cannot load the encoder [^\n]+$"):
        PretrainedEncoder(str(tmp_path))([WORDS])


def test_a_panic_in_the_tokeniser_is_refused(tmp_path):
    tiny_encoders.save("modernbert", tmp_path)
    broken = {"type": "Precompiled", "precompiled_charsmap": ""}
    edit_json(tmp_path / "tokenizer.json", normalizer=broken)
    with pytest.raises(DepbootError, match="Cannot load the encoder"):
        PretrainedEncoder(str(tmp_path))([WORDS])


def test_weights_that_would_be_random_are_refused(folder, encoder):
    edit_weights(folder, without("layer.1.output.dense.weight"))
    with pytest.raises(DepbootError, match=r"1 are missing .* encoder.layer.1.output.dense.weight"):
        encoder([WORDS])


def test_weights_of_another_shape_are_refused(folder, encoder):
    edit_json(folder / "config.json", intermediate_size=48)
    with pytest.raises(DepbootError, match="12 are missing or of another shape"):
        encoder([WORDS])


def test_weights_that_are_not_numbers_are_refused(folder, encoder):
    edit_weights(folder, lambda weights: {key: value * np.nan for key, value in weights.items()})
    with pytest.raises(DepbootError, match="not numbers"):
        encoder([WORDS])


@pytest.mark.parametrize("part", ["pooler", "layer.5"])
def test_weights_that_never_run_may_be_missing(part, folder, encoder):
    pinned = encoder.pinned(WORDS)
    before = pinned([WORDS])
    edit_weights(folder, without(part))
    np.testing.assert_array_equal(pinned([WORDS]), before)


def test_the_tokeniser_of_a_larger_model_is_refused(folder, encoder):
    tiny_encoders.save("bert", folder, vocab_size=20)
    with pytest.raises(DepbootError, match="but its weights only 20"):
        encoder([WORDS])


def test_a_piece_that_was_added_after_training_is_unknown(folder, encoder):
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(folder)
    tiny_encoders.save("bert", folder, vocab_size=len(tokenizer))
    tokenizer.add_tokens(["kettle"])
    tokenizer.save_pretrained(folder)
    np.testing.assert_array_equal(encoder([["a", "kettle"]]), encoder([["a", "క"]]))


def test_empty_sentences_get_no_rows(encoder):
    first, found, last = encoder([[], WORDS, []])
    assert first.shape == last.shape == encoder([[]])[0].shape == (0, 16)
    np.testing.assert_array_equal(found, encoder([WORDS])[0])
    assert encoder([]) == []


def test_one_changed_weight_is_refused_only_with_a_fingerprint(folder, encoder):
    stored = PretrainedEncoder(**json.loads(json.dumps(asdict(encoder.pinned(WORDS)))))
    assert stored.pinned(WORDS) == stored

    def change(weights):
        weights["encoder.layer.2.output.dense.weight"][3, 5] += 1
        return weights

    before = stored([WORDS])
    edit_weights(folder, change)
    for use in (lambda: stored([WORDS]), lambda: stored.pinned(WORDS)):
        with pytest.raises(DepbootError, match="its weights have changed"):
            use()
    assert not np.array_equal(encoder([WORDS]), before)


def swap_two_pieces(folder):
    *rest, first, second = (folder / "vocab.txt").read_text("utf-8").split()
    (folder / "vocab.txt").write_text("\n".join([*rest, second, first]), "utf-8")


def keep_case(folder):
    edit_json(folder / "tokenizer_config.json", do_lower_case=False)


@pytest.mark.parametrize("change", [swap_two_pieces, keep_case])
def test_a_changed_tokeniser_is_refused(change, folder, encoder):
    pinned = encoder.pinned(WORDS)
    change(folder)
    with pytest.raises(DepbootError, match="its tokeniser has changed"):
        pinned([WORDS])


def test_threads_load_it_once(encoder, monkeypatch):
    from depboot.pretrained import transformer

    loads, load, together = [], transformer.load_network, threading.Barrier(4)

    def slow_load(*arguments):
        loads.append(arguments)
        time.sleep(0.1)
        return load(*arguments)

    def use(_):
        together.wait()
        return encoder([WORDS])

    monkeypatch.setattr(transformer, "load_network", slow_load)
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(use, range(4)))
    assert len(loads) == 1
    np.testing.assert_array_equal(found, [encoder([WORDS])] * 4)


@pytest.mark.parametrize(
    ("machine", "device", "precision"),
    [
        ({"cuda", "cuda bfloat16"}, "cuda", "bfloat16"),
        ({"cuda", "cpu bfloat16"}, "cuda", "float32"),
        ({"mps"}, "mps", "float32"),
        ({"cpu bfloat16"}, "cpu", "bfloat16"),
        (set(), "cpu", "float32"),
    ],
)
def test_the_device_and_precision_suit_the_machine(machine, device, precision, monkeypatch):
    import torch

    from depboot.pretrained.network import placements

    def cuda_has_bfloat16(including_emulation=True):
        return including_emulation or "cuda bfloat16" in machine

    monkeypatch.setattr(torch.cuda, "is_available", lambda: "cuda" in machine)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", cuda_has_bfloat16)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: "mps" in machine)
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: "cpu bfloat16" in machine)
    assert placements()[0] == (device, getattr(torch, precision))


def test_a_gpu_that_fails_gives_way_to_the_processor(encoder, monkeypatch):
    import torch

    if torch.cuda.is_available() or torch.backends.mps.is_available():
        pytest.skip("This machine's GPU would not fail.")
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    with pytest.warns(UserWarning, match="runs on the processor, as mps failed"):
        assert encoder([WORDS])[0].shape == (4, 16)

"""Models as files and pickles."""

import io
import json
import multiprocessing
import pickle
import random
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

import depboot
from depboot import DepbootError, Model
from depboot.files.stream import Drained
from support import PARSERS, posix


def from_bytes(data):
    return depboot.load(Drained("the data", data))


def with_manifest(data, change):
    """A sound archive whose manifest was edited."""
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(out, "w") as new:
        manifest = json.loads(old.read("depboot.json"))
        change(manifest)
        new.writestr("depboot.json", json.dumps(manifest))
        for name in old.namelist()[1:]:
            new.writestr(name, old.read(name))
    return out.getvalue()


def test_files_and_pickles_give_the_same_model(any_model, few_dev, tmp_path):
    any_model.save(path := tmp_path / "model.depboot")
    expected = any_model.parse(few_dev, confidence=True).to_conllu()
    for copy in (depboot.load(path), pickle.loads(pickle.dumps(any_model))):
        assert copy.parse(few_dev, confidence=True).to_conllu() == expected
        assert copy.to_bytes() == path.read_bytes()


def test_info(command, any_model, tmp_path):
    any_model.save(path := tmp_path / "model")
    described = json.loads(command("info", path, "--json"))
    assert described["parser"] == any_model.kind
    if any_model.kind == "ensemble":
        assert [row["member"] for row in described["members"]] == list(PARSERS)
    else:
        assert described["data"][0]["sentences"] == 120
        assert f"{any_model.about['dev_scores']['LAS']:.2f}" in command("info", path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: b"", "not a depboot model"),
        (lambda data: pickle.dumps({"weights": 1}), "not a depboot model"),
        (lambda data: data[:-1], "cut short or damaged"),
        (lambda data: data[: len(data) // 2], "cut short or damaged"),
        (lambda data: data.replace(b"\n", b"\r\n"), "cut short or damaged"),
        (lambda data: with_manifest(data, lambda m: m.update(format=99)), "Upgrade depboot"),
    ],
)
def test_bad_files_are_named(refusal, model_file, cases, tmp_path, change, message):
    (path := tmp_path / "bad.depboot").write_bytes(change(model_file.read_bytes()))
    for said in (refusal("parse", path, cases / "clean.conllu"), refusal("info", path)):
        assert str(path) in said and message in said


def test_other_things_in_place_of_a_model(refusal, model_file, cases):
    assert "not a depboot model" in refusal("parse", cases / "clean.conllu", model_file)
    assert "is a folder" in refusal("parse", cases, cases / "clean.conllu")


def test_damage_is_refused_or_harmless(model_of):
    data, chance = model_of("neural").to_bytes(), random.Random(0)
    for _ in range(150):
        # The archive's own records lie at its two ends.
        at = chance.choice([chance.randrange(len(data)), chance.randrange(-400, 60) % len(data)])
        damaged = data[:at] + chance.randbytes(chance.randrange(3)) + data[at + 1 :]
        try:
            model = from_bytes(damaged)
        except DepbootError:
            continue
        assert model.to_bytes() == data


def places_in(value, path=()):
    keys = value if isinstance(value, dict) else range(isinstance(value, list) and 1)
    for key in keys:
        yield (*path, key)
        yield from places_in(value[key], (*path, key))


def test_an_edited_manifest_is_refused_or_works(cases):
    model = depboot.train(cases / "clean.conllu", dev=cases / "two-roots.conllu", parser="graph")
    data = depboot.ensemble([model]).to_bytes()
    for whole in (model.to_bytes(), data):
        manifest = json.loads(zipfile.ZipFile(io.BytesIO(whole)).read("depboot.json"))
        for *path, last in places_in(manifest):
            for value in (None, "Tagger", [], {}, -1):

                def edit(part, path=path, last=last, value=value):
                    for key in path:
                        part = part[key]
                    part[last] = value

                try:
                    edited = from_bytes(with_manifest(whole, edit))
                    assert len(edited.parse("Gulls follow.", confidence=True)) == 1
                except DepbootError:
                    pass


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("method", [pytest.param("fork", marks=posix), "spawn"])
def test_multiprocessing(model_of, few_dev, method):
    # By now the threads of polars and of the core have run, which is what makes forks hang.
    model = model_of("ensemble")
    expected = model.parse(few_dev).to_conllu()
    with multiprocessing.get_context(method).Pool(1) as pool:
        parsed = pool.apply_async(Model.parse, (model, few_dev)).get(timeout=60)
        assert pool.apply_async(parsed.to_conllu).get(timeout=60) == expected


def test_threads_may_share_a_model(any_model, few_dev):
    with ThreadPoolExecutor(3) as pool:
        parses = pool.map(any_model.parse, [few_dev] * 3)
        assert {one.to_conllu() for one in parses} == {any_model.parse(few_dev).to_conllu()}


def test_a_newer_part_asks_for_an_upgrade(model_file):
    def newer(manifest):
        manifest["model"]["parser"]["tagger"]["part"] = "tagger/99"

    with pytest.raises(DepbootError, match="tagger is from a newer depboot"):
        from_bytes(with_manifest(model_file.read_bytes(), newer))

"""Several machines, played by worker processes on the loopback interface."""

import os
import signal
import socket
from contextlib import contextmanager

import pytest

import depboot
from depboot import DepbootError
from depboot.cluster import spread
from depboot.progress import Listener, Runner
from support import bare, names_in, posix, write_text

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client():
    # Other settings listen on every interface, or look up a route to the outside.
    local = {"host": "127.0.0.1", "dashboard_address": None, "processes": True}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


def our_plugins(client):
    names = client.run(lambda dask_worker: list(dask_worker.plugins)).values()
    return [name for worker in names for name in worker if name.startswith("depboot")]


def test_order_a_bounded_lead_and_one_copy_for_each_worker(client):
    def work(seen, item, runner):
        seen.append(item)
        return item, os.getpid(), len(seen)

    items, results = iter(range(30)), []
    with spread(work, [], items, Runner(client=client)) as each:
        for result in each:
            results.append(result)
            assert 30 - items.__length_hint__() < len(results) + 4
    numbers, workers, counts = zip(*results, strict=True)
    assert numbers == tuple(range(30)) and len(set(workers) - {os.getpid()}) == 2
    # A list that had travelled twice would have started counting again.
    assert len(set(zip(workers, counts, strict=True))) == 30
    assert not our_plugins(client)


@pytest.mark.parametrize("name", ["text.txt", "trees.conllu", "trees.conll09"])
def test_the_output_is_that_of_one_machine(
    client, command, model_of, few_dev, tmp_path, monkeypatch, name
):
    monkeypatch.setattr("depboot.parsing._PIECE_WORDS", 100)
    model_of("ensemble").save(model := tmp_path / "model")
    path = tmp_path / name
    write_text(few_dev, path) if path.suffix == ".txt" else few_dev.write(path)
    arguments = ["parse", model, path, "--confidence", "--keep", "tags"]
    assert command(*arguments, "--scheduler", client.scheduler.address) == command(*arguments)


def test_a_workers_error_reaches_the_user(client, model_of, few_dev, tmp_path):
    bare(few_dev).write(path := tmp_path / "words.conllu")
    with pytest.raises(DepbootError, match="line 1: this sentence has no tags"):
        depboot.parse(model_of("graph", given_tags=True), path, tmp_path / "out", client=client)
    assert names_in(tmp_path) == ["words.conllu"] and not our_plugins(client)


def test_a_worker_with_another_version_is_refused(client, model_of, cases, tmp_path, monkeypatch):
    monkeypatch.setattr("depboot.__version__", "0.0.1")
    with pytest.raises(DepbootError, match=r"has depboot \S+, and this machine depboot 0.0.1"):
        depboot.parse(model_of("graph"), cases / "clean.conllu", tmp_path / "out", client=client)


def test_bootstrap_teaches_the_same(client, train, dev, monkeypatch):
    monkeypatch.setattr("depboot.bootstrapping.strategies.labellers._BLOCK_WORDS", 200)
    options = {"dev": dev[:20], "raw": train[2000:2060], "epochs": 2}

    def tasks_done():
        return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())

    before = tasks_done()
    alone, shared = (depboot.bootstrap(train[:20], client=one, **options) for one in (None, client))
    assert tasks_done() > before + 2
    assert alone.results["steps"] == shared.results["steps"]
    assert alone.model.to_bytes() == shared.model.to_bytes()


@posix
def test_a_worker_may_die_in_mid_run(client, model_of, dev, tmp_path, monkeypatch):
    monkeypatch.setattr("depboot.io.reading.BLOCK_BYTES", 4000)
    model, text = model_of("neural"), write_text(dev, tmp_path / "text.txt")
    victims = list(client.run(os.getpid).values())[:1]

    class Killer(Listener):
        @contextmanager
        def task(self, title):
            yield lambda done: done > 0.4 and victims and os.kill(victims.pop(), signal.SIGKILL)

    alone, shared = tmp_path / "alone.conllu", tmp_path / "shared.conllu"
    depboot.parse(model, text, alone, tokenized=True)
    depboot.parse(model, text, shared, tokenized=True, client=client, runner=Runner(1, Killer()))
    assert not victims and shared.read_bytes() == alone.read_bytes()


def test_an_address_where_no_scheduler_listens(refusal, model_file, cases):
    import dask

    with socket.socket() as ours, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        said = refusal("parse", model_file, cases / "clean.conllu", "--scheduler", address)
    assert f"Cannot reach a Dask scheduler at {address}" in said


def test_without_dask(client, refusal, model_file, cases, monkeypatch):
    monkeypatch.setattr("depboot.cluster.find_spec", lambda name: None)
    arguments = [model_file, cases / "clean.conllu", "--scheduler", client.scheduler.address]
    assert "extra `distributed`" in refusal("parse", *arguments)

"""Work spread over a Dask cluster. Dask is imported only when there is one."""

import uuid
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from importlib.util import find_spec
from typing import Any, TypeAlias, TypeVar

from depboot.errors import DepbootError
from depboot.progress import Runner, result_of

Cluster: TypeAlias = Any
"""A `dask.distributed.Client`, or the address of a scheduler."""

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")

_AHEAD = 2
"""Items under way for each of the cluster's threads: one at work, and one waiting."""
_LANES = 2
"""On one machine: while one block passes through a step that has only one thread, another runs."""


@contextmanager
def connected(runner: Runner, cluster: Cluster | None) -> Iterator[Runner]:
    """`runner`, with which `spread` uses the cluster, if there is one."""
    if not isinstance(cluster, str):
        yield runner if cluster is None else replace(runner, client=cluster)
        return
    if not find_spec("distributed"):
        raise DepbootError(
            "A scheduler needs Dask. Install depboot with its extra `distributed`: in its source "
            "folder, run pip install '.[distributed]'"
        )
    if not cluster.strip():
        # Dask would start a cluster of its own.
        raise DepbootError("The scheduler's address is empty. It looks like tcp://HOST:8786.")
    from distributed import Client

    try:
        client = Client(cluster, set_as_default=False)
    except (OSError, ValueError) as error:
        raise DepbootError(
            f"Cannot reach a Dask scheduler at {cluster} ({error}). Give the address that "
            "`dask scheduler` prints, such as tcp://HOST:8786."
        ) from error
    with client:
        yield replace(runner, client=client)


@contextmanager
def spread(
    work: Callable[[Shared, Item, Runner], Result],
    shared: Shared,
    items: Iterable[Item],
    runner: Runner,
    *,
    ahead: bool = False,
) -> Iterator[Iterator[Result]]:
    """`work(shared, item, runner)` for each item, in order: on the runner's cluster, or else here.

    On a cluster, `shared` travels to each worker once, `items` are drawn only a little ahead of
    the results, and `work` gets a silent runner of one thread. The items of a worker that dies
    are done again by another. Here, `ahead` lets the work go on while the caller reads and writes.
    """
    client = runner.client
    if client is None and ahead and runner.width(_LANES) > 1:
        with runner.lanes(_LANES) as lanes:
            yield _in_order(
                (lanes.submit(work, shared, item, runner) for item in items), lambda: _LANES + 1
            )
        return
    if client is None:
        yield (work(shared, item, runner) for item in items)
        return
    from distributed import KilledWorker
    from distributed.comm import CommClosedError

    try:
        if not client.nthreads():
            runner.listener.note("The cluster has no workers yet. Waiting for one.")
        version = _version_probe()
        for machine, theirs in client.run(version).items():
            _require_version(machine, theirs, version())
        with _on_every_worker(client, shared) as name:
            tasks = (client.submit(_task(work, name, item), pure=False) for item in items)
            with closing(_in_order(tasks, lambda: _room_on(client))) as results:
                yield results
    except KilledWorker as error:
        raise DepbootError(
            "Several workers died on the same piece of work, probably for lack of memory. "
            "Their logs say more."
        ) from error
    except (CancelledError, CommClosedError) as error:
        raise DepbootError(
            "The Dask scheduler was lost, or cancelled the work. Check it, and run again."
        ) from error


def _in_order(futures: Iterable[Any], room: Callable[[], int]) -> Generator[Any]:
    """Their results, drawing no more futures ahead than there is `room` for.

    Closing it lets go of the futures, and Dask then drops their work.
    """
    pending = deque[Any]()
    for future in futures:
        pending.append(future)
        while len(pending) >= room():
            yield result_of(pending.popleft())
    while pending:
        yield result_of(pending.popleft())


def _room_on(client: Any) -> int:
    return _AHEAD * max(1, int(sum(client.nthreads().values())))


@contextmanager
def _on_every_worker(client: Any, shared: Any) -> Iterator[str]:
    """A plugin also reaches workers that join or restart later, which scattered data does not."""
    from distributed import WorkerPlugin

    class Holder(WorkerPlugin):  # type: ignore[misc]
        def __init__(self, shared: Any) -> None:
            self.shared = shared

    name = f"depboot-{uuid.uuid4().hex}"
    try:
        client.register_plugin(Holder(shared), name=name)
        yield name
    finally:
        # Whatever keeps us from tidying up must not hide a result, or the first error.
        with suppress(Exception):
            client.unregister_worker_plugin(name)


def _version_probe() -> Callable[[], str]:
    """A closure, which travels as code and so runs where depboot is missing."""

    def version() -> str:
        try:
            import depboot
        except ImportError:
            return "no depboot"
        return f"depboot {depboot.__version__}"

    return version


def _require_version(worker: str, theirs: str, ours: str) -> None:
    if theirs != ours:
        raise DepbootError(
            f"The worker {worker} has {theirs}, and this machine {ours}. "
            "Install the same version everywhere, and restart the workers."
        )


def _task(work: Callable[..., Result], name: str, item: Any) -> Callable[[], Result]:
    """A closure, because Dask would search arguments for tasks of its own."""
    version = _version_probe()
    ours = version()

    def depboot() -> Result:
        from distributed import get_worker

        # A worker may have joined since the start.
        _require_version(get_worker().address, version(), ours)
        return work(get_worker().plugins[name].shared, item, Runner(1))

    return depboot

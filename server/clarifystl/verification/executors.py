"""Where runs are judged: in this process, on this machine's cores, or by a Dask scheduler."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from clarifystl.batch.workers import new_pool
from clarifystl.common.errors import UserError
from clarifystl.logs import Reading
from clarifystl.verification.checks import Plan
from clarifystl.verification.runs import Run, judge_files, name_of

_POLL = 0.1  # seconds
_CONNECT_SECONDS = 15
_WORTH_WORKERS = 2_000_000  # bytes of logs, times the checks of each


class Work(NamedTuple):
    runs: Mapping[int, tuple[Path, ...]]
    reading: Reading
    plans: Sequence[Plan]
    tick: Callable[[], None]  # called often; it shows progress, and may raise to cancel


def results(work: Work, jobs: int, scheduler: str | None) -> Iterator[tuple[int, Run]]:
    if scheduler and work.runs:
        return _on_a_cluster(work, scheduler)
    if min(jobs, len(work.runs)) > 1 and _is_worth_workers(work):
        return _on_cores(work, min(jobs, len(work.runs)))
    return _here(work)


def _is_worth_workers(work: Work) -> bool:
    paths = [path for files in work.runs.values() for path in files]
    size = sum(max(path.stat().st_size, 10_000) for path in paths if path.exists())
    return size * sum(len(plan.checks) for plan in work.plans) > _WORTH_WORKERS


def _here(work: Work) -> Iterator[tuple[int, Run]]:
    for index, files in work.runs.items():
        work.tick()
        yield index, judge_files(files, work.reading, work.plans, work.tick)


def _killed(files: Sequence[Path]) -> Run:
    name = name_of(files)
    return Run(name, error=f"{name}: the process that read it died; it may not fit in memory")


def _on_cores(work: Work, count: int) -> Iterator[tuple[int, Run]]:
    pending = dict(work.runs)
    try:
        yield from _in_a_pool(work, pending, count)
        # One death takes the whole pool along. A pool of one shows which run is to blame.
        while pending:
            yield from _in_a_pool(work, pending, 1)
            if pending:
                index = next(iter(pending))
                yield index, _killed(pending.pop(index))
    except OSError:  # this system allows no more processes
        yield from _here(work._replace(runs=pending))


def _in_a_pool(
    work: Work, pending: dict[int, tuple[Path, ...]], count: int
) -> Iterator[tuple[int, Run]]:
    """Takes from `pending` what is finished, and stops early if a worker dies."""
    import multiprocessing
    from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, wait

    before = set(multiprocessing.active_children())
    pool = new_pool(count)
    try:
        futures = {
            pool.submit(judge_files, files, work.reading, work.plans): index
            for index, files in pending.items()
        }
        while futures:
            work.tick()
            for future in sorted(
                wait(futures, _POLL, FIRST_COMPLETED).done, key=futures.__getitem__
            ):
                run, index = future.result(), futures.pop(future)
                del pending[index]
                yield index, run
    except BrokenExecutor:
        return
    finally:
        if pending:  # so that Ctrl-C does not wait for a long run
            for process in set(multiprocessing.active_children()) - before:
                process.terminate()
        pool.shutdown(cancel_futures=True)


def _elsewhere(files: Sequence[Path], folder: Path, reading: Reading, plans: Sequence[Plan]) -> Run:
    """A worker has its own current folder, and the result must still name files as the user did."""
    reading = reading._replace(dbc=tuple(folder / path for path in reading.dbc))
    run = judge_files([folder / path for path in files], reading, plans)

    def as_named(text: str) -> str:
        for path in files:
            text = text.replace(str(folder / path), str(path))
        return text

    notes = list(map(as_named, run.notes))
    return run._replace(trace=name_of(files), error=as_named(run.error), notes=notes)


def _on_a_cluster(work: Work, address: str) -> Iterator[tuple[int, Run]]:
    try:
        import distributed
    except ImportError:
        message = '--scheduler needs the extra `dask`: pip install ".[dask]" in a checkout'
        raise UserError(message) from None
    dask: Any = distributed
    try:
        client = dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(f"cannot reach the scheduler at {address}: {error}") from None
    with client:
        # As one object, or Dask would search every formula for its own futures.
        task = partial(_elsewhere, folder=Path.cwd(), reading=work.reading, plans=work.plans)
        futures = {
            client.submit(partial(task, files), key=f"clarifystl-{os.urandom(8).hex()}"): index
            for index, files in work.runs.items()
        }
        while futures:
            work.tick()
            finished = [future for future in futures if future.done()]
            if not finished:
                time.sleep(_POLL)
            if client.status != "running":
                raise UserError(f"the scheduler at {address} has gone")
            for future in finished:
                index = futures.pop(future)
                yield index, _collected(future, work.runs[index], dask)


def _collected(future: Any, files: Sequence[Path], dask: Any) -> Run:
    try:
        run: Run = future.result()
    except dask.KilledWorker:
        return _killed(files)
    except Exception as error:  # whatever a worker raised, such as a missing clarifystl
        return Run(name_of(files), error=f"{name_of(files)}: a worker failed on it: {error!r}")
    return run

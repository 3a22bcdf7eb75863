"""MATLAB's files: up to version 7 by SciPy, and 7.3 by h5py.

A vector is a channel if its struct, or one around it, has a time vector of the same length.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from clarifystl.logs import channels, timeline
from clarifystl.logs.headers import Header, channel_header, parse_header, time_column
from clarifystl.logs.model import Log, LogError, Pick, Reading
from stl_grammar.trace import Array

_MOST_COLUMNS = 256  # of a matrix that is a list of signals
_MOST_NESTED = 12
_AS_VECTORS = (
    "In MATLAB, save plain vectors (t = ts.Time; speed = ts.Data) or a structure with time, "
    "or write CSV with writetable or writetimetable."
)


class _Variable(NamedTuple):
    path: tuple[str, ...]
    shape: tuple[int, ...]  # without the dimensions of 1
    load: Callable[[], Array]
    logical: bool = False
    unit: str = ""


def read(path: Path, reading: Reading, pick: Pick) -> Log:
    with open(path, "rb") as file:
        is_hdf = file.read(10) == b"MATLAB 7.3" or file.read(510)[502:506] == b"\x89HDF"
    objects: list[str] = []
    if not is_hdf:
        return _log(path, list(_classic(path, objects)), objects, reading, pick)
    import h5py

    with h5py.File(path, "r") as root:
        return _log(path, list(_in_hdf(root, (), objects)), objects, reading, pick)


def _squeezed(shape: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(size for size in shape if size != 1)


def _classic(path: Path, objects: list[str]) -> Iterator[_Variable]:
    import scipy.io

    def load(name: str) -> Any:
        return scipy.io.loadmat(path, variable_names=[name], simplify_cells=True)[name]

    _require_whole(path)
    for name, shape, kind in _listing(path, objects):
        if kind in ("struct", "cell"):
            yield from _within(load(name), (name,), objects)
        elif kind in ("opaque", "object", "function", "unknown"):
            objects.append(name)
        elif kind not in ("char", "sparse") and not name.startswith("__"):
            yield _Variable((name,), _squeezed(shape), partial(load, name), kind == "logical")


def _listing(path: Path, objects: list[str]) -> list[tuple[str, tuple[int, ...], str]]:
    """SciPy cannot list a file that has an object, which has no shape. It can list its parts."""
    from scipy.io import loadmat, whosmat
    from scipy.io.matlab import varmats_from_mat

    with suppress(TypeError):
        return list(whosmat(path))
    listed = []
    with open(path, "rb") as file:
        for name, part in varmats_from_mat(file):
            try:
                listed += whosmat(part)
            except TypeError:
                objects.append(_object_name(loadmat(part)[name], ""))
    return listed


def _object_name(opaque: Any, path: str) -> str:
    name, _, kind = (bytes(text).decode("latin-1") for text in tuple(opaque.flat[0])[:3])
    return f"{path or name} ({kind})"


def _require_whole(path: Path) -> None:
    """A cut in a variable that is not needed would go unseen, and so would those after it."""
    size = path.stat().st_size
    with open(path, "rb") as file:
        head = file.read(128)
        while head.startswith(b"MATLAB") and (tag := file.read(8)):
            length = int.from_bytes(tag[4:], "little" if head[126:] == b"IM" else "big")
            if len(tag) < 8 or file.seek(length, 1) > size:
                raise LogError("it is cut short: its last variable is not whole")


def _within(value: Any, path: tuple[str, ...], objects: list[str]) -> Iterator[_Variable]:
    from scipy.io.matlab import MatlabOpaque

    if isinstance(value, MatlabOpaque):
        objects.append(_object_name(value, ".".join(path)))
    elif isinstance(value, dict):
        label, unit = value.get("label"), value.get("unit", value.get("units"))
        for name, inner in value.items():
            # Simulink's "structure with time" keeps each signal's name beside its values.
            labelled = name == "values" and isinstance(label, str) and label
            own = (*path[:-1], str(label)) if labelled else (*path, name)
            found = _within(inner, own, objects)
            has_unit = isinstance(unit, str) and name.lower() in ("values", "value", "data")
            yield from (v._replace(unit=str(unit)) if has_unit else v for v in found)
    elif isinstance(value, list) or (isinstance(value, np.ndarray) and value.dtype == object):
        if len(value) > 1 and all(isinstance(item, str) for item in value):
            yield _Variable(path, (len(value),), partial(np.array, value, object))
            return
        for n, inner in enumerate(value, 1):
            yield from _within(inner, (*path[:-1], f"{path[-1]}{{{n}}}"), objects)
    elif isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        yield _Variable(path, _squeezed(value.shape), value.squeeze)


def _in_hdf(node: Any, path: tuple[str, ...], objects: list[str]) -> Iterator[_Variable]:
    import h5py

    kind = node.attrs.get("MATLAB_class", b"")
    kind = kind.decode() if isinstance(kind, bytes) else str(kind)
    if (
        len(path) + "".join(path).count("{") > _MOST_NESTED
        or kind == "char"
        or node.attrs.get("MATLAB_empty")
    ):
        return
    if "MATLAB_object_decode" in node.attrs:
        objects.append(f"{'.'.join(path)} ({kind})")
    elif isinstance(node, h5py.Group):
        for name in node:
            # A link may lead into another file.
            if name[0] != "#" and isinstance(node.get(name, getlink=True), h5py.HardLink):
                found = _in_hdf(node[name], (*path, name), objects)
                yield from _labelled(found, node) if name == "values" else found
    elif h5py.check_ref_dtype(node.dtype):
        for n, reference in enumerate(node[()].ravel(), 1):
            inner = (*path[:-1], f"{path[-1]}{{{n}}}")
            found = _in_hdf(node.file[reference], inner, objects)
            yield from _labelled(found, node.parent, n - 1) if path[-1] == "values" else found
    elif node.dtype.kind in "biuf" and not (node.external or node.is_virtual):
        shape = _squeezed(node.shape[::-1])
        yield _Variable(path, shape, lambda: node[()].T.squeeze(), kind == "logical")


def _labelled(
    found: Iterator[_Variable], struct: Any, index: int | None = None
) -> Iterator[_Variable]:
    label = struct.get("label")
    if label is not None and index is not None:
        label = struct.file[label[()].ravel()[index]]
    named = label is not None and not label.attrs.get("MATLAB_empty")
    for variable in found:
        name = "".join(map(chr, label[()].ravel())) if named else None
        yield variable._replace(path=(*variable.path[:-2], name)) if name else variable


def _clocks(variables: list[_Variable], reading: Reading) -> dict[tuple[str, ...], _Variable]:
    """The time vector of each struct that has one."""
    vectors: dict[tuple[str, ...], list[_Variable]] = {}
    for variable in variables:
        if len(variable.shape) == 1:
            vectors.setdefault(variable.path[:-1], []).append(variable)
    everywhere = [variable for siblings in vectors.values() for variable in siblings]
    full = [Header(".".join(v.path), ".".join(v.path)) for v in everywhere]
    if (chosen := reading.time or reading.usual_time) and not chosen.isidentifier():
        index = time_column(full, chosen)
        if index is not None:
            return {(): everywhere[index]}
    clocks = {}
    for struct, siblings in vectors.items():
        index = timeline.time_index([parse_header(v.path[-1]) for v in siblings], reading)
        if index is not None:
            clocks[struct] = siblings[index]
    if not clocks:
        raise timeline.no_time_column(full, reading.time)
    return clocks


def _log(
    path: Path, variables: list[_Variable], objects: list[str], reading: Reading, pick: Pick
) -> Log:
    notes = []
    if objects:
        more = f" and {len(objects) - 5} more" if objects[5:] else ""
        notes.append(f"MATLAB objects are not read: {', '.join(objects[:5])}{more}. {_AS_VECTORS}")
    if not any(variable.shape for variable in variables):
        raise channels.refusal("it has no vectors", notes)
    try:
        clocks = _clocks(variables, reading)
    except LogError as error:
        raise channels.refusal(str(error), notes, error.choice) from None
    ticks: dict[tuple[str, ...], Array] = {}
    for clock in clocks.values():
        header = parse_header(clock.path[-1], clock.unit)
        unit = timeline.time_unit(header, reading)
        line = timeline.from_numbers(clock.load(), header, unit, lambda n: f"sample {n + 1}")
        ticks[clock.path] = timeline.in_nanoseconds(
            line.ticks, line.tick, line.start, line.ticks[0]
        )
        notes += [note for note in line.notes if note not in notes]
    headers, sources = [], []
    for variable in variables:
        around = (clocks.get(variable.path[:n]) for n in reversed(range(len(variable.path))))
        nearest = next(filter(None, around), None)
        if nearest is None or variable.path in ticks or nearest.shape[0] not in variable.shape:
            continue
        for suffix, load in _vectors(variable, nearest.shape[0]):
            headers.append(_header(variable, suffix))
            sources.append((ticks[nearest.path], load))
    loaded = {n: channels.deferred(sources[n][0], sources[n][1]()) for n in pick(headers)}
    span = min(int(t[0]) for t in ticks.values()), max(int(t.max()) for t in ticks.values())
    log = channels.log_of(path, headers, loaded, span, line.origin, notes)
    return replace(log, clock=line.clock, choice=line.choice)


def _vectors(variable: _Variable, length: int) -> Iterator[tuple[str, Callable[[], Array]]]:
    if len(variable.shape) == 1:
        yield "", variable.load
    elif len(variable.shape) == 2:
        axis = int(variable.shape[0] == length)
        for n in range(variable.shape[axis] if variable.shape[axis] <= _MOST_COLUMNS else 0):
            yield f"[{n + 1}]", partial(lambda n: variable.load().take(n, axis), n)


def _header(variable: _Variable, suffix: str) -> Header:
    *outer, name = variable.path
    if outer and name.lower() in ("values", "value", "data"):  # the struct is the signal
        header = channel_header((*outer[:-1], outer[-1] + suffix), variable.unit)
        full = ".".join(variable.path) + suffix
        header = header._replace(short_names=(*header.short_names, full))
    else:
        header = channel_header((*outer, name + suffix), variable.unit)
    return header._replace(kind="boolean") if variable.logical else header

"""Compares files that are not text: NetCDF, HDF5 and NumPy by their values, and others as raw numbers."""

import io
import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from portcast.running.comparing import numbers
from portcast.running.comparing.result import Comparison, Tolerance, Witnesses
from portcast.running.runs import Run

Arrays = dict[str, NDArray[Any]]
# Floats come first: two of them also read as a double, in whose last digits one would be lost.
_READINGS = [(f"{order}f{size}", start) for size in (4, 8) for order in "<>" for start in range(size)]
SMALL_MOVE = 1e-3  # typical of rounding. Bytes that are read as the wrong type move by far more
MOST_STRAY_WORDS, MOST_STRAY_SHARE = 16, 0.001  # of eight bytes, in a file of unknown format


def _netcdf(content: bytes) -> Iterator[tuple[str, Any]]:
    import netCDF4

    with netCDF4.Dataset("memory", memory=content) as file:
        file.set_auto_maskandscale(False)
        items: dict[str, Any] = {"": file, **file.variables}
        for name, item in items.items():
            yield from ((f"{name}:{key}", item.getncattr(key)) for key in item.ncattrs())
        yield from ((name, variable[...]) for name, variable in file.variables.items())


def _hdf5(content: bytes) -> Iterator[tuple[str, Any]]:
    """NetCDF 4 is HDF5. References, by which it ties variables to dimensions, are addresses in the file."""
    import h5py

    with h5py.File(io.BytesIO(content)) as file:
        items = {"": file}
        file.visititems(items.__setitem__)
        for name, item in items.items():
            keys = (key for key in item.attrs if key not in ("DIMENSION_LIST", "REFERENCE_LIST"))
            yield from ((f"{name}:{key}", item.attrs[key]) for key in keys)
            if isinstance(item, h5py.Dataset):
                yield name, item[()]


def _numpy(content: bytes) -> Iterator[tuple[str, Any]]:
    loaded = np.load(io.BytesIO(content), allow_pickle=False)
    yield from [("the array", loaded)] if isinstance(loaded, np.ndarray) else loaded.items()


_READERS: dict[bytes, Callable[[bytes], Iterator[tuple[str, Any]]]] = {
    b"CDF": _netcdf,
    b"\x89HDF\r\n\x1a\n": _hdf5,
    b"\x93NUMPY": _numpy,
    b"PK\x03\x04": _numpy,
}


def _plain(name: str, value: Any) -> Iterator[tuple[str, NDArray[Any]]]:
    array = np.asarray(value)
    if array.dtype.names:
        for member in array.dtype.names:
            yield from _plain(f"{name}.{member}", array[member])
    elif array.dtype.kind == "c":
        yield from ((f"{name} (real)", array.real), (f"{name} (imaginary)", array.imag))
    else:
        yield name, array if array.dtype.kind in "fiub" else np.array(repr(array.tolist()))


def _arrays(content: bytes) -> Arrays | None:
    """None unless a library can read it."""
    for magic, read in _READERS.items():
        if content.startswith(magic):
            try:
                return dict(one for name, value in read(content) for one in _plain(name, value))
            except (OSError, ValueError, RuntimeError, KeyError, TypeError, EOFError, zipfile.BadZipFile):
                return None
    return None


def _flat(array: NDArray[Any]) -> numbers.Values:
    with np.errstate(invalid="ignore"):
        return array.astype(float).ravel()


def _differs(first: NDArray[Any], second: NDArray[Any]) -> numbers.Mask:
    if first.dtype.kind == "f":
        return numbers.gaps(_flat(first), _flat(second)) > 0
    return np.asarray(first != second).ravel()


def _compare_array(
    what: str,
    original: NDArray[Any],
    other: NDArray[Any],
    seen: Mapping[str, Sequence[NDArray[Any]]],
    tolerance: Tolerance,
    found: Comparison,
) -> None:
    """`seen` has the same array from the witnesses, of the kinds `timed`, `again` and `rounded`."""

    def moved(kind: str) -> numbers.Mask:
        masks = [_differs(original, one) for one in seen[kind]]
        return np.logical_or.reduce([np.zeros(original.size, bool), *masks])  # type: ignore[no-any-return]

    open_ = _differs(original, other)
    if (timers := open_ & moved("timed") & ~moved("again")).any():
        found.left_out[f"{timers.sum():,} of the values of {what}"] = "timers"
        open_ &= ~timers
    if original.dtype.kind not in "fiub":
        if (open_ & moved("again")).any():
            found.unsteady.append(f"{what} differs between runs of the original")
        elif open_.any():
            found.difference = f"{what} differs."
        return
    a, b = _flat(original), _flat(other)
    if original.dtype.kind == "f":
        open_ &= numbers.beyond(a, b, tolerance)
    allowed = numbers.allowance(a, [_flat(one) for one in seen["rounded"]])
    if original.dtype.kind == "f" and allowed.any():  # a last bit may not have moved by chance
        allowed = np.maximum(
            allowed, numbers.MOVES * np.finfo(original.dtype).eps * np.nan_to_num(abs(a), posinf=0)
        )
    rounded = open_ & (allowed > 0) & (numbers.gaps(a, b) <= allowed)
    found.rounded += int(rounded.sum())
    unsteady = open_ & ~rounded & moved("again")
    if (wrong := open_ & ~rounded & ~unsteady).any():
        at = int(wrong.argmax())
        found.excess = numbers.worst(a, b, allowed, wrong)
        found.difference = (
            f"{wrong.sum():,} of the {len(a):,} values of {what} differ, first number {at + 1:,}:\n"
            f"    original: {original.ravel()[at]}\n    patched:  {other.ravel()[at]}"
        )
    elif unsteady.any():
        found.unsteady.append(f"{what} differs between runs of the original")
    else:
        numbers.count_agreeing(found, a[~timers], b[~timers])


def _raw(content: bytes, kind: str, start: int) -> NDArray[Any]:
    """Bytes at the ends that fill no number are padded to one."""
    size = int(kind[-1])
    padded = bytes(-start % size) + content
    return np.frombuffer(padded + bytes(-len(padded) % size), kind)


def _likely_reading(original: bytes, rounded: Sequence[bytes]) -> tuple[str, int] | None:
    """The type and alignment under which the bytes that rounding changes are numbers that moved a little."""
    for kind, start in _READINGS if any(one != original for one in rounded) else ():
        a = _flat(_raw(original, kind, start))
        moves = np.max([numbers.gaps(a, _flat(_raw(one, kind, start))) for one in rounded], axis=0)
        sizes, moves = abs(a[moves > 0]), moves[moves > 0]
        scale = np.median(sizes) if len(sizes) else 0
        if not 1e-30 < scale < 1e30:
            continue
        is_small = (moves < SMALL_MOVE * np.maximum(sizes, scale)) & (sizes < 1e12 * scale)
        if is_small.mean() > 0.95:
            return kind, start
    return None


def _without_ids(content: bytes, run: Run, other: bytes, other_run: Run) -> bytes:
    """`content`, with each process id replaced by the one that `other` has in its place."""
    changed = bytearray(content)
    theirs = {int(one).to_bytes(4, "little") for one in other_run.process_ids}
    for word in (int(one).to_bytes(4, "little") for one in run.process_ids):
        if (at := content.find(word)) >= 0 and other[at : at + 4] in theirs:
            changed[at : at + 4] = other[at : at + 4]
    return bytes(changed)


def _stray_bytes(original: bytes, again: Sequence[bytes]) -> numbers.Mask:
    """The words that differ between runs of the original, if they are as few as a struct's padding makes."""
    words = _raw(original, "u8", 0)
    moved = np.logical_or.reduce(
        [np.zeros(len(words), bool), *(_raw(one, "u8", 0) != words for one in again)]
    )
    is_stray = moved.sum() <= min(MOST_STRAY_WORDS, MOST_STRAY_SHARE * len(words))
    return np.repeat(moved & is_stray, words.itemsize)[: len(original)]


def _restored(content: bytes, original: bytes, where: numbers.Mask) -> bytes:
    return np.where(where, np.frombuffer(original, "u1"), np.frombuffer(content, "u1")).tobytes()


def compare_binary(
    name: str, first: Run, run: Run, witnesses: Witnesses, tolerance: Tolerance, found: Comparison
) -> None:
    original = first.output[name]

    def contents(runs: Sequence[Run]) -> list[bytes]:
        return [_without_ids(one.output[name], one, original, first) for one in runs if name in one.output]

    if (other := contents([run])[0]) == original:
        found.identical_files += 1
        return
    timed = witnesses.slower if run.readings != first.readings else []
    seen = {
        "timed": contents(timed),
        "again": contents(witnesses.again),
        "rounded": contents(witnesses.rounded),
    }
    if (mine := _arrays(original)) is not None:
        theirs = _arrays(other) or {}
        if {key: one.shape for key, one in mine.items()} != {key: one.shape for key, one in theirs.items()}:
            found.difference = f"{name} has other variables or shapes, or cannot be read."
            return
        read = {kind: [_arrays(one) or {} for one in some] for kind, some in seen.items()}
        for key, array in mine.items():
            alike = {
                kind: [one[key] for one in some if key in one and one[key].shape == array.shape]
                for kind, some in read.items()
            }
            if not found.difference:
                _compare_array(f"{key} in {name}", array, theirs[key], alike, tolerance, found)
        return
    if len(other) != len(original):
        if any(len(one) != len(original) for one in seen["again"] + seen["rounded"]):
            found.doubts.append(f"the length of {name} differs, as it does between runs of the original")
        else:
            found.difference = f"{name} has {len(other):,} bytes, and the original's has {len(original):,}."
        return
    seen = {kind: [one for one in some if len(one) == len(original)] for kind, some in seen.items()}
    if (stray := _stray_bytes(original, seen["again"])).any():
        found.left_out[f"{stray.sum()} bytes of {name}"] = "they change by themselves, as padding does"
        other = _restored(other, original, stray)
        seen = {kind: [_restored(one, original, stray) for one in some] for kind, some in seen.items()}
        if other == original:
            found.identical_files += 1
            return
    reading = _likely_reading(original, seen["rounded"])
    if (
        reading is None
        and any(one != original for one in seen["rounded"])
        and not any(one != original for one in seen["again"])
    ):
        found.chaotic.append(f"{name} changes with rounding, and its format is not known")
        return
    kind, start = reading or ("<u8", 0)
    raw = {key: [_raw(one, kind, start) for one in some] for key, some in seen.items()}
    raw["rounded"] *= bool(reading)
    what = f"{name} (read as {np.dtype(kind).name if reading else 'words of 8 bytes'})"
    _compare_array(what, _raw(original, kind, start), _raw(other, kind, start), raw, tolerance, found)

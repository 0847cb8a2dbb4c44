"""A results file as a lazy Dataset, fixed at the moment it was opened."""

import io
import math
import os
import weakref
from typing import Any

import h5py  # type: ignore[import-untyped]
import numpy as np
import xarray as xr
from numpy.typing import NDArray
from xarray.backends import BackendArray
from xarray.core import indexing

FORMAT_VERSION = 1
PENDING, DONE, DAMAGED = 0, 1, 6
BLOCK_VALUES = 1 << 20
BOOKKEEPING = {"CLASS", "NAME", "DIMENSION_LIST", "REFERENCE_LIST", "_NCProperties"}


def open(path: str | os.PathLike[str]) -> xr.Dataset:
    """Opens a results file, which a job may still be writing.

    The Dataset is a snapshot: an experiment that is pending now stays pending and NaN in it. Open the file again to
    see more. Values are read when they are used, so the file may be larger than memory.

    Raises OSError if the file cannot be read, and ValueError if it is not a results file.
    """
    source = _Source(os.path.expanduser(path))
    try:
        results = xr.decode_cf(source.dataset(), decode_times=False, decode_timedelta=False)
    except BaseException:
        source.close()
        raise
    results.encoding["source"] = source.path
    results.set_close(source.close)
    return results


class _Source:
    """The open file, closed when the last variable that reads from it is gone."""

    def __init__(self, path: str) -> None:
        self.path = path
        # Given a name, HDF5 would lock the file, and would answer from the stale cache of an earlier open in this
        # process. Given a stream it does neither, and keeps this file when a job renames an extended one over it.
        stream = io.FileIO(path)
        try:
            self.file = h5py.File(stream, "r")
        except OSError as error:
            stream.close()
            raise ValueError(f"{path}: not an albatross results file, or a damaged one ({error})") from None
        self._finalizer = weakref.finalize(self, _close, self.file, stream)

    def close(self) -> None:
        self._finalizer()

    def __reduce__(self) -> tuple[Any, ...]:
        # A pickled Dataset carries its values, so its copy has no file to close.
        return io.BytesIO, ()

    def dataset(self) -> xr.Dataset:
        attributes = _attributes(self.file)
        version = attributes.get("format_version")
        if version is None or "status" not in self.file:
            raise ValueError(f"{self.path}: not an albatross results file")
        if version != FORMAT_VERSION:
            raise ValueError(f"{self.path}: format version {version}; this package reads version {FORMAT_VERSION}")
        # The writer marks an experiment done after its rows are whole, so the status must be read before any row.
        status = self.file["status"][()]
        variables = {name: self._variable(name, status) for name in self.file}
        return xr.Dataset(variables, attrs=attributes)

    def _variable(self, name: str, status: NDArray[Any]) -> xr.Variable:
        stored = self.file[name]
        dimensions = [name] if stored.is_scale else [axis[0].name.lstrip("/") for axis in stored.dims]
        values: Any
        if name == "status":
            values = status.copy()
        elif h5py.check_string_dtype(stored.dtype):
            values = np.asarray(stored.asstr(errors="replace")[()], dtype=object)
        elif dimensions[:2] == ["condition", "experiment"]:
            values = indexing.LazilyIndexedArray(_Rows(self, stored, status))
        else:
            values = stored[()]
        return xr.Variable(dimensions, values, _attributes(stored))


class _Rows(BackendArray):
    """A variable over conditions and experiments, blank wherever the snapshot says pending."""

    def __init__(self, source: _Source, stored: Any, status: NDArray[Any]) -> None:
        self.source, self.stored, self.status = source, stored, status
        self.shape, self.dtype = stored.shape, stored.dtype

    def __getitem__(self, key: indexing.ExplicitIndexer) -> Any:
        return indexing.explicit_indexing_adapter(key, self.shape, indexing.IndexingSupport.OUTER, self._read)

    def __deepcopy__(self, memo: object) -> "_Rows":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return indexing.NumpyIndexingAdapter, (self._read((slice(None),) * len(self.shape)),)

    def _read(self, key: tuple[Any, ...]) -> NDArray[Any]:
        if not self.source.file:
            raise ValueError(f"{self.source.path} has been closed; call load() before closing it, or open it again")
        chosen = [np.arange(*k.indices(n)) if isinstance(k, slice) else k for k, n in zip(key, self.shape, strict=True)]
        conditions, experiments, *within = map(np.atleast_1d, chosen)
        blank = np.nan if self.dtype.kind == "f" else self.stored.fillvalue
        values = np.full([np.size(indices) for indices in chosen], blank, self.dtype)
        rows_per_block = max(1, BLOCK_VALUES // max(1, math.prod(self.shape[2:])))
        for plane, condition in zip(values, conditions, strict=True):
            wanted = np.flatnonzero(self.status[condition, experiments] != PENDING)
            block_starts = np.flatnonzero(np.diff(experiments[wanted] // rows_per_block, prepend=-1))
            for places in np.split(wanted, block_starts)[1:]:
                plane[places] = self._read_block(condition, experiments[places], within)
        return values.reshape([np.size(indices) for indices in chosen if np.ndim(indices)])

    def _read_block(self, condition: int, rows: NDArray[Any], within: list[NDArray[Any]]) -> NDArray[Any]:
        # One read of whole rows is much faster than a read for each scattered value.
        first = rows.min()
        block: NDArray[Any] = self.stored[condition, first : rows.max() + 1]
        for axis, indices in reversed(list(enumerate([rows - first, *within]))):
            if not np.array_equal(indices, np.arange(block.shape[axis])):
                block = block.take(indices, axis)
        return block


def _close(file: Any, stream: io.FileIO) -> None:
    file.close()
    stream.close()


def _attributes(stored: Any) -> dict[str, Any]:
    names = [name for name in stored.attrs if name not in BOOKKEEPING and not name.startswith("_Netcdf4")]
    return {name: _plain(stored.attrs[name]) for name in names}


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray) and value.size == 1:
        value = value.flat[0]
    return value.decode(errors="replace") if isinstance(value, bytes) else value

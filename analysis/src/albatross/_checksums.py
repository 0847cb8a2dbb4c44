"""Each experiment's checksum, checked when it is first needed. The twin of src/store/checksum.c and damage.c."""

import hashlib
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._stored import Rows

PENDING, DONE, DAMAGED = 0, 1, 6
NO_CHECKSUM = 2**64 - 1
GOLDEN_RATIO, QUIET_NAN = np.uint64(0x9E3779B97F4A7C15), np.uint64(0x7FF8000000000000)
BLOCK_VALUES = 1 << 18
MOST_NAMED = 10


def keys_of(names: list[str]) -> NDArray[np.uint64]:
    digests = (hashlib.blake2b(name.encode(), digest_size=16).digest() for name in names)
    return np.array([int.from_bytes(digest[:8], "little") | 1 for digest in digests], np.uint64)


def weights_of(name: str, labels: list[str], length: int) -> NDArray[np.uint64]:
    factors = np.full(length // max(1, len(labels)), GOLDEN_RATIO)
    factors[:1] = 1
    return np.outer(np.cumprod(factors), keys_of([f"{name}/{label}" for label in labels])).ravel()


def terms_of(rows: NDArray[Any]) -> NDArray[np.uint64]:
    blank = np.isnan(rows) if rows.dtype.kind == "f" else rows == -1
    terms: NDArray[np.uint64] = rows.astype(np.float64, copy=False).view(np.uint64) ^ QUIET_NAN
    terms ^= terms >> np.uint64(32)
    np.putmask(terms, blank, 0)
    return terms


class Checksums:
    def __init__(self, stored: Rows, conditions: list[str], experiments: NDArray[Any]) -> None:
        self.stored, self.conditions, self.experiments = stored, conditions, experiments
        self.condition_keys = keys_of(conditions)
        self.variables: list[tuple[Rows, NDArray[np.uint64]]] = []

    def cover(self, name: str, rows: Rows, labels: list[str]) -> None:
        self.variables.append((rows, weights_of(name, labels, rows.length)))

    def compute(self, first: int, status: NDArray[Any]) -> NDArray[np.uint64]:
        """For the run of rows from `first` that have these statuses."""
        end = first + len(status)
        conditions, positions = np.divmod(np.arange(first, end), len(self.experiments))
        identity = self.experiments[positions].astype(np.uint64) << np.uint64(8) | status.astype(np.uint8)
        sums: NDArray[np.uint64] = self.condition_keys[conditions] * identity
        for rows, weights in self.variables:
            sums += terms_of(rows.read(first, end).reshape(len(status), rows.length)) @ weights
        return sums

    def name(self, rows: NDArray[Any]) -> str:
        conditions, positions = np.divmod(rows[:MOST_NAMED], len(self.experiments))
        names = [f"{self.experiments[i]} of {self.conditions[j]}" for i, j in zip(positions, conditions, strict=True)]
        return ", ".join(names) + (f" and {len(rows) - MOST_NAMED} more" if len(rows) > MOST_NAMED else "")


class Statuses:
    """The status of every row as it stood on opening, corrected to DAMAGED as checksums fail."""

    def __init__(self, path: str, stored: Rows) -> None:
        self.path, self.stored = path, stored
        self.values = stored.read(0, stored.shape[0] * stored.shape[1])
        self.values[(self.values < PENDING) | (self.values > DAMAGED)] = DAMAGED
        self.checksums: Checksums | None = None
        self.block_rows = 1
        self.checked: set[int] = set()

    def check_against(self, checksums: Checksums) -> None:
        self.checksums = checksums
        self.block_rows = max(1, BLOCK_VALUES // max(1, sum(rows.length for rows, _ in checksums.variables)))

    def of(self, rows: NDArray[Any]) -> NDArray[Any]:
        if self.checksums is not None:
            self._check(self.checksums, set(np.unique(rows // self.block_rows).tolist()) - self.checked)
        status: NDArray[Any] = self.values[rows]
        return status

    def _check(self, checksums: Checksums, blocks: set[int]) -> None:
        if not blocks:
            return
        found = [self._check_block(checksums, block * self.block_rows) for block in sorted(blocks)]
        self.checked |= blocks
        damaged, unmarked = map(np.concatenate, zip(*found, strict=True))
        if damaged.size:
            counted = "1 damaged experiment is" if damaged.size == 1 else f"{damaged.size} damaged experiments are"
            message = f"{counted} left out until `albatross run` computes again: {checksums.name(damaged)}"
            warnings.warn(f"{self.path}: {message}", stacklevel=2)
        if unmarked.size:
            message = f"pending with a checksum, as after a kill or a damaged status: {checksums.name(unmarked)}"
            warnings.warn(f"{self.path}: {message}", stacklevel=2)

    def _check_block(self, checksums: Checksums, first: int) -> tuple[NDArray[Any], NDArray[Any]]:
        status = self.values[first : first + self.block_rows]
        end, pending = first + len(status), status == PENDING
        stored = checksums.stored.read(first, end)
        if not pending.all():
            status[~pending & (checksums.compute(first, status) != stored)] = DAMAGED
        unmarked = pending & (stored != np.uint64(NO_CHECKSUM))
        if unmarked.any():
            # A running job may have finished them since the file was opened.
            unmarked &= self.stored.read(first, end) == PENDING
        return first + np.flatnonzero(status == DAMAGED), first + np.flatnonzero(unmarked)

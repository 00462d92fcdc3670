"""Reads result files, and compares them bit for bit."""

import h5py
import numpy as np


def datasets(path):
    """Every dataset of a result file, by its path there."""
    found = {}

    def keep(name, item):
        if isinstance(item, h5py.Dataset):
            found[name] = np.asarray(item.asstr()[()] if item.dtype.kind == "O" else item[()])

    with h5py.File(path) as file:
        file.visititems(keep)
    return found


def same_bits(a, b):
    """Stricter than ==, which takes -0 for 0, and kinder to NaN."""
    if a.shape != b.shape or a.dtype != b.dtype:
        return False
    return a.tolist() == b.tolist() if a.dtype.kind == "O" else a.tobytes() == b.tobytes()


def assert_same_datasets(a, b):
    assert sorted(a) == sorted(b)
    different = [name for name in a if not same_bits(a[name], b[name])]
    assert not different, f"{len(different)} datasets differ: {different[:20]}"


def assert_same_results(a, b):
    """Two result files hold the same datasets; attributes, such as provenance, may differ."""
    assert_same_datasets(datasets(a), datasets(b))

"""Matrices as small integers, with a scale for each row."""

import numpy as np

SCALES = ".scales"
# Some AVX2 processors overflow when they multiply by full-range int8 weights.
PRODUCT_LEVELS = 63
TABLE_LEVELS = 127

Weights = dict[str, np.ndarray]


def round_rows(matrix: np.ndarray, levels: int) -> tuple[np.ndarray, np.ndarray]:
    """Integers from `-levels` to `levels`, and what to multiply each row of them by."""
    peaks = np.abs(matrix).max(axis=1)
    # A scale with few digits makes the products exact, so rounding them again changes nothing.
    scales = np.maximum(peaks / levels, 1e-4).astype(np.float16).astype(np.float32)
    return np.rint(matrix / scales[:, None]).clip(-levels, levels).astype(np.int8), scales


def to_floats(weights: Weights) -> Weights:
    return {
        name: array * weights[name + SCALES][:, None] if name + SCALES in weights else array
        for name, array in weights.items()
        if not name.endswith(SCALES)
    }

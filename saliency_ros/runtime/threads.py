"""A robot's other software shares the CPU, so the programs compute on one thread."""

import os


def use_one_thread() -> None:
    """Call this before NumPy is imported: its BLAS starts its threads then."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    import cv2

    cv2.setNumThreads(1)

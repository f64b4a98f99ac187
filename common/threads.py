"""Keeps the math libraries' threads from wasting a core that another program needs."""

import os

# Between two operations a thread spins, by default for 6 to 25 ms, before it sleeps. Beside a busy program it
# thus holds the core that the thread it waits for needs. Sleeping at once would cost a wake-up at every
# operation, so spin for a fraction of a millisecond, which bridges the gap between two of them.
SHORT_SPINS = {
    "GOMP_SPINCOUNT": "5000",  # torch's OpenMP on Linux, in loops
    "OPENBLAS_THREAD_TIMEOUT": "20",  # NumPy's BLAS, as a power of two of cycles
}


def shorten_spinning() -> None:
    """The libraries read these as they load, so call this before importing them. A user's own settings win."""
    if "OMP_WAIT_POLICY" not in os.environ:
        for name, value in SHORT_SPINS.items():
            os.environ.setdefault(name, value)

"""The process behind `askcause` and `python -m askcause`."""

import gc
import os
import sys


def run() -> int:
    # Fits use one BLAS thread each, and idle ones spin. NumPy reads this as it is imported.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from askcause.cli import main

    status = main()
    gc.freeze()  # or the exit would search every imported object for garbage
    return status


if __name__ == "__main__":
    sys.exit(run())

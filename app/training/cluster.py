"""Where folds and restarts run: on this machine's cores, or on a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager

from app.base.errors import Unavailable
from app.base.settings import settings


@contextmanager
def parallel() -> Iterator[None]:
    """Within this block, a plain `joblib.Parallel()` uses every core, or the cluster."""
    import joblib

    address = settings().dask_scheduler
    if not address:
        # The kernels release the GIL, and threads need no start-up and no copy of the data.
        with joblib.parallel_config(backend="threading", n_jobs=-1):
            yield
        return
    try:
        from app.training.dask_backend import connect
    except ImportError:
        raise Unavailable(
            "READGAUGE_DASK_SCHEDULER needs Dask: pip install 'readgauge[cluster]'"
        ) from None
    with connect(address) as backend, joblib.parallel_config(backend=backend, n_jobs=-1):
        yield

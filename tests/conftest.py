import os
import sys

import pytest
from hypothesis import settings

# The models are too small to gain from threads, and some tests run two processes.
os.environ["OMP_NUM_THREADS"] = "1"
# fairseq-train would take every GPU.
os.environ["CUDA_VISIBLE_DEVICES"] = os.environ.get("CUDA_VISIBLE_DEVICES", "0").split(",")[0]
os.environ["GLOO_SOCKET_IFNAME"] = "lo0" if sys.platform == "darwin" else "lo"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)  # Before `-m` selects.
def pytest_collection_modifyitems(items):
    """A test that needs the trained project is slow, since each worker must first train it."""
    for item in items:
        if "project" in item.fixturenames:
            item.add_marker(pytest.mark.slow)

"""Every test runs with each back end and each library of arrays that is present."""

import contextlib
from types import SimpleNamespace

import matplotlib
import numpy as np
import pytest
import scipy.sparse

from heptad import _core

matplotlib.use("Agg")


def require_gpu():
    if obstacle := _core.why_no_gpu():
        pytest.skip(obstacle)


@pytest.fixture(params=["cpu", "cuda"])
def backend(request):
    if request.param == "cuda":
        require_gpu()
    return request.param


@pytest.fixture(params=["numpy", "cupy", "torch_cpu", "torch_cuda"])
def library(request):
    """Makes arrays and matrices from NumPy's and SciPy's, and turns arrays back."""
    if request.param == "numpy":
        return SimpleNamespace(
            name="numpy", array=np.asarray, matrix=lambda a: a, host=np.asarray, stream=contextlib.nullcontext
        )
    if request.param != "torch_cpu":
        require_gpu()
    if request.param == "cupy":
        cupy = pytest.importorskip("cupy")
        sparse = pytest.importorskip("cupyx.scipy.sparse")
        return SimpleNamespace(
            name="cupy",
            array=cupy.asarray,
            matrix=sparse.csr_matrix,
            host=cupy.asnumpy,
            stream=lambda: cupy.cuda.Stream(non_blocking=True),
        )
    torch = pytest.importorskip("torch")
    device = request.param.removeprefix("torch_")

    def matrix(a):
        a = scipy.sparse.csr_array(a).sorted_indices()
        return torch.sparse_csr_tensor(
            a.indptr.astype(np.int64), a.indices.astype(np.int64), a.data, a.shape, device=device
        )

    return SimpleNamespace(
        name=request.param,
        array=lambda a: torch.as_tensor(a, device=device),
        matrix=matrix,
        host=lambda a: a.cpu().numpy(),
        stream=contextlib.nullcontext if device == "cpu" else lambda: torch.cuda.stream(torch.cuda.Stream()),
    )


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path

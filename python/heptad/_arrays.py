"""What the package needs of NumPy, CuPy and PyTorch. It imports neither of the last two for itself."""

import sys
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._load import InputError

Array: TypeAlias = Any
"""A NumPy array, a CuPy array or a PyTorch tensor."""

_USUAL_TYPES = {np.dtype(name): name for name in ("float64", "float32", "int32")}


class NumPy:
    """The operations of one library on one device. Types are named as NumPy names them."""

    on_gpu = False
    device = "the host"

    def __init__(self) -> None:
        self.xp: Any = np

    def adopt(self, value: object, name: str) -> Array:
        return host_array(value, name)

    def type_of(self, array: Array) -> str:
        return _USUAL_TYPES.get(array.dtype) or str(array.dtype.name)

    def type_if_ready(self, arrays: tuple[Array, ...]) -> str | None:
        """Return the type of arrays that need no conversion, or None.

        CuPy takes this short cut, since converting four arrays takes as long as a small solve on a GPU.
        """
        return None

    def dense(self, array: Array, dtype: str) -> Array:
        """Return the array itself if it has that type and lies in C order, and else such a copy."""
        return self.xp.require(array, dtype, ["C", "A"])

    def empty(self, shape: tuple[int, ...], dtype: str) -> Array:
        return self.xp.empty(shape, dtype)

    def export(self, array: Array) -> object:
        """Return what the compiled module reads the array from, without waiting for any stream."""
        return array

    def stream(self) -> int:
        return 0

    def result(self, array: Array) -> Array:
        return array


class TorchOnHost(NumPy):
    def result(self, array: Array) -> Array:
        return sys.modules["torch"].from_numpy(array)


class CuPy(NumPy):
    on_gpu = True

    def __init__(self, array: Array) -> None:
        self.xp = sys.modules["cupy"]
        self.device = f"GPU {array.device.id}"

    def adopt(self, value: object, name: str) -> Array:
        array: Array = value
        if isinstance(value, self.xp.ndarray) and array.dtype.kind in "biuf":
            return array
        return self.xp.asarray(host_array(value, name))

    def type_if_ready(self, arrays: tuple[Array, ...]) -> str | None:
        kind, dtype = type(arrays[-1]), arrays[-1].dtype
        for array in arrays:
            if type(array) is not kind or array.dtype is not dtype or not array.flags.c_contiguous:
                return None
        return _USUAL_TYPES.get(dtype) if dtype.kind == "f" else None

    def dense(self, array: Array, dtype: str) -> Array:
        return self.xp.ascontiguousarray(array, dtype)

    def export(self, array: Array) -> object:
        return array.__dlpack__(stream=-1)

    def stream(self) -> int:
        return int(self.xp.cuda.get_current_stream().ptr)


class TorchOnGpu(NumPy):
    on_gpu = True

    def __init__(self, array: Array) -> None:
        self.xp = sys.modules["torch"]
        self.place = array.device
        self.device = f"GPU {self.place.index}"

    def adopt(self, value: object, name: str) -> Array:
        tensor: Array = value
        if isinstance(value, self.xp.Tensor) and not (tensor.requires_grad or tensor.is_complex()):
            return tensor.resolve_neg()
        return self.xp.tensor(host_array(value, name), device=self.place)

    def type_of(self, array: Array) -> str:
        return str(array.dtype).removeprefix("torch.")

    def dense(self, array: Array, dtype: str) -> Array:
        return array.to(getattr(self.xp, dtype)).contiguous()

    def empty(self, shape: tuple[int, ...], dtype: str) -> Array:
        return self.xp.empty(shape, dtype=getattr(self.xp, dtype), device=self.place)

    def export(self, array: Array) -> object:
        return self.xp.utils.dlpack.to_dlpack(array)

    def stream(self) -> int:
        return int(self.xp.cuda.current_stream(self.place).cuda_stream)


def is_of(value: object, module: str, name: str) -> bool:
    """Whether the value is of a class of a module, which is not imported for the purpose."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def library_of(array: Array) -> NumPy:
    if is_of(array, "cupy", "ndarray"):
        return CuPy(array)
    if is_of(array, "torch", "Tensor"):
        return TorchOnGpu(array) if array.is_cuda else TorchOnHost()
    return NumPy()


def is_array(value: object) -> bool:
    return hasattr(value, "__array__") or hasattr(value, "__cuda_array_interface__")


def require_device(library: NumPy, value: object, name: str, other: str) -> None:
    """Refuse an array on another device, since a silent copy would take far longer than the solve."""
    if is_array(value) and np.ndim(value) > 0 and (device := library_of(value).device) != library.device:  # type: ignore[arg-type]
        raise InputError(
            f"{name} is on {device}, but {other} is on {library.device}; move them to one device"
        )


def to_host(value: Array, name: str) -> NDArray[Any]:
    if is_of(value, "torch", "Tensor"):
        if value.requires_grad:
            raise InputError(f"{name} requires a gradient, which heptad does not give; pass its detach()")
        value = value.resolve_conj().resolve_neg().cpu()
    elif is_of(value, "cupy", "ndarray"):
        value = value.get()
    if np.ma.is_masked(value):
        raise InputError(f"{name} has masked values; fill them first")
    try:
        return np.asarray(value)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} is no array of numbers: {error}") from error


def host_array(value: object, name: str) -> NDArray[Any]:
    """Return real numbers as a NumPy array, which is a copy only if it must be."""
    array = to_host(value, name)
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} has the type {array.dtype}; expected real numbers")
    return array

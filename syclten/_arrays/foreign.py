"""Other libraries' arrays, such as PyTorch's: a call borrows them as NumPy's or CuPy's."""

import contextlib
import importlib
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from syclten._core.buffers import Array
from syclten._core.forks import importing
from syclten._runtimes.native.threads import at_most

HOST, CUDA, PINNED = 1, 2, 3  # DLPack's numbers for them
OUTPUTS = ("out", "output", "distances", "indices")
_NOT_FOREIGN = ("cupy", "dpnp", "dpctl")


def is_foreign(value: Any) -> bool:
    kind = type(value)
    return (
        hasattr(kind, "__dlpack__")
        and not isinstance(value, np.ndarray)
        and not any(base.__module__.partition(".")[0] in _NOT_FOREIGN for base in kind.__mro__)
    )


def foreign_among(values: Sequence[Any]) -> list[Array]:
    """Also within a tuple, or a list of them."""
    members = (x for value in values for x in (value if _may_hold_some(value) else [value]))
    return list(filter(is_foreign, members))


def _may_hold_some(value: Any) -> bool:
    """A list of numbers may be long."""
    return type(value) is tuple or (type(value) is list and any(map(is_foreign, value[:1])))


def _is_tensor(array: Array) -> bool:
    return isinstance(array, getattr(sys.modules.get("torch"), "Tensor", ()))


def _is_on_gpu(array: Array) -> bool:
    return bool(array.is_cuda if _is_tensor(array) else array.__dlpack_device__()[0] == CUDA)


def borrowed(array: Array, name: str) -> Array:
    """A view of the same memory."""
    if _is_tensor(array):
        return _of_tensor(array, name)
    if _is_on_gpu(array):
        if name in OUTPUTS:
            raise TypeError(
                f"{name} on a GPU must be CuPy's or PyTorch's, as others may be immutable"
            )
        return _cupy().from_dlpack(array)
    if array.__dlpack_device__()[0] not in (HOST, PINNED):
        raise TypeError(f"{name} is on neither the CPU nor an NVIDIA GPU; copy it to one of them")
    return np.from_dlpack(array)


def _of_tensor(tensor: Array, name: str) -> Array:
    if tensor.requires_grad:
        raise TypeError(f"{name} requires a gradient, which syclten has none of; pass its detach()")
    if name not in OUTPUTS:
        tensor = tensor.resolve_conj().resolve_neg()
    try:
        if not tensor.is_cuda:
            return tensor.numpy()
        tensor.new_empty(0, device="cpu").numpy()  # which refuses the dtypes that NumPy lacks
        return _cupy().from_dlpack(tensor)
    except (TypeError, RuntimeError, BufferError) as error:
        raise TypeError(
            f"{name} must be a dense tensor of one of NumPy's dtypes, on the CPU or CUDA: {error}"
        ) from None


def _cupy() -> Any:
    with importing:
        return importlib.import_module("cupy")


class _Stream(NamedTuple):
    pointer: int

    def __cuda_stream__(self) -> tuple[int, int]:
        return 0, self.pointer


class Loan:
    """One call's. Its new arrays go to the library of the first on a GPU, or else of the first."""

    def __init__(self, arrays: Sequence[Array]) -> None:
        self._owner = max(arrays, key=_is_on_gpu)
        self._lenders: dict[int, tuple[Array, Array]] = {}

    def run(
        self,
        function: Callable[..., Any],
        names: Sequence[str],
        args: Any,
        kwargs: Mapping[str, Any],
    ) -> Any:
        """`names` are those of the `args`."""
        with self._as_its_library_would():
            given = {name: self._borrow(value, name) for name, value in kwargs.items()}
            return self._give_back(function(*map(self._borrow, args, names), **given))

    def _borrow(self, value: Any, name: str) -> Any:
        if _may_hold_some(value):
            return type(value)(self._borrow(member, name) for member in value)
        if isinstance(value, getattr(sys.modules.get("torch"), "dtype", ())):
            return _of_tensor(sys.modules["torch"].empty(0, dtype=value, device="cpu"), name).dtype
        if not is_foreign(value):
            if name in OUTPUTS:
                self._lenders[id(value)] = value, value
            return value
        view = borrowed(value, name)
        if name in OUTPUTS and _is_tensor(value):  # so that autograd notices the change
            sys.modules["torch"].autograd.graph.increment_version(value)
        self._lenders[id(view)] = view, value
        return view

    def _give_back(self, result: Any, is_whole: bool = True) -> Any:
        """Positions and counts stay Python's."""
        if isinstance(result, tuple):
            return tuple(self._give_back(member, False) for member in result)
        if isinstance(result, dict):
            return {key: self._give_back(value, False) for key, value in result.items()}
        if id(result) in self._lenders:
            return self._lenders[id(result)][1]
        result = np.asarray(result) if is_whole and isinstance(result, np.generic) else result
        kinds = np.ndarray, getattr(sys.modules.get("cupy"), "ndarray", np.ndarray)
        if not isinstance(result, kinds) or result.dtype.hasobject:
            return result
        return self._library().from_dlpack(result)

    def _library(self) -> Any:
        if _is_tensor(self._owner):
            return sys.modules["torch"]
        if hasattr(self._owner, "__array_namespace__"):
            return self._owner.__array_namespace__()
        return sys.modules[type(self._owner).__module__.partition(".")[0]]

    @contextlib.contextmanager
    def _as_its_library_would(self) -> Iterator[None]:
        """On PyTorch's stream, or with no more threads than PyTorch may use."""
        owner = self._owner
        if not _is_on_gpu(owner):
            with at_most(self._library().get_num_threads() if _is_tensor(owner) else sys.maxsize):
                yield
            return
        cuda = _cupy().cuda
        with cuda.Device(owner.__dlpack_device__()[1]):
            if _is_tensor(owner):
                pointer = self._library().cuda.current_stream(owner.device).cuda_stream
                with cuda.Stream.from_external(_Stream(pointer)) if pointer else cuda.Stream.null:
                    yield
            else:
                yield
                cuda.get_current_stream().synchronize()  # its library may reuse the memory at once

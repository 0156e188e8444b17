"""`lazy` and `LazyTensor`."""

import contextlib
import functools
import inspect
import math
import operator
from collections.abc import Callable, Iterator
from typing import Any, NoReturn, TypeVar, cast

from syclten._call.call import Call, Deferred, Outs
from syclten._call.eager import begin
from syclten._call.operands import common_dtype
from syclten._core.buffers import Array
from syclten._core.dtypes import DType
from syclten._core.operations import Result
from syclten._core.views import Shape
from syclten._lazy import elementwise, evaluation, indexing, reports
from syclten._lazy.calls import LazyCall
from syclten._lazy.custom import Custom
from syclten._lazy.nodes import Node
from syclten._lazy.operands import leaf
from syclten._ops import arguments
from syclten._ops.arguments import Ints
from syclten._ops.contract import api as contraction
from syclten._ops.correlate import api as convolution
from syclten._ops.operators import read_dtype, ufunc_name
from syclten._ops.patches import api as patches
from syclten._ops.reduce import api as reductions
from syclten._ops.reduce import moments, positions
from syclten._ops.scan import api as scans

F = TypeVar("F", bound=Callable[..., Any])


def lazy(x: Any) -> "LazyTensor":
    """Begin an expression, whose steps fuse into as few kernels as they can.

    Parameters
    ----------
    x : array_like
        It is neither copied nor read until `LazyTensor.eval`.

    Returns
    -------
    LazyTensor

    Examples
    --------
    >>> t = syclten.lazy([1, 2, 3]).pad(1).correlate([1, 10]) * 2
    >>> t.eval()
    array([20, 42, 64,  6])
    >>> print(t.explain().splitlines()[0])
    1 launch, 0 temporaries
    """
    return x if isinstance(x, LazyTensor) else LazyTensor(leaf(x, "x"))


def _unwrapped(operand: Any) -> Any:
    return operand._node if isinstance(operand, LazyTensor) else operand


def _result(node: Node, out: Array | None) -> Any:
    return LazyTensor(node) if out is None else evaluation.evaluate(node, out)


def _where(condition: Any, *choices: Any) -> "LazyTensor":
    if len(choices) != 2:
        raise TypeError("numpy.where has a lazy form only with x and y; call eval() first")
    return LazyTensor(elementwise.where(*map(_unwrapped, (condition, *choices))))


def _clip(a: Any, a_min: Any = None, a_max: Any = None, out: Any = None, **named: Any) -> Any:
    return lazy(a).clip(**{"min": a_min, "max": a_max, "out": out} | named)


# Many others of NumPy's functions call the method of their name.
_NUMPY_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "where": _where,
    "clip": _clip,
    "roll": lambda a, shift, axis=None: a.roll(shift, axis),
    "ravel": lambda a, order="C": a.ravel(order),
    **dict.fromkeys(("array_equal", "array_equiv"), lambda *given, **named: _refuse()),  # or False
    "pad": lambda array, *rest, **named: array.pad(*rest, **named),
}


class _NoValues(TypeError):
    pass


def _refuse(*arguments: Any, **options: Any) -> NoReturn:
    raise _NoValues("a LazyTensor has no values yet; call its eval() first, or map() to stay lazy")


def _operator(name: str, reflected: bool = False) -> Callable[..., "LazyTensor"]:
    def method(*operands: Any) -> "LazyTensor":
        ordered = operands[::-1] if reflected else operands
        return LazyTensor(elementwise.apply(name, *map(_unwrapped, ordered)))

    return method


def _both_ways(name: str) -> tuple[Callable[..., "LazyTensor"], Callable[..., "LazyTensor"]]:
    return _operator(name), _operator(name, reflected=True)


def _method(function: F) -> F:
    """A public function as a method, whose help does not speak of arrays."""

    @functools.wraps(function)
    def method(*args: Any, **kwargs: Any) -> Any:
        return function(*args, **kwargs)

    first = next(iter(inspect.signature(function).parameters))
    method.__doc__ = f"`syclten.{function.__name__}`, with this tensor as `{first}`. It stays lazy."
    method.__module__, method.__qualname__ = __name__, f"LazyTensor.{function.__name__}"
    return cast(F, method)


def evaluate(*tensors: Any, out: tuple[Array | None, ...] | None = None) -> tuple[Array, ...]:
    """Compute several lazy tensors at once, and whatever they have in common only once.

    Parameters
    ----------
    tensors : LazyTensor
        Those of one shape are stored by one kernel.
    out : tuple of arrays, optional
        A writable view, or None, for each. They may overlap the inputs, but not each other.

    Examples
    --------
    >>> z = syclten.lazy([3 + 4j, 12 - 5j]) * 2
    >>> syclten.evaluate(abs(z), z.imag)
    (array([10., 26.]), array([  8., -10.]))
    """
    if out is not None and not isinstance(out, tuple):
        raise TypeError(f"out must be a tuple, not {type(out).__name__}")
    if out is not None and len(out) != len(tensors):
        raise ValueError(f"out has {len(out)} members, but there are {len(tensors)} tensors")
    nodes = [leaf(_unwrapped(x), f"tensors[{i}]") for i, x in enumerate(tensors)]
    return evaluation.evaluate_all(nodes, None if out is None else Outs(out)) if nodes else ()


class _Advising(type):
    def __repr__(cls) -> str:
        """dpnp's functions cannot be overridden, but their error shows this."""
        return f"<class 'syclten.{cls.__name__}': use NumPy's functions on it, or call its eval()>"


class LazyTensor(Deferred, metaclass=_Advising):
    """An array that is yet to be computed. `lazy` makes one.

    Its shape and dtype are known at once. Python's operators, NumPy's ufuncs and syclten's
    functions all give another, and `eval` computes it.

    Examples
    --------
    >>> x = syclten.lazy(np.arange(6, dtype="f4").reshape(2, 3))
    >>> squares = (x - 1) ** 2
    >>> squares.shape, squares.dtype
    ((2, 3), dtype('float32'))
    >>> squares.sum(axis=1).eval()
    array([ 2., 29.], dtype=float32)
    """

    def __init__(self, node: Node) -> None:
        if not isinstance(node, Node):
            raise TypeError("call syclten.lazy(x) to make a LazyTensor")
        self._node = node

    @staticmethod
    def _begin(out: Array | Outs | None, weak: bool, operands: dict[str, Any]) -> Call:
        nodes = {name: _unwrapped(operand) for name, operand in operands.items()}
        return LazyCall(out, weak, nodes, LazyTensor)

    @property
    def shape(self) -> Shape:
        return self._node.shape

    @property
    def dtype(self) -> DType:
        return self._node.dtype

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def eval(self, out: Array | None = None) -> Array:
        """Compute the expression from what its inputs hold now.

        Parameters
        ----------
        out : array, optional
            Any writable view of the tensor's shape. It may overlap an input.
        """
        return evaluation.evaluate(self._node, out)

    def explain(self) -> str:
        """The launches and temporaries that `eval` would make, as text. It compiles nothing."""
        return reports.explain(self._node)

    def __repr__(self) -> str:
        return f"LazyTensor(shape={self.shape}, dtype={self.dtype})\n{reports.tree(self._node)}"

    # Views

    def pad(self, pad_width: Any, mode: str = "constant", constant_values: Any = 0) -> "LazyTensor":
        """As `numpy.pad`, in the modes constant, edge, reflect, symmetric and wrap."""
        return LazyTensor(indexing.pad(self._node, pad_width, mode, constant_values))

    def stride(self, steps: Ints) -> "LazyTensor":
        """Every `steps`-th element: one int for all axes, or one for each."""
        return LazyTensor(indexing.stride(self._node, steps))

    def __getitem__(self, key: Any) -> "LazyTensor":
        return LazyTensor(indexing.index(self._node, key))

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a tensor with no axes has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator["LazyTensor"]:
        return (self[i] for i in range(len(self)))

    def transpose(self, *axes: Any) -> "LazyTensor":
        """As `numpy.ndarray.transpose`."""
        return LazyTensor(
            indexing.transpose(self._node, axes[0] if len(axes) == 1 else axes or None)
        )

    @property
    def T(self) -> "LazyTensor":
        return self.transpose()

    def reshape(self, *shape: Any, order: str = "C") -> "LazyTensor":
        """As `numpy.ndarray.reshape`."""
        return LazyTensor(
            indexing.reshape(self._node, shape[0] if len(shape) == 1 else shape, order)
        )

    def ravel(self, order: str = "C") -> "LazyTensor":
        """As `numpy.ravel`, in "C" or "F" order."""
        return self.reshape(-1, order=order)

    def roll(self, shift: Ints, axis: Ints | None = None) -> "LazyTensor":
        """As `numpy.roll`."""
        return LazyTensor(indexing.roll(self._node, shift, axis))

    # Element by element

    @property
    def real(self) -> "LazyTensor":
        return LazyTensor(elementwise.part(self._node, "real"))

    @property
    def imag(self) -> "LazyTensor":
        return LazyTensor(elementwise.part(self._node, "imag"))

    def clip(self, min: Any = None, max: Any = None, out: Array | None = None) -> Any:
        """As `numpy.ndarray.clip`. With `out`, it evaluates."""
        return _result(elementwise.clip(*map(_unwrapped, (self, min, max))), out)

    def round(self, decimals: int = 0, out: Array | None = None) -> Any:
        """As `numpy.ndarray.round`. With `out`, it evaluates."""
        return _result(elementwise.rounded(self._node, operator.index(decimals)), out)

    def conjugate(self) -> "LazyTensor":
        """As `numpy.ndarray.conjugate`."""
        return LazyTensor(elementwise.apply("conjugate", self._node))

    conj = conjugate

    def __divmod__(self, other: Any) -> Any:
        return self // other, self % other

    def __rdivmod__(self, other: Any) -> Any:
        return other // self, other % self

    def astype(self, dtype: Any) -> "LazyTensor":
        """As `numpy.ndarray.astype`."""
        return LazyTensor(elementwise.astype(self._node, dtype))

    def map(self, fn: Any, *others: Any, dtype: Any = None) -> "LazyTensor":
        """Apply a function of scalars to this tensor and `others`, which broadcast together.

        Parameters
        ----------
        fn : function or ufunc
            A plain Python function, as `scan` takes them, with a parameter for each operand.
        others : LazyTensor or array_like
            Arrays or numbers.
        dtype : dtype, optional
            To which results are cast. By default, the one that the operands promote to, with a
            RuntimeWarning if that is seen to drop fractions.
        """
        operands = [self._node, *(_unwrapped(other) for other in others)]
        return LazyTensor(elementwise.map_function(fn, operands, dtype))

    __add__, __radd__ = _both_ways("add")
    __sub__, __rsub__ = _both_ways("subtract")
    __mul__, __rmul__ = _both_ways("multiply")
    __truediv__, __rtruediv__ = _both_ways("divide")
    __floordiv__, __rfloordiv__ = _both_ways("floor_divide")
    __mod__, __rmod__ = _both_ways("remainder")
    __pow__, __rpow__ = _both_ways("power")
    __and__, __rand__ = _both_ways("bitwise_and")
    __or__, __ror__ = _both_ways("bitwise_or")
    __xor__, __rxor__ = _both_ways("bitwise_xor")
    __lshift__, __rlshift__ = _both_ways("left_shift")
    __rshift__, __rrshift__ = _both_ways("right_shift")
    __lt__, __gt__ = _operator("less"), _operator("greater")
    __le__, __ge__ = _operator("less_equal"), _operator("greater_equal")
    __eq__, __ne__ = _operator("equal"), _operator("not_equal")  # type: ignore[assignment]
    __neg__, __pos__ = _operator("negative"), _operator("positive")
    __abs__, __invert__ = _operator("absolute"), _operator("invert")

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        (out,), name = options.pop("out", (None,))[:1], ufunc_name(ufunc) or ufunc.__name__
        dtype = options.pop("dtype", None) if name == "matmul" else None
        if method != "__call__" or options:
            what = f"{name}.{method}" if method != "__call__" else f"{name}'s {min(options)}="
            raise TypeError(f"{what} has no lazy form; use syclten's functions, or call eval()")
        if name == "matmul":
            return contraction.matmul(inputs[0], inputs[1], out, dtype=dtype)
        if name == "divmod" and out is None:
            return tuple(_operator(one)(*inputs) for one in ("floor_divide", "remainder"))
        if name == "clip":
            return _clip(inputs[0], inputs[1], inputs[2], out)
        return _result(elementwise.apply(name, *map(_unwrapped, inputs)), out)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        own = _NUMPY_FUNCTIONS.get(function.__name__) if function.__module__ == "numpy" else None
        with contextlib.suppress(_NoValues):
            return (own or getattr(function, "__wrapped__", _refuse))(*args, **kwargs)
        raise TypeError(
            f"{function.__module__}.{function.__name__} has no lazy form for these arguments, and "
            "a LazyTensor has no values yet; call its eval() first, or use map() or custom()"
        )

    # Operations

    convolve, correlate = _method(convolution.convolve), _method(convolution.correlate)
    scan, cumsum, cumprod = _method(scans.scan), _method(scans.cumsum), _method(scans.cumprod)
    reduce, sum, prod = (
        _method(reductions.reduce),
        _method(reductions.sum),
        _method(reductions.prod),
    )
    min, max = _method(reductions.min), _method(reductions.max)
    any, all = _method(reductions.any), _method(reductions.all)
    mean, var, std = _method(moments.mean), _method(moments.var), _method(moments.std)
    argmin, argmax = _method(positions.argmin), _method(positions.argmax)
    contract, extract_patches = _method(contraction.contract), _method(patches.extract_patches)

    def __matmul__(self, other: Any) -> "LazyTensor":
        return contraction.matmul(self, other)

    def __rmatmul__(self, other: Any) -> "LazyTensor":
        return contraction.matmul(other, self)

    def custom(
        self, fn: Callable[..., Any], *others: Any, shape: Ints, dtype: Any = None
    ) -> "LazyTensor":
        """A step of your own, on whole arrays: Eigen's ``customOp``.

        Parameters
        ----------
        fn : callable
            At `eval`, ``fn(x, *others, out)`` gets this tensor and `others` as arrays on the
            device. It must fill `out`, and leave the rest unchanged.
        others : LazyTensor or array_like
            Further inputs.
        shape : int or sequence of ints
            Of `out`.
        dtype : dtype, optional
            Of `out`. By default, the one that the inputs promote to.
        """
        if not callable(fn):
            raise TypeError(f"fn must be callable, not {fn!r}")
        with contextlib.suppress(ValueError):  # some builtins show no signature
            try:
                inspect.signature(fn).bind(self, *others, None)
            except TypeError as error:
                raise TypeError(
                    f"fn must take {1 + len(others)} inputs and then out: {error}"
                ) from None
        shape = arguments.integer_tuple(shape, "shape")
        if any(n < 0 for n in shape):
            raise ValueError(f"shape cannot be negative: {shape}")
        call = begin(None, True, x=self, **{f"others[{i}]": x for i, x in enumerate(others)})
        common = common_dtype(call.inputs)
        dtype = call.narrowed(common if dtype is None else read_dtype(dtype))
        return call.run(Custom(fn, Result.in_c_order(shape, dtype)))

    # There are no values yet.

    __array__ = __bool__ = __int__ = __float__ = __complex__ = __contains__ = _refuse

"""`conv`."""

from typing import Any

import numpy as np

from syclten._call.eager import begin
from syclten._call.operands import Operand
from syclten._core.buffers import Array
from syclten._core.views import Shape
from syclten._ops import arguments
from syclten._ops.arguments import Ints
from syclten._ops.layer.operation import Layer
from syclten._ops.layer.specs import Slides

PADDINGS = {"valid": False, "same": True}


def conv(
    x: Operand,
    w: Operand,
    *,
    stride: Ints = 1,
    padding: Ints | str = 0,
    dilation: Ints = 1,
    groups: int = 1,
    channel_axis: int = 1,
    out: Array | None = None,
) -> Array:
    """A convolution layer, as PyTorch's `conv1d`, `conv2d` and `conv3d`. Nothing is flipped.

    Parameters
    ----------
    x : array_like
        Of shape ``(batch, channels, *space)``, or ``(batch, *space, channels)``.
    w : array_like
        Of shape ``(out channels, channels // groups, *window)``, wherever `x` has its channels.
    stride, dilation : int or sequence of ints
        The distance between outputs, and between taps.
    padding : int, sequence of ints, "valid" or "same"
        The zeros on both sides of each axis. "same" keeps the lengths, and needs a stride of 1.
    groups : int
        Into how many sets the channels fall that do not mix. With one for each, it is depthwise.
    channel_axis : {1, -1}
        Where `x` and the result have their channels.
    out : array, optional
        Any writable view of the result's shape. It may overlap an input.

    Returns
    -------
    array
        In `x`'s memory order, and never in reduced precision.

    Examples
    --------
    A sum and a difference of one channel:

    >>> syclten.conv([[[1, 2, 4, 8]]], [[[1, 1]], [[-1, 1]]])
    array([[[ 3,  6, 12],
            [ 1,  2,  4]]])
    """
    call = begin(out, x=x, w=w)
    source, weights = call.inputs
    rank = len(source.shape)
    if rank < 3 or len(weights.shape) != rank:
        raise ValueError(
            "x must have the axes (batch, channels, *space), and w (out, in // groups, *window), "
            f"but their shapes are {source.shape} and {weights.shape}"
        )
    if not isinstance(given := arguments.integers(channel_axis, "channel_axis"), int) or (
        given not in (1, -1, rank - 1, 1 - rank)
    ):
        raise ValueError(f"channel_axis must be 1 or -1, not {channel_axis}")
    space = list(source.shape[1:])
    channels = space.pop(given % rank - 1)
    groups = _checked_groups(groups, channels, weights.shape)
    slides = _slides(tuple(space), weights.shape[2:], stride, padding, dilation)
    dtype = call.narrowed(np.result_type(source.dtype, weights.dtype))
    return call.run(Layer(slides, groups, given % rank, source.shape, weights.shape, dtype))


def _checked_groups(groups: Any, channels: int, weights: Shape) -> int:
    count = arguments.integers(groups, "groups")
    if not isinstance(count, int) or count < 1:
        raise ValueError(f"groups must be a positive int, not {groups!r}")
    if weights[0] % count:
        raise ValueError(f"w has {weights[0]} output channels, which {count} groups do not divide")
    if channels != count * weights[1]:
        raise ValueError(
            f"x has {channels} channels, but w takes {weights[1]} for each of groups={count}; "
            "channel_axis says where they are"
        )
    return count


def _slides(space: Shape, window: Shape, stride: Any, padding: Any, dilation: Any) -> Slides:
    strides, dilations = (
        arguments.positive_per_axis(arguments.integers(value, name), len(space), name)
        for value, name in ((stride, "stride"), (dilation, "dilation"))
    )
    if 0 in window:
        raise ValueError(f"w cannot have an empty window, but that has shape {window}")
    reaches = [(taps - 1) * step for taps, step in zip(window, dilations, strict=True)]
    outputs, added = [], _zeros(padding, reaches, strides)
    for length, reach, step, zeros in zip(space, reaches, strides, added, strict=True):
        if not 0 <= zeros <= arguments.MAX_LENGTH:
            raise ValueError(f"padding must be between 0 and 2**55, not {zeros // 2}")
        if reach >= length + zeros:
            raise ValueError(
                f"w spans {reach + 1} elements along an axis where x, padded, has {length + zeros}"
            )
        outputs.append((length + zeros - reach - 1) // step + 1)

    # A step that is never taken could overflow an offset.
    strides = tuple(step if n > 1 else 1 for step, n in zip(strides, outputs, strict=True))
    dilations = tuple(step if n > 1 else 1 for step, n in zip(dilations, window, strict=True))
    return Slides(tuple(outputs), strides, dilations, tuple(zeros // 2 for zeros in added))


def _zeros(padding: Any, reaches: list[int], strides: Shape) -> list[int]:
    """On both sides of each axis together."""
    if not isinstance(padding, str):
        widths = arguments.integer_tuple(padding, "padding")
        if len(widths) not in (1, len(reaches)):
            raise ValueError(f"padding must be an int or have {len(reaches)} entries: {padding}")
        return [2 * width for width in widths * (len(reaches) // len(widths))]
    keeps_lengths = arguments.choice(padding, PADDINGS, "padding")
    if keeps_lengths and max(strides) > 1:
        raise ValueError("padding='same' needs a stride of 1; give the padding as numbers")
    return [reach * keeps_lengths for reach in reaches]

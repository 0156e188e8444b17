"""N-D convolution by its definition, with every alignment taken from NumPy's 1-D functions."""

import numpy as np


def sources(function, length, taps, mode, boundary, stride, dilation):
    """For each tap, the input position that each output reads, or -1 past a constant edge."""
    reach, positions = (taps - 1) * dilation + 1, np.arange(1.0, length + 1)
    for tap in range(taps):
        impulse = np.zeros(reach)
        impulse[tap * dilation] = 1
        if boundary == "constant":
            read = function(positions, impulse, mode)
        else:
            full = function(np.pad(positions, reach - 1, boundary), impulse, "valid")
            count = len(function(positions, impulse, mode))
            read = full[(len(full) - count) // 2 :][:count]
        yield read[::stride].astype(int) - 1


def reference(
    name, a, v, mode=None, *, axes=None, boundary="constant", fill_value=0, stride=1, dilation=1
):
    function, dtype = getattr(np, name), np.result_type(a, v)
    mode = mode or {"convolve": "full", "correlate": "valid"}[name]
    wide = np.result_type(dtype, "f8") if dtype.kind in "fc" else dtype
    a, v = a.astype(wide), v.astype(wide)
    if name == "correlate" and dtype.kind == "c":
        v = v.conj()
    axes = range(-v.ndim, 0) if axes is None else np.atleast_1d(axes)
    strides, dilations = np.broadcast_to(stride, v.ndim), np.broadcast_to(dilation, v.ndim)
    reads = [
        list(sources(function, a.shape[axis], taps, mode, boundary, step, spacing))
        for axis, taps, step, spacing in zip(axes, v.shape, strides, dilations, strict=True)
    ]
    # Position -1 is a last element of fill.
    filled = np.pad(a, (0, 1), constant_values=fill_value)
    present = np.pad(np.ones(a.shape, bool), (0, 1), constant_values=fill_value != 0)
    total = wide.type(0)
    with np.errstate(all="ignore"):
        for tap in np.ndindex(v.shape):
            picks = [np.arange(n) for n in a.shape]
            for axis, read, t in zip(axes, reads, tap, strict=True):
                picks[axis] = read[t]
            grid = np.ix_(*picks)
            total = total + np.where(present[grid], filled[grid] * v[tap], wide.type(0))
        return total.astype(dtype)

"""A long search over every public function, shape, view and dtype: `pytest --fuzz MINUTES`.

Values are small whole numbers, so that most results are exact in every dtype.
"""

import itertools
import math
import time
from functools import partial

import hypothesis
import numpy as np
import pytest
import scipy.ndimage
import scipy.signal
from hypothesis import strategies as st

import syclten
import syclten.ndimage
import syclten.signal
from syclten._core.operators import NAMED
from tests.conftest import TARGETS
from tests.contract.test_einsum import equations
from tests.correlate.reference import reference
from tests.layer.test_conv import direct
from tests.lazy.test_random_expressions import Grower
from tests.ndimage.reference import FILTERS
from tests.patches.test_patches import folded, windows
from tests.stencil.test_stencil import skewed, slowly
from tests.targets import DTYPES, assert_matches

LENGTHS = st.integers(1, 6) | st.sampled_from([15, 16, 17, 33, 64, 129, 300, 1025])
MODES = ["valid", "same", "full"]
PADDINGS = ["constant", "edge", "reflect", "symmetric", "wrap"]
NDIMAGE_MODES = ["reflect", "constant", "nearest", "mirror", "wrap", "grid-wrap", "grid-constant"]


class Case:
    """Draws operands, as views of any layout on the device, and compares results."""

    def __init__(self, data, target):
        self.draw, self.target = data.draw, target
        self.rng = np.random.default_rng(self.draw(st.integers(0, 9)))

    def pick(self, options):
        return self.draw(st.sampled_from(list(options)))

    def between(self, low, high):
        return self.draw(st.integers(low, high))

    def shape(self, ranks=(1, 2, 3, 4), empty=False, most=20_000):
        shape = []
        for _ in range(self.pick(ranks)):
            n = self.draw(LENGTHS | st.just(0) if empty else LENGTHS)
            shape.append(n if n * math.prod(shape) <= most else 2)
        return tuple(shape)

    def values(self, shape, dtypes=DTYPES):
        dtype = np.dtype(self.pick(dtypes))
        x = self.rng.integers(0 if dtype.kind in "bu" else -2, 3, shape)
        return np.asarray(
            x + 1j * self.rng.integers(-1, 2, shape) if dtype.kind == "c" else x
        ).astype(dtype)

    def put(self, x):
        order = self.draw(st.permutations(range(x.ndim)))
        steps = [self.pick([1, 1, 1, -1, 2, -3]) for _ in order]
        index = (
            *(slice(1, 1 + n * abs(step)) for n, step in zip(x.shape, steps, strict=True)),
            ...,
        )
        strided = (*(slice(None, None, step) for step in steps), ...)
        whole = np.full([x.shape[i] * abs(steps[i]) + 2 for i in order], 77).astype(x.dtype)
        back = np.argsort(order).tolist()
        whole.transpose(back)[index][strided] = x
        return self.target.put(whole).transpose(back)[index][strided]

    def check(self, function, expected, *operands, keyword="out", **options):
        expected, operands = np.asarray(expected), [self.put(x) for x in operands]
        if keyword and self.draw(st.booleans()):
            options[keyword] = self.put(np.full(expected.shape, 77).astype(expected.dtype))
        if self.between(0, 4) == 4:
            operands[0] = syclten.lazy(operands[0])
        result = function(*operands, **options)
        result = result.eval() if isinstance(result, syclten.LazyTensor) else result
        assert_matches(
            result,
            expected,
            1e-2 if expected.dtype == "f2" else 1e-4 * (expected.dtype.kind in "fc"),
        )

    def convolution(self):
        name, a = self.pick(["convolve", "correlate"]), self.values(self.shape())
        axes = self.draw(st.permutations(range(a.ndim)))[: self.between(1, a.ndim)]
        v = self.values(
            [self.between(1, 40 if len(axes) == 1 else 5) for _ in axes], [a.dtype, "f4", "i2"]
        )
        options = {
            "axes": axes,
            "stride": self.pick([1, 1, 2, 3]),
            "dilation": self.pick([1, 1, 2]),
        }
        options["boundary"] = self.pick(PADDINGS)
        fits = all(
            (k - 1) * options["dilation"] < a.shape[i] for i, k in zip(axes, v.shape, strict=True)
        )
        options["mode"] = self.pick(MODES) if fits or options["boundary"] == "constant" else "full"
        expected = reference(name, a, v, **options)
        method = self.pick(["direct", "direct", "auto", "fft"]) if expected.any() else "direct"
        self.check(getattr(syclten, name), expected, a, v, method=method, **options)

    def scan(self):
        x, name = (
            self.values(self.shape(empty=True)),
            self.pick(sorted(set(NAMED) - {"multiply", "logaddexp"})),
        )
        hypothesis.assume("bitwise" not in name or x.dtype.kind in "biu")
        axis, reverse = self.between(-x.ndim, x.ndim - 1), self.draw(st.booleans())
        turned = (lambda a: np.flip(a, axis)) if reverse else (lambda a: a)
        expected = turned(getattr(np, name).accumulate(turned(x), axis))
        self.check(syclten.scan, expected, x, op=name, axis=axis, reverse=reverse)

    def cumulative(self):
        name = self.pick(["cumsum", "cumprod", "cumulative_sum", "cumulative_prod"])
        x = self.values(self.shape(empty=True))
        x = x.real.clip(-1, 1).astype(x.dtype) if "prod" in name else x
        options = {"axis": self.pick([*range(x.ndim), *[None] * ("_" not in name)])}
        options |= {"include_initial": self.draw(st.booleans())} if "_" in name else {}
        self.check(getattr(syclten, name), getattr(np, name)(x, **options), x, **options)

    def recurrence(self):
        b = self.values(self.shape(), DTYPES[1:])
        a, axis = (
            (self.values(b.shape[-self.between(1, b.ndim) :], ["i1"]) % 2).astype(b.dtype),
            self.between(0, b.ndim - 1),
        )
        steps = np.moveaxis(np.broadcast_to(a, b.shape), axis, 0), np.moveaxis(b, axis, 0)
        ys = itertools.accumulate(
            zip(*steps, strict=True), lambda y, step: step[0] * y + step[1], initial=b.dtype.type(1)
        )
        expected = np.moveaxis(np.stack(list(ys)[1:]), 0, axis)
        self.check(syclten.linear_recurrence, expected, a, b, axis=axis, initial=1)

    def reduction(self):
        name = self.pick(["sum", "prod", "mean", "min", "max"])
        x = self.values(self.shape((0, 1, 2, 3, 4), empty=name in ("sum", "prod")))
        x = x.real.clip(-1, 1).astype(x.dtype) if name == "prod" else x
        axes = tuple(self.draw(st.permutations(range(x.ndim)))[: self.between(0, x.ndim)])
        options = {"axis": self.pick([None, axes]), "keepdims": self.draw(st.booleans())}
        self.check(
            getattr(syclten, name),
            getattr(np, name)(np.asarray(x), **options),
            np.asarray(x),
            **options,
        )

    def statistic(self):
        name, x = (
            self.pick(["argmax", "argmin", "var", "std", "any", "all"]),
            self.values(self.shape()),
        )
        options = {"axis": self.pick([None, *range(x.ndim)]), "keepdims": self.draw(st.booleans())}
        expected = getattr(np, name)(x.astype("f4") if x.dtype == "f2" else x, **options)
        rounds = x.dtype == "f2" and name in ("var", "std")
        self.check(
            getattr(syclten, name), expected.astype("f2") if rounds else expected, x, **options
        )

    def product(self):
        shared, options = (
            self.shape((0, 1, 2), empty=True, most=300),
            {"method": self.pick(["auto", "tiled"])},
        )
        a = self.values(self.shape((0, 1, 2), most=150) + shared)
        b = self.values(shared[::-1] + self.shape((0, 1, 2), most=150), [a.dtype, "f4", "i2"])
        axes = list(range(-len(shared), 0)), list(range(len(shared)))[::-1]
        if a.ndim and b.ndim and len(shared) == 1 and b.ndim < 3:
            self.check(syclten.matmul, a @ b, a, b, **options)
        else:
            self.check(syclten.tensordot, np.tensordot(a, b, axes), a, b, axes=axes, **options)

    def shortest_paths(self):
        (m, k, n), dtypes = self.shape((3,), most=200_000), ["i4", "f4", "f8"]
        a, b = self.values((k, m), dtypes), self.values((n, k), dtypes)
        expected = (a.T[:, None] + b).min(axis=-1)
        self.check(syclten.contract, expected, a, b, pairs=[(0, 1)], add="minimum", multiply="add")

    def patches(self):
        x = self.values(self.shape((1, 2, 3), most=3000))
        options = {
            "stride": self.pick([1, 1, 2]),
            "padding": self.pick([0, 0, 2]),
            "order": self.pick("CF"),
        }
        patch = tuple(self.between(1, min(n, 5)) for n in x.shape)
        expected = windows(x, patch, **options)
        self.check(syclten.extract_patches, expected, x, patch_shape=patch, **options)
        if x.dtype.kind in "if":
            self.check(
                syclten.fold_patches,
                folded(expected, x.shape, patch, **options),
                expected,
                shape=x.shape,
                **options,
            )

    def layer(self):
        groups, inputs, outputs = (
            self.pick([1, 1, 2, 9]),
            self.pick([1, 3, 20]),
            self.pick([1, 5, 17]),
        )
        x = self.values((self.between(1, 2), groups * inputs, *self.shape((1, 2, 3), most=1500)))
        taps = [self.between(1, min(n, 4)) for n in x.shape[2:]]
        w = self.values((groups * outputs, inputs, *taps), [x.dtype, "f4"])
        options = {"stride": self.pick([1, 1, 2]), "padding": self.between(0, 2), "groups": groups}
        self.check(syclten.conv, direct(x, w, **options), x, w, **options)

    def stencil(self):
        x = self.values(self.shape((2, 3, 4), most=3000), DTYPES[1:])
        options = {"axes": self.draw(st.permutations(range(x.ndim)))[:2]}
        options["boundary"] = self.pick(PADDINGS), self.pick(PADDINGS)
        self.check(partial(syclten.stencil, skewed), slowly(skewed, x, **options), x, **options)

    def einsum(self):
        text, arrays = self.draw(equations())
        self.check(partial(syclten.einsum, text), np.einsum(text, *arrays), *arrays)

    def expression(self):
        tensor, expected = Grower(self.target, self.between(0, 10**6)).grow(self.between(2, 9))
        assert_matches(tensor.eval(), expected)

    def signal(self):
        name = self.pick(
            sorted(name for name in syclten.signal.__all__ if "convolve" in name or "corr" in name)
        )
        a = self.values(
            self.shape((2,) if "2d" in name else (1, 2, 3), most=3000), ["i4", "f4", "f8", "c8"]
        )
        v, mode = (
            self.values([self.between(1, min(n, 9)) for n in a.shape], [a.dtype]),
            self.pick(MODES),
        )
        expected = getattr(scipy.signal, name)(a, v, mode)
        hypothesis.assume(abs(expected).max() > 0.5)  # or a transform's noise has no scale
        self.check(getattr(syclten.signal, name), expected, a, v, keyword=None, mode=mode)

    def ndimage(self):
        name = self.pick(FILTERS)
        x = self.values(self.shape((1, 2, 3)), ["u1", "i2", "i4", "f4", "f8"]) * 50
        rank, options = (
            1 if name.endswith("1d") else x.ndim,
            {"mode": self.pick(NDIMAGE_MODES), "cval": 3},
        )
        sizes = [self.between(1, 9 if rank < 3 else 4) for _ in range(rank)]
        if name.startswith("co"):
            options["weights"] = self.rng.integers(0, 4, sizes) / 7
        elif name.startswith("gaussian"):
            options["sigma"] = self.pick([0.6, 1, 2.3])
        elif "filter" in name:
            options["size"] = sizes[0] if name.endswith("1d") else sizes
        if name.endswith("1d") or name in ("sobel", "prewitt"):
            options["axis"] = self.between(0, x.ndim - 1)
        self.like_ndimage(name, x, **options)

    def like_ndimage(self, name, x, **options):
        expected = getattr(scipy.ndimage, name)(x, **options)
        hypothesis.assume(expected.dtype.kind != "f" or abs(expected).max() > 1)
        self.check(getattr(syclten.ndimage, name), expected, x, keyword="output", **options)

    def footprint(self, x):
        """No larger than the array, past which SciPy may read stray memory."""
        sides = [self.between(1, min(n, 7 if x.ndim < 3 else 3)) for n in x.shape]
        footprint = self.rng.random(sides) < (self.pick([0.6, 1]) if x.ndim > 1 else 1)
        footprint[tuple(side // 2 for side in sides)] = True
        return footprint

    def rank(self):
        x = self.values(self.shape((1, 2, 3)), ["u1", "i2", "u2", "f4", "f8"]) * 50
        options = {"footprint": self.footprint(x), "mode": self.pick(NDIMAGE_MODES), "cval": 3}
        name = self.pick(["median_filter", "percentile_filter", "grey_opening", "white_tophat"])
        options |= {"percentile": 30} if name == "percentile_filter" else {}
        self.like_ndimage(name, x, **options)

    def binary(self):
        x = self.rng.random(self.shape((1, 2, 3))) < self.pick([0.1, 0.6, 0.95])
        name = self.pick(["erosion", "dilation", "opening", "closing", "fill_holes"])
        options = {"structure": self.footprint(x), "border_value": self.between(0, 1)}
        options |= {"iterations": self.between(1, 3), "brute_force": True}
        self.like_ndimage(f"binary_{name}", x, **({} if name == "fill_holes" else options))

    def resampling(self):
        x = self.values(self.shape((1, 2, 3), most=3000), ["f4", "f8"])
        steps, name = self.rng.uniform(0.6, 2, x.ndim), self.pick(["zoom", "shift", "affine"])
        options = {name: steps}
        if name == "affine":
            matrix = np.diag(steps) + self.rng.uniform(-0.3, 0.3, (x.ndim, x.ndim))
            name, options = "affine_transform", {"matrix": matrix, "offset": 0.123}
        order = self.between(int(name == "zoom"), 5)  # a zoom meets ties, which rounding decides
        mode = self.pick(["nearest", "mirror", "grid-wrap", "grid-constant"])
        self.like_ndimage(name, x, order=order, mode=mode, **options)

    def regions(self):
        x = self.rng.random(self.shape((1, 2, 3))) < self.pick([0.3, 0.6, 0.99])
        x.flat[0], x.flat[-1] = True, False
        structure = scipy.ndimage.generate_binary_structure(x.ndim, self.between(1, x.ndim))
        labels, count = scipy.ndimage.label(x, structure)
        assert_matches(syclten.ndimage.label(self.put(x), structure)[0], labels)
        name, index = self.pick(["mean", "variance", "maximum", "sum"]), np.arange(count + 1)
        values, ours = self.values(x.shape, ["i2", "f8"]), getattr(syclten.ndimage, name)
        expected = getattr(scipy.ndimage, name)(values, labels, index)
        assert_matches(ours(self.put(values), self.put(labels), index), expected, 1e-11)
        options = {
            "sampling": self.rng.uniform(0.5, 2, x.ndim),
            "return_indices": self.pick([0, 1]),
        }
        found = syclten.ndimage.distance_transform_edt(self.put(x), **options)
        expected = scipy.ndimage.distance_transform_edt(x, options["sampling"])
        assert_matches(found[0] if options["return_indices"] else found, expected)

    def recording(self):
        x = self.values(self.shape((1, 2, 3)), ["i2", "f4", "f8", "c16"])
        axis, order = self.between(0, x.ndim - 1), self.between(1, 5)
        sections, polynomials = (
            scipy.signal.butter(order, 0.3, output="sos"),
            scipy.signal.butter(order, 0.3),
        )
        rates = {"up": self.between(1, 7), "down": self.between(1, 7)}
        padding = {"padlen": self.between(0, min(30, x.shape[axis] - 1))}
        name, filter, options = self.pick(
            [
                ("sosfilt", [sections], {}),
                ("sosfiltfilt", [sections], padding),
                ("lfilter", polynomials, {}),
                ("filtfilt", polynomials, padding),
                ("upfirdn", [self.rng.random(self.between(1, 40))], rates),
                ("resample_poly", [], rates),
            ]
        )
        expected = getattr(scipy.signal, name)(*filter, x, axis=axis, **options)
        ours = partial(getattr(syclten.signal, name), *filter)
        self.check(ours, expected, x, keyword=None, axis=axis, **options)


KINDS = [
    *(Case.convolution, Case.scan, Case.cumulative, Case.recurrence, Case.reduction, Case.product),
    *(Case.shortest_paths, Case.patches, Case.expression, Case.signal, Case.ndimage),
    *(Case.statistic, Case.layer, Case.stencil, Case.einsum),
    *(Case.rank, Case.binary, Case.resampling, Case.regions, Case.recording),
]


@pytest.mark.timeout(0)
@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.__name__)
def test_until_the_time_is_up(kind, request, monkeypatch):
    minutes = request.config.getoption("--fuzz") or pytest.skip("needs --fuzz MINUTES")
    deadline = time.monotonic() + 60 * minutes / len(KINDS)

    # Shrinking would compile a kernel at each step. The report says how to replay a failure.
    @hypothesis.settings(max_examples=12, derandomize=False, print_blob=True, phases=["generate"])
    @hypothesis.given(data=st.data(), target=st.sampled_from(TARGETS))
    def search(data, target):
        monkeypatch.setenv("SYCLTEN_SCHEDULE", target.schedule or "")
        with np.errstate(all="ignore"):
            kind(Case(data, target))

    while time.monotonic() < deadline:
        search()

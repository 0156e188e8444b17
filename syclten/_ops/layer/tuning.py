"""Register blocks and tiles for a layer, and the choice among them."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from syclten._core.dtypes import DType
from syclten._core.hardware import Hardware
from syclten._core.launches import Index, Local, Radix
from syclten._core.views import Shape, ceil_div
from syclten._ops.layer.specs import TEAM, Blocking, Geometry, Tiles, Workspace
from syclten._ops.tuning import cpu_lanes, group_size, power_above, resident_groups
from syclten._ops.window.tuning import local_budget

# For float32, on an H100.
GPU_BLOCKINGS = [
    Blocking(8, 2, 4, along_x=False, items=256, resident=2),
    Blocking(2, 2, 4, along_x=False, items=256, resident=4),
    Blocking(8, 1, 2, along_x=False, items=256, resident=4),
]
TILE_BYTES = {"cpu": 96 << 10, "gpu": 32 << 10}
CPU_POSITIONS, CPU_WIDTH, CPU_CHANNELS = 512, 256, 64  # of a tile, at most
MOST_TERMS = 1024  # of a chunk, unless one channel has more

STAGED_CELL = {"cpu": 8.0, "gpu": 12.0}  # in the time of a multiply-add
SCATTERED_RESULT = {"cpu": 3.0, "gpu": 0.0}
MOST_WASTE = 4  # a tile's work over that of full register blocks, beyond which a product is faster

DEPTHWISE_POSITIONS, DEPTHWISE_TURNS = 8, {"cpu": 512, "gpu": 1}
FEWEST_DEPTHWISE_CHANNELS = 8  # for packets to run along them


class Sizes(NamedTuple):
    batch: int
    groups: int
    inputs: int
    outputs: int
    """The channels of one group."""


class Fit(NamedTuple):
    blocking: Blocking
    staged_lanes: int
    tiles: Tiles
    workspace: Workspace
    cost: float


def best_fit(
    hardware: Hardware, dtype: DType, sizes: Sizes, geometry: Geometry, packed: tuple[bool, bool]
) -> Fit | None:
    """`packed` says whether the source and the target lie densely along x."""
    whole_packets = hardware.family == "cpu" and packed[0] and geometry.stride[-1] == 1
    staged_lanes = cpu_lanes(hardware, dtype) if whole_packets else 1
    fits = [
        _fit(hardware, dtype, sizes, geometry, blocking, staged_lanes, shape, packed[1])
        for blocking in _blockings(hardware, dtype)
        for shape in _shapes(hardware, sizes, geometry, blocking)
    ]
    return min(filter(None, fits), key=lambda fit: fit.cost, default=None)


def _blockings(hardware: Hardware, dtype: DType) -> list[Blocking]:
    if hardware.family == "gpu":
        items, listed = group_size(hardware), GPU_BLOCKINGS
        narrowing = max(1, dtype.itemsize // 4) * (1 + hardware.is_intel_gpu)
        return [
            replace(
                one,
                lanes=max(1, one.lanes // narrowing),
                items=items,
                resident=resident_groups(hardware, items, one.resident),
            )
            for one in listed
            if items >= TEAM
        ]
    lanes, registers = cpu_lanes(hardware, dtype), hardware.vector_registers
    quarter = registers // (8 if dtype.kind == "c" else 4)
    return [
        Blocking(3, quarter, lanes, along_x=True),
        Blocking(2 * quarter, 1, lanes, along_x=True),
        Blocking(6, quarter // 2, lanes, along_x=False),
        Blocking(8, 1, lanes, along_x=False),
    ]


def _halo(geometry: Geometry, axis: int) -> int:
    """Within one phase of the stride."""
    return (geometry.taps[axis] - 1) * geometry.dilation[axis] // geometry.stride[axis]


def _even(length: int, most: int, grain: int = 1) -> int:
    """The size of the fewest equal parts."""
    return ceil_div(length, ceil_div(length, max(most, 1)) * grain) * grain


def _shapes(
    hardware: Hardware, sizes: Sizes, geometry: Geometry, blocking: Blocking
) -> Iterator[Shape]:
    """A tile's height and width, and its blocks of output channels."""
    (_, height, width), blocks = geometry.outputs, ceil_div(sizes.outputs, blocking.channels)
    if hardware.family == "cpu":
        blocks = _even(blocks, CPU_CHANNELS // blocking.channels)
        for positions in (CPU_POSITIONS * 4, CPU_POSITIONS, CPU_POSITIONS // 8):
            across = _even(
                width, max(min(CPU_WIDTH, positions), positions // height), blocking.position_lanes
            )
            yield _even(height, positions // across), across, blocks
        return
    teams = blocking.items // TEAM
    for together in (n for n in (1, 2, 4, 8) if n <= min(teams, power_above(blocks))):
        slots = teams // together * TEAM * blocking.positions
        for rows in range(1, min(height, 48) + 1):
            most = (slots + _halo(geometry, -1)) // rows - _halo(geometry, -1)
            if most > 0:
                yield rows, _even(width, most), together


def _fit(
    hardware: Hardware,
    dtype: DType,
    sizes: Sizes,
    geometry: Geometry,
    blocking: Blocking,
    staged_lanes: int,
    shape: Shape,
    target_is_packed: bool,
) -> Fit | None:
    (height, width, blocks), (depth, *plane_outputs) = shape, geometry.outputs
    family, taps = hardware.family, math.prod(geometry.taps)
    reaches = zip(geometry.taps[1:], geometry.dilation[1:], geometry.stride[1:], strict=True)
    phases = [min(stride, (n - 1) * dilation + 1) for n, dilation, stride in reaches]
    packets = ceil_div(width + _halo(geometry, -1), staged_lanes)
    cells, pitch = (*phases, height + _halo(geometry, -2), packets), packets * staged_lanes
    plane = math.prod(cells) * staged_lanes
    if family == "cpu":
        span, plane = ceil_div(width, blocking.position_lanes), plane + 16 * (plane % 64 == 0)
        slots = ceil_div(height * span, blocking.positions) * blocking.positions
        spare = blocking.positions * pitch + blocking.lanes
    else:
        span, slots = pitch, blocking.items // blocks * blocking.positions
        spare = slots + pitch

    channel_bytes = geometry.taps[0] * plane * dtype.itemsize
    chunk = _even(sizes.inputs, min(TILE_BYTES[family] // channel_bytes, MOST_TERMS // taps))
    sums = slots * blocks * blocking.filters
    kept = sums * blocking.lanes if family == "cpu" and chunk < sizes.inputs else 1
    nbytes = chunk * channel_bytes + spare * dtype.itemsize, 4 * chunk * taps, kept * dtype.itemsize
    if sum(nbytes) > local_budget(hardware):
        return None

    across = ceil_div(sizes.outputs, blocks * blocking.channels)
    grid = Index((*sizes[:2], depth, *map(ceil_div, plane_outputs, shape), across))
    products = blocking.positions * blocking.filters * (blocking.lanes if family == "gpu" else 1)
    loads = blocking.positions + blocking.filters + 2
    work = slots * blocks * sizes.inputs * taps * (products + loads) / blocking.positions
    work += sizes.inputs * geometry.taps[0] * math.prod(cells) * STAGED_CELL[family]
    work += (
        sums * blocking.lanes * SCATTERED_RESULT[family] * (blocking.along_x != target_is_packed)
    )
    waves = ceil_div(math.prod(grid), hardware.compute_units)
    radices = Radix.of((height, span)), Radix.of(cells)
    tiles = Tiles(grid, height, width, blocks, *radices, plane, chunk, *sizes[2:])
    return Fit(blocking, staged_lanes, tiles, Workspace(*map(Local, nbytes)), waves * work)


def suits_product(hardware: Hardware, sizes: Sizes, geometry: Geometry, fit: Fit) -> bool:
    """A product's tiles run on through the batch, where planes are too small to fill ours."""
    tiles, blocking = fit.tiles, fit.blocking
    slots = blocking.items // tiles.blocks * blocking.positions
    is_wasteful = hardware.family == "gpu" and slots > MOST_WASTE * tiles.height * tiles.width
    return math.prod(geometry.taps) == 1 or (is_wasteful and sizes.outputs >= 16)

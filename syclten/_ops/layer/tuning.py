"""Register blocks and tiles for a layer, and the choice among them."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from syclten._core.dtypes import DType
from syclten._core.hardware import Hardware
from syclten._core.launches import Index, Local, Radix
from syclten._core.views import Shape, Source, ceil_div
from syclten._ops.layer.specs import TEAM, Blocking, Geometry, Tiles, Workspace
from syclten._ops.tuning import (
    SPIRV_LANES,
    cpu_lanes,
    even_part,
    group_size,
    power_above,
    resident_groups,
)
from syclten._ops.window.tuning import local_budget

# For float32, on an H100.
GPU_BLOCKINGS = [
    Blocking(8, 2, 4, along_x=False, items=256, resident=2),
    Blocking(2, 2, 4, along_x=False, items=256, resident=4),
    Blocking(8, 1, 2, along_x=False, items=256, resident=4),
]
MANY_OUTPUTS = 64  # channels; with fewer, groups of half the size overlap their stages better
TILE_BYTES = {"cpu": 128 << 10, "gpu": 32 << 10}
CPU_POSITIONS, CPU_WIDTH, CPU_CHANNELS = 512, 256, 64  # of a tile, at most
FEW_INPUTS = 16
MOST_TERMS = 1024  # of a chunk, unless one channel has more

STAGED_CELL = {"cpu": 3.0, "gpu": 12.0}  # in the time of a multiply-add
SCATTERED_RESULT = {"cpu": 10.0, "gpu": 0.0}
ROW_END = 400  # of a GPU's tile, where stores fill only part of a cache line
MOST_WASTE = 4  # a tile's work over that of full register blocks, beyond which a product is faster

FEW_WEIGHTS = 2**14  # which one kernel lays out, whatever their strides
SMALL_PLANE = {"cpu": 1600, "gpu": 400}  # a window's tile would be nearly all edges
FEWEST_CHANNELS, MOST_SPAN = 8, 40  # for a depthwise layer's packets to run along the channels


class Sizes(NamedTuple):
    batch: int
    groups: int
    inputs: int
    outputs: int
    """The channels of one group."""


class Fit(NamedTuple):
    blocking: Blocking
    tiles: Tiles
    workspace: Workspace
    cost: float


def is_small_for_windows(hardware: Hardware, outputs: Shape) -> bool:
    return math.prod(outputs) <= SMALL_PLANE[hardware.family]


def depthwise_block(hardware: Hardware, dtype: DType, source: Source) -> tuple[int, int, int]:
    """Its lanes and positions, and how many such blocks a group takes."""
    if hardware.family == "cpu":
        lanes = cpu_lanes(hardware, dtype)
        if lanes * dtype.itemsize == 32 and 2 * lanes <= min(source.shape[-1], SPIRV_LANES):
            lanes *= 2  # a whole cache line
        return lanes, hardware.vector_registers // 4, 2048
    widest = 16 // dtype.itemsize // (1 + hardware.is_intel_gpu) or 1
    lanes = math.gcd(widest, source.shape[-1], *source.strides[:-1])  # so that all are aligned
    return (
        lanes if source.strides[-1] == 1 else 1,
        8 // (1 + hardware.is_intel_gpu),
        group_size(hardware),
    )


def best_fit(
    hardware: Hardware, dtype: DType, sizes: Sizes, geometry: Geometry, packed: tuple[bool, bool]
) -> Fit | None:
    """`packed` says whether the source and the target lie densely along x."""
    fits = [
        _fit(hardware, dtype, sizes, geometry, blocking, shape, packed)
        for blocking in _blockings(hardware, dtype, sizes)
        for shape in _shapes(hardware, sizes, geometry, blocking, packed[0])
    ]
    return min(filter(None, fits), key=lambda fit: fit.cost, default=None)


def _blockings(hardware: Hardware, dtype: DType, sizes: Sizes) -> list[Blocking]:
    if hardware.family == "gpu":
        narrowing = max(1, dtype.itemsize // 4) * (1 + hardware.is_intel_gpu)
        parts = 1 if sizes.outputs >= MANY_OUTPUTS else 2
        found = []
        for one in GPU_BLOCKINGS:
            items, lanes = group_size(hardware, one.items // parts), max(1, one.lanes // narrowing)
            resident = resident_groups(hardware, items, one.resident * parts)
            found.append(replace(one, lanes=lanes, items=items, resident=resident))
        return [one for one in found if one.items >= TEAM]
    lanes, registers = cpu_lanes(hardware, dtype), hardware.vector_registers
    quarter = registers // (8 if dtype.kind == "c" else 4)
    return [
        Blocking(3, quarter, lanes, along_x=True),
        Blocking(2 * quarter, 1, lanes, along_x=True),
        Blocking(3 * quarter // 2, 2, lanes, along_x=False),
        Blocking(8, 1, lanes, along_x=False),
    ]


def _halo(geometry: Geometry, axis: int) -> int:
    """Within one phase of the stride."""
    return (geometry.taps[axis] - 1) * geometry.dilation[axis] // geometry.stride[axis]


def _shapes(
    hardware: Hardware, sizes: Sizes, geometry: Geometry, blocking: Blocking, has_rows: bool
) -> Iterator[Shape]:
    """A tile's height and width, and its blocks of output channels."""
    (_, height, width), blocks = geometry.outputs, ceil_div(sizes.outputs, blocking.channels)
    if hardware.family == "cpu":
        blocks = even_part(blocks, CPU_CHANNELS // blocking.channels)
        # A squarer tile stages less halo, which is dear if many channels must be gathered.
        widest = CPU_WIDTH if has_rows or sizes.inputs <= FEW_INPUTS else CPU_WIDTH // 4
        for positions in (CPU_POSITIONS * 4, CPU_POSITIONS, CPU_POSITIONS // 8):
            across = even_part(
                width, max(min(widest, positions), positions // height), blocking.position_lanes
            )
            yield even_part(height, positions // across), across, blocks
        return
    teams = blocking.items // TEAM
    for together in (n for n in (1, 2, 4, 8) if n <= min(teams, power_above(blocks))):
        slots = teams // together * TEAM * blocking.positions
        for rows in range(1, min(height, 48) + 1):
            most = (slots + _halo(geometry, -1)) // rows - _halo(geometry, -1)
            if most > 0:
                yield rows, even_part(width, most), together


def _fit(
    hardware: Hardware,
    dtype: DType,
    sizes: Sizes,
    geometry: Geometry,
    blocking: Blocking,
    shape: Shape,
    packed: tuple[bool, bool],
) -> Fit | None:
    (height, width, blocks), (depth, *plane_outputs) = shape, geometry.outputs
    family, taps = hardware.family, math.prod(geometry.taps)
    reaches = zip(geometry.taps[1:], geometry.dilation[1:], geometry.stride[1:], strict=True)
    phases = [min(stride, (n - 1) * dilation + 1) for n, dilation, stride in reaches]
    pitch = width + _halo(geometry, -1)
    pitch += -pitch % blocking.position_lanes
    cells = *phases, height + _halo(geometry, -2), pitch
    plane = math.prod(cells)
    if family == "cpu":
        span = ceil_div(width, blocking.lanes) if blocking.along_x else pitch
        plane += 16 * (plane % 64 == 0)
        slots = ceil_div(height * span, blocking.positions) * blocking.positions
        spare = 2 * pitch + blocking.positions + blocking.lanes
    else:
        span, slots = pitch, blocking.items // blocks * blocking.positions
        spare = slots + pitch

    channel_bytes = geometry.taps[0] * plane * dtype.itemsize
    most = min(TILE_BYTES[family] // channel_bytes, MOST_TERMS // taps)
    chunk, sums = even_part(sizes.inputs, most), slots * blocks * blocking.filters
    total_bytes = (
        sums * blocking.lanes * dtype.itemsize * (family == "cpu" and chunk < sizes.inputs)
    )
    nbytes = (
        chunk * channel_bytes + spare * dtype.itemsize,
        4 * chunk * taps,
        8 * (slots if family == "cpu" else 1),
        max(16, total_bytes),
    )
    if sum(nbytes) > local_budget(hardware):
        return None

    across = ceil_div(sizes.outputs, blocks * blocking.channels)
    grid = Index((*sizes[:2], depth, *map(ceil_div, plane_outputs, shape), across))
    products = blocking.positions * blocking.filters * (blocking.lanes if family == "gpu" else 1)
    loads = blocking.positions + blocking.filters + 2
    work = slots * blocks * sizes.inputs * taps * (products + loads) / blocking.positions
    work += sizes.inputs * geometry.taps[0] * plane * STAGED_CELL[family]
    work += sums * blocking.lanes * SCATTERED_RESULT[family] * (blocking.along_x != packed[1])
    if family == "gpu" and width < plane_outputs[1]:
        work += sums * blocking.lanes * ROW_END / width
    waves = ceil_div(math.prod(grid), hardware.compute_units)
    radices = Radix.of((height, span)), Radix.of(cells)
    tiles = Tiles(grid, height, width, blocks, *radices, plane, chunk, *sizes[2:])
    return Fit(blocking, tiles, Workspace(*map(Local, nbytes)), waves * work)


def suits_product(hardware: Hardware, sizes: Sizes, geometry: Geometry, fit: Fit) -> bool:
    """A product's tiles run on through the batch, where planes are too small to fill ours."""
    tiles, blocking = fit.tiles, fit.blocking
    slots = blocking.items // tiles.blocks * blocking.positions
    is_wasteful = hardware.family == "gpu" and slots > MOST_WASTE * tiles.height * tiles.width
    return math.prod(geometry.taps) == 1 or (is_wasteful and sizes.outputs >= 16)

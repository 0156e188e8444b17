"""Blockings for the tiled product, and the choice among them."""

from dataclasses import replace

from syclten._core.hardware import Hardware
from syclten._core.views import Shape, ceil_div
from syclten._ops.contract.specs import Blocking, RegisterBlock, Semiring
from syclten._ops.tuning import cpu_lanes, even_part, power_below, resident_groups

# For float32, from `python -m benchmarks.tune` on an H100.
GPU_BLOCKINGS = [
    Blocking(items=(16, 16), rows=8, packets=2, lanes=4, depth=16, resident=2),
    Blocking(items=(16, 8), rows=8, packets=1, lanes=4, depth=16, resident=5),
    Blocking(items=(8, 8), rows=4, packets=1, lanes=4, depth=16, resident=12),
    Blocking(items=(4, 4), rows=4, packets=1, lanes=4, depth=16, resident=24),
]
# Larger register blocks spill there, by Intel's compiler. With integers, so does the first.
INTEL_BLOCKINGS = [
    Blocking(items=(16, 16), rows=8, packets=1, lanes=4, depth=16, resident=2),
    Blocking(items=(16, 16), rows=4, packets=1, lanes=4, depth=16, resident=3),
    *GPU_BLOCKINGS[2:],
]

LONG_SIDE = 256  # which leaves little of its tiles empty
LONG_SUM = 128  # terms, whose reads outweigh the one write
# In the time of this many gathered elements, a CPU takes a nearly empty tile one step along k.
MOST_GATHERS = 8
LONGEST_PIECE = 2**15  # of k, natively: Ctrl-C is seen only between groups
FEW_RESULTS = 16
FORMULA_TERMS, FORMULA_AREA = 8, 32  # the most of k, and of k times the shorter side
FEWEST_DIRECT_TERMS = 2**17  # that repay a kernel for each shape of block
DIRECT_ROWS, DIRECT_WIDTH, DIRECT_GROUP_TERMS = 6, 1024, 2**17
FEW_ROWS, CACHED_ELEMENTS, PACKING_ROWS = 16, 2**14, 512


def blockings(hardware: Hardware, semiring: Semiring) -> list[Blocking]:
    size = max(semiring.operands.itemsize, semiring.total.itemsize)
    if hardware.family == "cpu":
        candidates = _cpu_blockings(hardware, semiring)
    else:
        listed = GPU_BLOCKINGS
        if hardware.is_intel_gpu:
            listed = INTEL_BLOCKINGS if semiring.total.kind in "fc" else INTEL_BLOCKINGS[1:]
        usable = [blocking for blocking in listed if blocking.group_size <= hardware.max_items]
        if not semiring.is_named:
            # Each product in a register block is a copy of the function to compile.
            usable = [blocking for blocking in usable if blocking.rows * blocking.packets <= 4]
        candidates = [_adapted(blocking, hardware, size) for blocking in usable]
    return [_within_local_memory(blocking, hardware, semiring) for blocking in candidates]


def for_several_axes(
    hardware: Hardware, blocking: Blocking, semiring: Semiring, k: int
) -> Blocking:
    """Each place then costs divisions: too many to prefetch, and on a GPU worth deeper panels."""
    is_largest = blocking.tile == GPU_BLOCKINGS[0].tile and blocking.group_size > 1
    if is_largest and semiring.operands == "f4" and k >= 4 * LONG_SUM:
        return _within_local_memory(replace(blocking, depth=32), hardware, semiring)
    return replace(blocking, prefetch=False)


def _adapted(blocking: Blocking, hardware: Hardware, size: int) -> Blocking:
    """The same registers for elements of another size."""
    resident = resident_groups(hardware, blocking.group_size, blocking.resident)
    return replace(blocking, lanes=min(blocking.lanes, 16 // size), resident=resident)


def _cpu_blockings(hardware: Hardware, semiring: Semiring) -> list[Blocking]:
    lanes = min(cpu_lanes(hardware, dtype) for dtype in (semiring.operands, semiring.total))
    # Sums take three quarters of the registers.
    sums = (hardware.vector_registers * 3 // 4) // (2 if semiring.total.kind == "c" else 1)
    if not semiring.is_named:
        return [Blocking((1, 1), 4, 1, lanes, 128, (16, 4))]
    packets = sums // 6
    across = max(16, 512 // hardware.vector_bytes) // packets  # a tile's row is 512 bytes or more
    # A group pays for every page of its totals, so small products need small tiles.
    return [
        Blocking((1, 1), 6, packets, lanes, 128, (32, across), prefetch=hardware.is_cpu),
        Blocking((1, 1), 6, packets, lanes, 128, (12, 1)),
        Blocking((1, 1), sums // 2, 2, lanes, 32, (32, 1)),
        Blocking((1, 1), min(8, sums), 1, lanes, 128, (4, 2)),
    ]


def _within_local_memory(blocking: Blocking, hardware: Hardware, semiring: Semiring) -> Blocking:
    while sum(panel_bytes(blocking, semiring)) > hardware.local_bytes - 1024:
        down, across = blocking.blocks
        if blocking.depth > 64 or down * across == 1:
            blocking = replace(blocking, depth=blocking.depth // 2)
        else:
            blocking = replace(blocking, blocks=(ceil_div(down, 2), ceil_div(across, 2)))
    return blocking


def panel_bytes(blocking: Blocking, semiring: Semiring) -> list[int]:
    return [
        blocking.stages * blocking.panel_size(side) * semiring.operands.itemsize for side in (0, 1)
    ]


def cost(hardware: Hardware, blocking: Blocking, batch: int, m: int, n: int, k: int) -> float:
    """Rough cycles, enough to rank blockings."""
    (grain_m, grain_n), (tile_m, tile_n) = blocking.grain, blocking.tile
    items = 1 if hardware.family == "cpu" else max(32, blocking.group_size)  # whole warps
    blocks = batch * ceil_div(m, grain_m) * ceil_div(n, grain_n) * items
    products = (
        blocking.rows * blocking.packets * (1 if hardware.family == "cpu" else blocking.lanes)
    )
    loads = blocking.rows + blocking.packets * (1 if hardware.family == "cpu" else blocking.lanes)
    tiles = batch * ceil_div(m, tile_m) * ceil_div(n, tile_n)
    groups = tiles * pieces(hardware, blocking, batch, m, n, k)
    staged = batch * k * (m * ceil_div(n, tile_n) + n * ceil_div(m, tile_m))
    work = blocks * k * (products + loads) + 2 * staged + groups * tile_m * tile_n / 2
    return work / min(groups, hardware.compute_units)


def pieces(hardware: Hardware, blocking: Blocking, batch: int, m: int, n: int, k: int) -> int:
    """Into how many pieces to cut k, when tiles alone cannot fill the device."""
    tiles = batch * ceil_div(m, blocking.tile[0]) * ceil_div(n, blocking.tile[1])
    wanted = (
        hardware.compute_units * (4 if hardware.family == "cpu" else blocking.resident) // tiles
    )
    if hardware.is_native:
        wanted = max(wanted, k // LONGEST_PIECE)
    # Each piece has its own totals, which must stay small beside the operands.
    return max(1, min(wanted, k // 512, (m + n) * k // (25 * m * n)))


def suits_direct(hardware: Hardware, m: int, n: int, k: int, terms: int, in_packets: bool) -> bool:
    """Whether the right operand's rows stay in a near cache, or are few enough to stream."""
    if hardware.family != "cpu" or terms < FEWEST_DIRECT_TERMS or min(m, n) < 2:
        return False
    if not in_packets:
        return max(k, min(m, n)) <= FEW_ROWS
    return k <= FEW_ROWS or (k <= LONG_SIDE and k * n <= CACHED_ELEMENTS)


def direct_block(hardware: Hardware, semiring: Semiring, m: int, n: int) -> RegisterBlock:
    """The fewest blocks that cover a matrix, and of those the smallest."""
    widest = _cpu_blockings(hardware, semiring)[0]
    lanes = min(widest.lanes, power_below(n))
    packets = even_part(ceil_div(n, lanes), widest.packets)
    return RegisterBlock(even_part(m, DIRECT_ROWS), packets, lanes)


def direct_box(block: RegisterBlock, shape: Shape, k: int) -> Shape:
    *batch, m, n = shape
    width = min(n, DIRECT_WIDTH + -DIRECT_WIDTH % (block.packets * block.lanes))
    height = min(m, block.rows * ceil_div(DIRECT_GROUP_TERMS, block.rows * width * k))
    return *(1 for _ in batch[1:]), ceil_div(DIRECT_GROUP_TERMS, height * width * k), height, width


def suits_formula(hardware: Hardware, m: int, n: int, k: int) -> bool:
    """With so few terms and so short a side, a GPU's tiles and teams would be mostly idle."""
    return hardware.family == "gpu" and 1 < k <= FORMULA_TERMS and k * min(m, n) <= FORMULA_AREA


def suits_reduction(m: int, n: int) -> bool:
    """With a side this short a tile would be mostly empty, and saves few loads."""
    return min(m, n) <= 2 or m * n <= 16


def suits_library(hardware: Hardware, m: int, n: int, k: int, terms: int, itemsize: int) -> bool:
    """Whether the array library should be the faster. `terms` counts those of the whole batch."""
    few_results = m * n <= 64
    if hardware.is_native and not hardware.has_tuned_blas:
        # We match OpenBLAS on thin and small products, and round a long dot product less.
        if min(m, n) == 1:
            return min(m * n, k) >= LONG_SIDE and k <= 2**13 and m * n * k >= 2**23
        return min(m, n, 2 * k) >= LONG_SIDE and m * n * k * itemsize >= 2**31
    # A short product of ours is over before a call through the library has begun.
    if hardware.is_cpu:
        is_long = k >= 2**14 and min(m, n) > 1  # which we match or beat, however few its results
        if terms < 2**19 or (few_results and k <= LONG_SIDE):
            return False
        return hardware.has_tuned_blas or (few_results and not is_long)
    # cuBLAS loses on thin products.
    bytes_read = terms * itemsize
    return not few_results and k > 8 and bytes_read >= (2**26 if min(m, n) <= 2 else 2**32)


def suits_tensor_cores(hardware: Hardware, m: int, k: int, n: int) -> bool:
    is_nvidias = hardware.family == "gpu" and not hardware.is_intel_gpu and not hardware.forced
    return is_nvidias and min(m, k, n) >= 32 and m * k * n >= 2**30


def gathers_too_much(hardware: Hardware, m: int, n: int, k: int, strided: int) -> bool:
    """Whether a reduction of products would lose to tiles, for `strided` operands along k.

    With very few results, each of a CPU's gathers its own terms from such an operand.
    """
    is_few = hardware.family == "cpu" and k >= LONG_SIDE and max(m, n) < FEW_RESULTS
    return is_few and m * n * strided > MOST_GATHERS


def runs_on_past_rows(hardware: Hardware) -> bool:
    """Whether rows narrower than a packet are staged by whole packets all the same."""
    return hardware.family == "cpu"

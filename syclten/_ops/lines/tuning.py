"""How scans and reductions share lines out among work-items."""

import math
from collections.abc import Sequence
from dataclasses import replace

from syclten._core.hardware import Hardware
from syclten._core.launches import Index
from syclten._core.user_functions import UserFunction
from syclten._core.views import Shape, Source, View, ceil_div
from syclten._ops.lines.specs import Algebra, Lines, Summary, Sweep, is_totals
from syclten._ops.tuning import NARROW_LANES, cpu_lanes, group_size, power_above, power_below

# For float32, from `python -m benchmarks.tune` on an H100.
# With an odd count, the runs of a warp lie in different banks of local memory.
GPU_ROW_SCAN = Sweep(items=128, count=15, resident=6)
# By the longest row that each takes. Lone work-items on whole rows would store far apart.
GPU_SHORT_SCANS = {3: Sweep(items=128, count=3, resident=8), 40: Sweep(128, count=5, resident=8)}
GPU_COLUMN_SCAN = Sweep(items=256, count=15, resident=3)
GPU_REDUCTION = Sweep(items=128, count=15, resident=6)
GPU_STREAM = Sweep(items=128, count=7, lanes=4, along=True, resident=6)
GPU_SUMMARY = Sweep(items=64, count=15, resident=12)
GPU_CHAINED_SCAN = Sweep(items=256, count=31, resident=4)
INTEL_SCAN_COUNT = 11  # with more, a scan that multiplies floats spills on Intel's GPUs
INTEL_CHAIN_LOCAL_BYTES = 32 << 10  # some round up to a power of two, and have 64 KB for a core
GPU_COLUMNS = 32
GPU_LONE_TILES = 4, 20  # of a scan or a reduction, and a stream: quicker than a second launch
GPU_CHAIN_BYTES = 32 << 20  # a second read of less than this comes from the cache
GPU_LEAD = 80  # tiles: more fall out of the cache before they are read
GPU_PATIENCE = 4096  # some milliseconds, where a wait is usually a microsecond or two
REPAIR_BYTES = 64  # that a work-item loads at once

CPU_STRIP_BYTES = 16384  # of carries, which should stay in the L1 cache
CPU_STREAM_BYTES = 32  # a bare sum reads memory a tenth slower with wider loads
CPU_CACHED_BYTES = 12 << 20  # from the cache, prefetches would take a third of a bare sum's time
# By the fewest packets in a line: those of a tile along it, and across lines. Summaries are dear.
CPU_SUMMARY_COUNTS = [(16, (16, 8)), (0, (4, 8))]
CPU_GROUP_ELEMENTS = 2**15  # less is not worth waking a core for
CPU_TAILORED_ELEMENTS = 2**16  # that repay a kernel for their own width
CPU_LONE_BYTES = 1 << 20  # one core streams these sooner than two could, with a second launch
CPU_LONGEST_GROUP = 2**24  # elements of a reduction: Ctrl-C is seen only between groups


def sweep_for(
    hardware: Hardware,
    algebra: Algebra,
    sources: Sequence[Source],
    length: int,
    width: int,
    scans: bool,
) -> Sweep:
    """For lines of `length`, which have `width` others beside them in memory."""
    size, arrays = algebra.element.itemsize, sum(len(source.views) for source in sources)
    summarises = isinstance(algebra.operator, Summary) and not is_totals(
        algebra, sources[0].spec(False)
    )
    streams = not scans and _is_bare(algebra, sources)
    if hardware.family == "gpu":
        is_long = length >= 2 * GPU_STREAM.items * GPU_STREAM.count * GPU_STREAM.lanes
        if streams and is_long and width == 1 and size <= 8 and sources[0].dtype.itemsize <= 4:
            count = GPU_STREAM.count * 4 // max(4, size) | 1
            return replace(GPU_STREAM, items=group_size(hardware, GPU_STREAM.items), count=count)
        short = next((sweep for most, sweep in GPU_SHORT_SCANS.items() if length <= most), None)
        if short and scans and width == 1 and size <= 8:
            return replace(short, items=group_size(hardware, short.items))
        if scans or not algebra.commutes:
            sweep = _unspilled(GPU_COLUMN_SCAN if width > 1 else GPU_ROW_SCAN, hardware)
        else:
            sweep = GPU_REDUCTION
        if summarises:
            sweep, size = GPU_SUMMARY, algebra.widest.itemsize
        return _adapted(sweep, hardware, size, arrays)

    lanes, prefetch = cpu_lanes(hardware, algebra.widest), hardware.is_cpu
    # A ragged packet is dear.
    fitting = power_below(width if 2 * width >= NARROW_LANES else max(1, length // 2))
    lanes = min(lanes, max(NARROW_LANES, fitting))
    is_large = sources[0].size >= CPU_TAILORED_ELEMENTS
    if is_large and 1 < width < lanes and (2 * width >= lanes or (width >= 4 and not summarises)):
        lanes = power_below(width)
    count = (4 if scans or not algebra.commutes else 8) // (2 if size > 8 else 1)
    down = min(count, 4)
    keeps_lanes = isinstance(algebra.operator, Summary) and algebra.operator.keeps_lanes
    if summarises and not keeps_lanes:
        count, down = next(
            counts for least, counts in CPU_SUMMARY_COUNTS if length >= least * lanes
        )
    if 2 * width >= lanes:
        strip = max(1, CPU_STRIP_BYTES // (lanes * size))
        return Sweep(1, down, lanes, strip=strip, prefetch=prefetch)
    if length < 2 * lanes:
        # Gathered from a few short rows, which follow on in memory.
        return Sweep(1, down if keeps_lanes else 1, lanes)
    # A scan within a packet applies the operator several times to each element.
    costly = isinstance(algebra.operator, UserFunction)
    if is_large and not (scans or summarises) and length < count * lanes:
        count = 2
    if streams:
        is_cached = sources[0].size * sources[0].dtype.itemsize <= CPU_CACHED_BYTES
        prefetch &= not is_cached
        if algebra.operator == "add" and not is_cached:
            lanes = max(2, min(lanes, CPU_STREAM_BYTES // size))
    return Sweep(1, count) if costly else Sweep(1, count, lanes, along=True, prefetch=prefetch)


def _is_bare(algebra: Algebra, sources: Sequence[Source]) -> bool:
    """Whether an element takes one load and about one instruction."""
    is_cheap = isinstance(algebra.operator, str) and algebra.operator != "logaddexp"
    return is_cheap and len(sources) == 1 and isinstance(sources[0], View)


def is_brief(hardware: Hardware, algebra: Algebra, source: Source) -> bool:
    """Whether a reduction's lines are better left uncut."""
    is_small = source.size * algebra.element.itemsize <= CPU_LONE_BYTES
    is_free = hardware.family == "cpu" and not hardware.forced
    return is_free and is_small and _is_bare(algebra, [source])


def _unspilled(scan: Sweep, hardware: Hardware) -> Sweep:
    return replace(scan, count=min(scan.count, INTEL_SCAN_COUNT)) if hardware.is_intel_gpu else scan


def _adapted(sweep: Sweep, hardware: Hardware, size: int, arrays: int) -> Sweep:
    """The same registers for elements of another size, or for those made from several arrays."""
    count = sweep.count * 4 // max(4 * arrays, size, 4) | 1
    # A large record takes more than a work-item's share of both, even alone.
    items = min(sweep.items, power_below(hardware.local_bytes // (3 * size)))
    resident = max(1, sweep.resident * 32 // max(32, size))
    return replace(sweep, items=group_size(hardware, items), count=count, resident=resident)


def chained(hardware: Hardware, algebra: Algebra, source: Source) -> tuple[Sweep, Lines] | None:
    """A tile to each group, if the lines are too long for the cache and too few for the device."""
    *others, length, width = source.shape
    size = algebra.element.itemsize
    if hardware.family == "cpu" or width > 1 or source.size * size < GPU_CHAIN_BYTES:
        return None
    are_few = 2 * math.prod(others) < GPU_ROW_SCAN.resident * hardware.compute_units
    if not (are_few and hardware.has_atomic64):
        return None
    sweep = _adapted(_unspilled(GPU_CHAINED_SCAN, hardware), hardware, size, len(source.views))
    tile = sweep.items * sweep.count
    piece, grid = (*(1 for _ in others), tile, 1), (*others, ceil_div(length, tile), 1)
    lines = Lines(Index(source.shape), Index(piece), Index(grid), sweep.items, 1, 1)
    room = INTEL_CHAIN_LOCAL_BYTES if hardware.is_intel_gpu else hardware.local_bytes
    fits = (tile + 2 * sweep.items) * size < min(room, hardware.local_bytes)
    return (sweep, lines) if length > tile and fits else None


def share_out(
    hardware: Hardware, sweep: Sweep, shape: Shape, scans: bool, may_cut: bool
) -> tuple[Lines, int]:
    """The pieces and teams, and the number of work-groups.

    Cutting a line costs a scan a second read, so that is done only to keep a device busy.
    """
    length, width = shape[sweep.axis], 1 if sweep.along else shape[-1]
    others, units = math.prod(shape[:-1] if sweep.along else shape[:-2]), hardware.compute_units
    if hardware.family == "gpu":
        wanted = power_above(ceil_div(length, sweep.count * sweep.depth))
        columns = min(power_above(width), max(GPU_COLUMNS, sweep.items // wanted), sweep.items)
        parts, across = min(wanted, sweep.items // columns), columns
        wave = sweep.resident * units
        enough, plenty = wave // 4 if scans else wave // 2, wave
        tile = parts * sweep.count * sweep.depth
        is_alone = others * width == 1 and length <= GPU_LONE_TILES[sweep.along] * tile
        shortest = length if is_alone else 2 * tile
    else:
        parts = columns = 1
        strips = ceil_div(width, sweep.strip * sweep.lanes)
        if scans and width >= 64 * sweep.lanes:
            strips += -strips % ceil_div(units, others)
        across = min(width, ceil_div(width, strips * sweep.lanes) * sweep.lanes)
        enough, plenty = units if scans else 4 * units, 4 * units
        shortest = CPU_GROUP_ELEMENTS // across

    teams, tile = sweep.items // (parts * columns), parts * sweep.count * sweep.depth
    groups, down = ceil_div(others * ceil_div(width, across), teams), max(1, length)
    if may_cut and groups < enough:
        down = max(ceil_div(length, max(2, plenty // groups)), shortest, 256)
    if may_cut and hardware.is_native and not scans:
        down = min(down, CPU_LONGEST_GROUP // across)
    down = min(max(1, length), down + -down % tile)
    piece: Shape = (down,) if sweep.along else (down, across)
    piece = (1,) * (len(shape) - len(piece)) + piece
    grid = [max(1, ceil_div(n, size)) for n, size in zip(shape, piece, strict=True)]
    turns = 1
    if hardware.family == "cpu":
        turns = min(math.prod(grid), ceil_div(CPU_GROUP_ELEMENTS, (down + 16) * across))
    lines = Lines(Index(shape), Index(piece), Index(grid), parts, columns, turns)
    return lines, ceil_div(math.prod(grid), teams * turns)


def repair_sweep(hardware: Hardware, algebra: Algebra, sweep: Sweep) -> Sweep:
    """For the repair of a scan that took `sweep`."""
    count = max(2, REPAIR_BYTES // algebra.element.itemsize)
    return Sweep(group_size(hardware), count, along=sweep.along, prefetch=True)


def gathers_totals(algebra: Algebra, lines: Lines) -> bool:
    """Whether a team reads all the totals before its piece sooner than a launch could scan them."""
    return algebra.commutes and lines.parts > 1 and lines.grid[-2] <= 8 * lines.parts

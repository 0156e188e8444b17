"""A union-find over runs, in which a root is the first run of its component.

A union hooks one root under an earlier run. It tries again only if another has just succeeded, so
no work-item waits, and the roots are the same in whatever order the unions come.
"""

import numpy as np

from syclten._core.access import ArraySpec
from syclten._device.access import reader
from syclten._device.language import (
    Index,
    Item,
    Kernel,
    Memory,
    Packet,
    PacketType,
    atomic_load,
    compare_exchange,
    device_func,
    dot,
    inside,
    integer,
    kernel,
    load,
    moved,
    replace,
    rolled,
    set_bits,
    splat,
    store,
    uniform,
    unravel,
    unrolled,
    volume,
)
from syclten._ops.label.kernels.rows import BITS, FLAG, share_finder
from syclten._ops.label.specs import (
    FLATTEN,
    NUMBER_ROOTS,
    PLANT,
    UNITE,
    WORD,
    Flood,
    LabelSpec,
    Links,
    Rows,
)


def _uniter(number: PacketType) -> Kernel:
    @device_func
    def root_of(parents: Memory, run: int) -> int:
        """It halves the path as it goes."""
        parent = integer(atomic_load(number, parents, run))
        while parent != run:
            above = integer(atomic_load(number, parents, parent))
            if above != parent:
                store(parents, run, splat(number, above))
            run, parent = parent, above
        return run

    @device_func
    def unite(parents: Memory, a: int, b: int) -> None:
        while a != b:
            a, b = root_of(parents, a), root_of(parents, b)
            a, b = min(a, b), max(a, b)
            if a != b:
                was = integer(compare_exchange(parents, b, splat(number, b), splat(number, a)))
                b = a if was == b else was

    return unite


@device_func
def _seen_from(words: Memory, word: int, x: int, count: int, shift: int) -> Packet:
    """The bits that lie `shift` further along a row of `count` words. This is the `x`th."""
    own = load(BITS, words, word)
    if shift == 0:
        return own
    beside = load(BITS, words, word + shift) if 0 <= x + shift < count else splat(BITS, 0)
    return own >> 1 | beside << WORD - 1 if shift > 0 else own << 1 | beside >> WORD - 1


def _neighbour_uniter(spec: LabelSpec) -> Kernel:
    number, rank = PacketType(spec.number), spec.rank
    unite, is_linked = _uniter(number), reader(ArraySpec(np.dtype(bool), None), FLAG)
    earlier_rows = 3 ** (rank - 1) // 2

    @device_func
    def run_at(rows: Rows, word: int, bit: int) -> int:
        """The bit may lie in a word beside."""
        word, up_to = word + (bit >> 5), splat(BITS, (2 << (bit & WORD - 1)) - 1)
        starts = set_bits(load(BITS, rows.starts, word) & up_to)
        return integer(load(number, rows.earlier, word)) + integer(starts)

    @device_func
    def seeds_in(rows: Rows, flood: Flood, word: int, place: Index) -> Packet:
        seeds = load(BITS, flood.seeds, word) if flood.has_seeds else splat(BITS, 0)
        for axis in unrolled(rank - 1):
            if flood.faces[axis] and not 0 < place[axis] < rows.shape[axis] - 1:
                seeds = splat(BITS, -1)
        if flood.faces[-1]:
            seeds |= splat(BITS, (place[-1] == 0) + 0)
            seeds |= splat(BITS, (place[-1] == rows.shape[-1] - 1) << (rows.length - 1) % WORD)
        return splat(BITS, -1) if flood.everywhere else seeds

    @device_func
    def unite_neighbours(
        rows: Rows, links: Links, flood: Flood, parents: Memory, word: int, strides: Index
    ) -> None:
        place, count = unravel(word, rows.shape), rows.shape[-1]
        bits, starts, x = load(BITS, rows.bits, word), load(BITS, rows.starts, word), place[-1]
        seeds = bits & seeds_in(rows, flood, word, place)
        seeds &= starts | ~(seeds << 1)
        while seeds:
            unite(parents, 0, run_at(rows, word, integer(set_bits(~seeds & seeds - 1))))
            seeds &= seeds - 1
        for row in rolled(earlier_rows):
            tap = unravel(3 * row + 1, uniform(rank, 3))
            if not inside(place + tap - 1, rows.shape):
                continue
            other = word + dot(tap - 1, strides)
            # Where runs lie side by side, their corners need no union of their own.
            has_sides = links.joins_row and bool(is_linked(links.structure, tap))
            for shift in rolled(-1, 2):
                if not is_linked(links.structure, moved(tap, shift)):
                    continue
                touching = bits & _seen_from(rows.bits, other, x, count, shift)
                if shift and has_sides:
                    beside = _seen_from(rows.bits, word, x, count, shift)
                    touching &= ~(load(BITS, rows.bits, other) | beside)
                else:
                    touching &= starts | _seen_from(rows.starts, other, x, count, shift)
                while touching:
                    bit = integer(set_bits(~touching & touching - 1))
                    unite(parents, run_at(rows, word, bit), run_at(rows, other, bit + shift))
                    touching &= touching - 1

    return unite_neighbours


def forest(spec: LabelSpec) -> Kernel:
    number, rank, items = PacketType(spec.number), spec.rank, spec.items
    find_share, unite_neighbours = share_finder(spec), _neighbour_uniter(spec)

    @device_func
    def flatten(parents: Memory, run: int) -> bool:
        """Whether it is a root. Each step is stored, so that long chains shrink by halves."""
        parent, above = run, integer(atomic_load(number, parents, run))
        while above != parent:
            parent, above = above, integer(atomic_load(number, parents, above))
            store(parents, run, splat(number, above))
        return parent == run

    @kernel
    def pass_over_forest(
        item: Item,
        rows: Rows,
        links: Links,
        flood: Flood,
        parents: Memory,
        roots: Memory,
        task: int,
    ) -> None:
        """`roots` has their number in each word, and then before it. A label is stored negated."""
        begin, end = find_share(item, volume(rows.shape))
        strides = uniform(rank, 1)
        for n in unrolled(rank - 1):
            axis = rank - 2 - n
            strides = replace(strides, axis, strides[axis + 1] * rows.shape[axis + 1])
        if begin == 0 and task == PLANT:
            store(parents, 0, splat(number, 0))
        for word in rolled(begin, end, items):
            if task == UNITE:
                if load(BITS, rows.bits, word):
                    unite_neighbours(rows, links, flood, parents, word, strides)
                continue
            first = integer(load(number, rows.earlier, word)) + 1
            count = integer(load(number, roots, word)) if task == NUMBER_ROOTS else 0
            for run in rolled(first, first + integer(set_bits(load(BITS, rows.starts, word)))):
                if task == PLANT:
                    store(parents, run, splat(number, run))
                elif task == FLATTEN:
                    count += flatten(parents, run)
                elif task == NUMBER_ROOTS:
                    if load(number, parents, run) == run:
                        count += 1
                        store(parents, run, splat(number, -count))
                elif load(number, parents, run) > 0:
                    store(parents, run, load(number, parents, integer(load(number, parents, run))))
            if task == FLATTEN:
                store(roots, word, splat(number, count))

    return pass_over_forest

"""The algebras of scans and reductions: what their elements are, and how they combine."""

from functools import cache
from typing import NamedTuple, Protocol

import numpy as np

from syclten._core.launches import Scalar
from syclten._device.factories import factory
from syclten._device.language import (
    Kernel,
    Packet,
    PacketType,
    constant,
    device_func,
    fma,
    members,
    record,
    splat,
    where,
)
from syclten._device.operators import packet_operator
from syclten._ops.lines.specs import Algebra, Summary

# A segment's flags: whether an edge lies before or within a span of elements, and just after it.
CUT, ENDS = 1, 2


class Monoid(NamedTuple):
    """Device functions on the elements of a scan, which are values or (tag, value) pairs."""

    neutral: Kernel
    """(identity: Scalar) -> the element that changes nothing."""
    start_from: Kernel
    """(value) -> the element that stands for a value before the first."""
    admit: Kernel
    """(as read from the user's arrays) -> element."""
    combine: Kernel
    """(earlier, later) -> element."""
    value_of: Kernel
    is_cut: Kernel
    """(earlier, later) -> whether a segment's edge lies between their values."""


class SummaryKernels(Protocol):
    """What a `Summary`'s factory makes of an algebra."""

    def combiner(self, lanes: int) -> Kernel:
        """(element, element) -> element."""

    def summariser(self, lanes: int, count: int, along: bool) -> Kernel:
        """(raw values, whether each is present) -> their element: see `summary_lanes`.

        Both are `count` registers, in the order of the line. A lane has later values only if it has
        its first. Where there is none, its element is not used.
        """


def summary_of(algebra: Algebra) -> SummaryKernels:
    assert isinstance(algebra.operator, Summary)
    return factory(algebra.operator.factory)(algebra)


@cache
def monoid(algebra: Algebra, lanes: int) -> Monoid:
    packet = PacketType(algebra.dtype, lanes)
    build = {"plain": _plain, "segmented": _segmented, "affine": _affine}[algebra.kind]
    return build(algebra, packet)


_same = device_func(lambda element: element)
_second = device_func(lambda element: members(element)[1])


def _never_cut(lanes: int) -> Kernel:
    flags = PacketType(bool, lanes)
    return device_func(lambda earlier, later: splat(flags, 0))


def _operator(algebra: Algebra, packet: PacketType) -> Kernel:
    assert not isinstance(algebra.operator, Summary)
    if algebra.guesses:
        spared = _sparer(algebra, packet)
        return device_func(lambda a, b: spared(a, b) * spared(b, a))
    return packet_operator(algebra.operator, packet, algebra.reverse)


def _sparer(algebra: Algebra, packet: PacketType) -> Kernel:
    """(factor, other) -> the factor, or just its sign if only the other is zero.

    An infinite total has most likely overflowed, so this guess saves a GPU a repair. Wide packets
    are a CPU's, which would lose more by the test than it does by the repair.
    """
    if not algebra.guesses or packet.lanes > 1:
        return device_func(lambda factor, other: factor)
    is_complex = algebra.dtype.kind == "c"

    @device_func
    def spared(factor: Packet, other: Packet) -> Packet:
        sign = splat(packet, 1) if is_complex else np.copysign(1, factor)
        return where((other == 0) & (factor != 0), sign, factor)

    return spared


def _plain(algebra: Algebra, packet: PacketType) -> Monoid:
    if isinstance(algebra.operator, Summary):
        combine = summary_of(algebra).combiner(packet.lanes)
    else:
        combine = _operator(algebra, packet)
    neutral = device_func(lambda identity: constant(packet, identity))
    return Monoid(neutral, _same, _same, combine, _same, _never_cut(packet.lanes))


def _segmented(algebra: Algebra, packet: PacketType) -> Monoid:
    """The flag of a segment's first element marks a cut; or its end, when going backwards."""
    apply = _operator(algebra, packet)
    flags, mark = PacketType(np.uint8, packet.lanes), ENDS if algebra.reverse else CUT
    start_from = device_func(lambda value: record(splat(flags, 0), value))

    @device_func
    def neutral(identity: Scalar) -> Packet:
        return start_from(constant(packet, identity))

    @device_func
    def admit(element: Packet) -> Packet:
        first, value = members(element)
        return record(first * mark, value)

    @device_func
    def is_cut(earlier: Packet, later: Packet) -> Packet:
        return (members(earlier)[0] >> 1 | members(later)[0]) & CUT

    @device_func
    def combine(earlier: Packet, later: Packet) -> Packet:
        (a_flags, a), (b_flags, b), cut = members(earlier), members(later), is_cut(earlier, later)
        return record(a_flags & CUT | cut | b_flags & ENDS, where(cut, b, apply(a, b)))

    return Monoid(neutral, start_from, admit, combine, _second, is_cut)


def _affine(algebra: Algebra, packet: PacketType) -> Monoid:
    """The pair (a, b) is the step y -> a*y + b, and steps compose."""
    start_from = device_func(lambda value: record(splat(packet, 1), value))
    neutral = device_func(lambda identity: start_from(constant(packet, identity)))
    spared = _sparer(algebra, packet)

    @device_func
    def combine(earlier: Packet, later: Packet) -> Packet:
        (a1, b1), (a2, b2) = members(earlier), members(later)
        return record(spared(a1, a2) * spared(a2, a1), fma(spared(a2, b1), b1, b2))

    return Monoid(neutral, start_from, _same, combine, _second, _never_cut(packet.lanes))


@cache
def carrier(algebra: Algebra, lanes: int) -> Kernel:
    """(carry, lost, total) -> (carry, lost), after one more block.

    A float sum keeps in `lost` what rounding dropped, as in Kahan's summation, and so does not
    drift however many blocks there are. `lost` starts as the identity.
    """
    _, _, _, combine, value_of, is_cut = monoid(algebra, lanes)
    if algebra.kind == "affine" or algebra.operator != "add" or algebra.dtype.kind not in "fc":
        return device_func(lambda carry, lost, total: (combine(carry, total), lost))
    packet, tagged = PacketType(algebra.dtype, lanes), algebra.kind == "segmented"

    @device_func
    def carry_on(carry: Packet, lost: Packet, total: Packet) -> tuple[Packet, Packet]:
        nothing, cut = -splat(packet, 0), is_cut(carry, total)
        term = value_of(total) + where(cut, nothing, lost)
        after = combine(carry, record(members(total)[0], term) if tagged else term)
        lost = term - (value_of(after) - value_of(carry))
        return after, where(np.isfinite(lost) & (cut == 0), lost, nothing)

    return carry_on

"""What the stencil kernels are specialised on, and the records that they take."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from syclten._core.access import MappedSpec, MembersSpec
from syclten._core.dtypes import DType
from syclten._core.launches import Index
from syclten._core.numbers import Kept, Number
from syclten._core.user_functions import UserFunction
from syclten._core.views import Shape
from syclten._ops.window.specs import Triple


@dataclass(frozen=True)
class Recipe:
    """A user's function, and what its parameters are given."""

    function: UserFunction
    windows: tuple[DType, ...]
    elements: tuple[DType, ...] = ()
    """Of arrays with no axes, whose one value it takes."""
    numbers: tuple[Number | Kept, ...] = ()
    order: Shape = (0,)
    """For each parameter, its place among the windows, the elements and the numbers."""
    footprint: tuple[Shape, ...] = ()
    """If there is one, it takes the values at these offsets in place of the window."""


@dataclass(frozen=True)
class SurveySpec:
    """A question for the compiler, which it answers with a `Survey`."""

    factory: ClassVar[str] = "stencil.kernels.survey.survey"
    resident: ClassVar[int] = 1

    recipe: Recipe
    rank: int | None
    """How many offsets a subscript must have, if that is known."""
    has_radius: bool


class Survey(NamedTuple):
    """What a function reads and returns."""

    offsets: list[list[int]]
    """Those that are constants. A computed one counts as the centre."""
    dtypes: list[str]
    is_tuple: bool


@dataclass(frozen=True)
class Computation:
    recipe: Recipe
    elements: MappedSpec
    target: MembersSpec
    results: DType
    """A record."""
    is_tuple: bool
    rank: int
    window_rank: int
    lanes: int


@dataclass(frozen=True)
class Tiles:
    items: Triple
    pitch: int
    rows: int
    """That a work-item computes at once, so that they share their loads."""
    edges_only: bool
    """Whether windows that lie inside are read from the arrays themselves."""
    resident: int
    prefetch: bool


@dataclass(frozen=True)
class TiledSpec:
    factory: ClassVar[str] = "stencil.kernels.sweeps.tiled"

    computation: Computation
    sources: MappedSpec
    tiles: Tiles
    dimensions: tuple[int | None, ...]
    """That of the window along each of z, y and x."""
    channels: int
    """How far apart along x its taps lie."""

    @property
    def resident(self) -> int:
        return self.tiles.resident


@dataclass(frozen=True)
class UntiledSpec:
    factory: ClassVar[str] = "stencil.kernels.sweeps.untiled"
    resident: ClassVar[int] = 1

    computation: Computation
    items: int


class Reach(NamedTuple):
    """The least and the greatest offset along each dimension of the window."""

    low: Index
    high: Index


class Grid(NamedTuple):
    """Each group takes a box of outputs. What it must stage of that, it takes a tile at a time."""

    outputs: Index
    box: Index
    boxes: Index
    tile: Index
    before: Index
    halo: Index

"""How a group holds its strands in local memory."""

from typing import NamedTuple

from syclten._core.launches import Index

RUN = 8  # elements that a CPU copies at once


class Staging(NamedTuple):
    lanes: int
    items: int
    length: int
    """The samples of each strand that are copied at a time."""
    is_turned: bool
    """Whether a view's last axes are strands and then time, and not the other way round."""

    @property
    def width(self) -> int:
        return self.lanes * self.items

    @property
    def pitch(self) -> int:
        """Of a staged row. Its padding spreads a column over banks and cache sets."""
        return self.length + (RUN if self.lanes > 1 else 1) if self.is_turned else self.width

    @property
    def transposes(self) -> bool:
        """Whether rows become packets, by way of a buffer of their own."""
        return self.is_turned and self.lanes > 1


class Bundles(NamedTuple):
    """A bundle is the strands of one group. Both indices are (*batch, strands)."""

    shape: Index
    grid: Index

"""Decides where a call runs, from the arrays that it was given."""

import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

from syclten._backends.protocol import Device, Placement

_HOST_TYPES = (np.ndarray, np.generic, list, tuple, bool, int, float, complex)


def place(operands: Mapping[str, Any]) -> Placement:
    """The placement for these operands and `out`, by their names in the call."""
    # If dpnp has not been imported, no operand can be its array.
    dpnp_array = getattr(sys.modules.get("dpnp"), "ndarray", ())
    on_sycl = []
    for name, operand in operands.items():
        if isinstance(operand, dpnp_array):
            on_sycl.append(operand)
        else:
            _check_host_operand(operand, name)

    from syclten._backends.sycl import placement as sycl

    return sycl.beside(on_sycl) if on_sycl else sycl.on_host()


def is_on_host(operand: Any) -> bool:
    return isinstance(operand, _HOST_TYPES)


def _check_host_operand(operand: Any, name: str) -> None:
    if not is_on_host(operand):
        kind = type(operand)
        raise TypeError(
            f"{name} must be a dpnp or NumPy array, a list or a scalar, "
            f"not {kind.__module__.partition('.')[0]}.{kind.__qualname__}"
        )
    if isinstance(operand, getattr(sys.modules.get("numpy.ma"), "MaskedArray", ())):
        raise TypeError(
            f"{name} is a masked array, whose mask would be ignored; "
            f"pass {name}.filled(value) to say what the masked elements stand for"
        )


def devices() -> list[Device]:
    """Every device that syclten can use.

    Returns
    -------
    list of records
        Each has a ``name``, a ``backend`` (``"sycl"``), a ``kind`` (``"cpu"`` or ``"gpu"``) and
        ``asarray(host_array)``, which copies an array to that device. GPUs come first.

    Examples
    --------
    >>> device = syclten.devices()[0]
    >>> device.asarray([1, 2, 3]).shape
    (3,)
    """
    from syclten._backends.sycl import discovery

    return sorted(discovery.devices(), key=lambda device: device.kind != "gpu")

"""The numba types that kernels use, and their LLVM layouts."""

from typing import Any, TypeAlias

import numpy as np

from syclten._core import launches
from syclten._core.dtypes import DType, members_of
from syclten._device.dialect import GLOBAL_MEMORY, LOCAL_MEMORY, models, register_model, types
from syclten._device.language.vectors import on_device, value_type

# For annotations in kernels, which numba types for itself.
Index: TypeAlias = Any
Item: TypeAlias = Any
Kernel: TypeAlias = Any
Memory: TypeAlias = Any
Packet: TypeAlias = Any


WEAK_ZEROS = {types.Boolean: False, types.Integer: 0, types.Float: 0.0, types.Complex: 0j}


def _name(dtype: DType) -> str:
    """numba takes two types of one name for the same."""
    return f"record_{'_'.join(map(_name, members_of(dtype)))}_end" if dtype.names else dtype.name


def holds(dtype: DType, number: int) -> bool:
    """False for a sentinel such as -1 among bytes, which must not wrap."""
    is_narrow = dtype.kind in "iu" and dtype.itemsize < 8
    return not is_narrow or np.iinfo(dtype).min <= number <= np.iinfo(dtype).max


class PacketType(types.Type):
    """A SIMD value. Kernels hold all data in packets, be they of one lane, as numba's own
    scalars would widen: int8 + int8 to int64, float32 + int32 to float64.
    """

    def __init__(self, dtype: Any, lanes: int = 1) -> None:
        self.element, self.lanes = np.dtype(dtype), lanes
        super().__init__(f"np.{_name(self.element)}" + f"x{lanes}" * (lanes > 1))

    def unify(self, context: Any, other: Any) -> "PacketType | None":
        """The type of a variable that holds now this and now the other, by NumPy's promotion."""
        if isinstance(other, PacketType) and other.lanes == self.lanes:
            return PacketType(on_device(np.result_type(self.element, other.element)), self.lanes)
        if isinstance(other, types.IntegerLiteral) and not holds(self.element, other.literal_value):
            return PacketType(np.int64, self.lanes)
        for kind, weak in WEAK_ZEROS.items():
            if isinstance(other, kind):
                return PacketType(on_device(np.result_type(self.element, weak)), self.lanes)
        return None


class IndexType(types.Type):
    def __init__(self, rank: int) -> None:
        self.rank = rank
        super().__init__(f"index{rank}")


class RegistersType(types.Type):
    """A private array of packets."""

    def __init__(self, packet: PacketType) -> None:
        self.packet = packet
        super().__init__(f"registers({packet})")


class PacketModel(models.PrimitiveModel):
    def __init__(self, manager: Any, packet: PacketType) -> None:
        super().__init__(manager, packet, value_type(packet.element, packet.lanes))


class IndexModel(models.StructModel):
    def __init__(self, manager: Any, index: IndexType) -> None:
        super().__init__(manager, index, [(f"i{axis}", types.int64) for axis in range(index.rank)])


class RegistersModel(models.PrimitiveModel):
    def __init__(self, manager: Any, array: RegistersType) -> None:
        element = manager.lookup(array.packet).get_value_type()
        super().__init__(manager, array, element.as_pointer())


register_model(PacketType, PacketModel)
register_model(IndexType, IndexModel)
register_model(RegistersType, RegistersModel)


def argument_type(argument: Any) -> Any:
    """The type as which a kernel receives an argument of a launch."""
    if isinstance(argument, launches.Pointer):
        return GLOBAL_MEMORY
    if isinstance(argument, launches.Local):
        return LOCAL_MEMORY
    if isinstance(argument, launches.Index):
        return IndexType(len(argument))
    if isinstance(argument, tuple):
        named = type(argument) if hasattr(argument, "_fields") else None
        return types.BaseTuple.from_types([argument_type(member) for member in argument], named)
    return types.int64

"""What a GPU's driver must be told as it builds a kernel. The CPU's needs none of it."""

from array import array
from typing import Any, NamedTuple

# Without these, Intel's GPUs divide and take roots in float32 inexactly, and wrap offsets at 4 GB.
OPTIONS = {
    "opencl": "-cl-fp32-correctly-rounded-divide-sqrt -cl-intel-greater-than-4GB-buffer-required",
    "level_zero": "-ze-fp32-correctly-rounded-divide-sqrt -ze-opt-greater-than-4GB-buffer-required",
}

# A sub-group shares one thread's registers. Where 16 is the narrowest, the driver may keep to 32
# and spill. Where there are narrower ones, it picks the widest that fits.
SUB_GROUP = 16

HEADER_WORDS, ENTRY_POINT, EXECUTION_MODE, CAPABILITY = 5, 15, 16, 17
SUBGROUP_SIZE, SUBGROUP_DISPATCH = 35, 58


class Build(NamedTuple):
    code: bytes
    options: str = ""


def build_for(device: Any, code: bytes) -> Build:
    if not device.is_gpu:
        return Build(code)
    if min(device.sub_group_sizes, default=0) == SUB_GROUP:
        code = _with_sub_groups(code)
    return Build(code, OPTIONS.get(device.backend.name, ""))


def _with_sub_groups(code: bytes) -> bytes:
    """An instruction's first word holds its length above its opcode."""
    words, at = array("I", code), HEADER_WORDS
    while words[at] & 0xFFFF != ENTRY_POINT:
        at += words[at] >> 16
    function, after = words[at + 2], at + (words[at] >> 16)
    words[after:after] = array("I", [4 << 16 | EXECUTION_MODE, function, SUBGROUP_SIZE, SUB_GROUP])
    words[HEADER_WORDS:HEADER_WORDS] = array("I", [2 << 16 | CAPABILITY, SUBGROUP_DISPATCH])
    return words.tobytes()

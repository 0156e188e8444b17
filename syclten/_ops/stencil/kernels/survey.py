"""Finds out what a function reads and returns, by having numba type it."""

import json
import marshal
from typing import Any

from llvmlite import ir

from syclten._core.launches import Local
from syclten._device.language.vectors import I1, Vector
from syclten._ops.stencil.kernels.application import applier, returned
from syclten._ops.stencil.kernels.windows import Notes
from syclten._ops.stencil.specs import Survey, SurveySpec


def survey(spec: SurveySpec) -> bytes:
    notes = Notes(spec.rank, spec.has_radius)
    value = returned(spec.recipe, applier(spec.recipe, 1, notes), 1, Local(0))
    dtypes = list(map(_dtype, value if type(value) is tuple else [value]))
    if not dtypes or not all(dtypes):
        code = marshal.loads(spec.recipe.function.code)
        raise TypeError(
            "function must return a number or a tuple of numbers; a window needs a subscript\n"
            f'File "{code.co_filename}", line {code.co_firstlineno}:'
        )
    return json.dumps(Survey(list(map(list, notes.offsets)), dtypes, type(value) is tuple)).encode()


def _dtype(value: Any) -> str:
    if isinstance(value, ir.Value):
        return "bool" if value.type == I1 else "int64"
    return value.dtype.name if isinstance(value, Vector) else ""

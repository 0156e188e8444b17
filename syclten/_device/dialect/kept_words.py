"""Words that a kernel keeps at its start, for the dialects whose LLVM module is ours to edit.

Keeping and recalling are calls of functions that do not exist. Once every device function has been
inlined, each recall is replaced by what was kept.
"""

import re

from llvmlite import binding, ir
from numba.core import cgutils

WORD = ir.IntType(64)


def emit_keep(builder: ir.IRBuilder, place: int, word: ir.Value) -> None:
    builder.call(
        _marker(builder, f"keep_word_{place}", ir.FunctionType(ir.VoidType(), [WORD])), [word]
    )


def emit_recall(builder: ir.IRBuilder, place: int) -> ir.Value:
    marker = _marker(builder, f"recall_word_{place}", ir.FunctionType(WORD, []))
    marker.attributes.add("readonly")
    return builder.call(marker, [])


def _marker(builder: ir.IRBuilder, name: str, signature: ir.FunctionType) -> ir.Function:
    marker = cgutils.get_or_insert_function(builder.module, signature, name)
    marker.attributes.add("inaccessiblememonly")
    marker.attributes.add("nounwind")
    return marker


def with_words_recalled(module: binding.ModuleRef) -> binding.ModuleRef | None:
    """None if it keeps none."""
    if not any(function.name.startswith("keep_word_") for function in module.functions):
        return None
    text, keeping = str(module), r".*call void @keep_word_(\d+)\(i64 (.*)\).*"
    kept = dict(re.findall(keeping, text))
    text = re.sub(
        r"= .*call i64 @recall_word_(\d+)\(\).*",
        lambda recall: f"= add i64 {kept[recall[1]]}, 0",
        re.sub(keeping, "", text),
    )
    return binding.parse_assembly(text)

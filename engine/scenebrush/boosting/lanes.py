"""Adding one row of class values to another, `LANES` floats in an instruction.

A loop over a few classes spends more time starting up than adding, and boosting does little else.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from scenebrush.arrays import Floats

LANES = 16


def padded(values: Floats) -> Floats:
    """A copy with zeros added along the last axis, up to a multiple of `LANES`."""
    wide = np.zeros((*values.shape[:-1], -(-values.shape[-1] // LANES) * LANES), np.float32)
    wide[..., : values.shape[-1]] = values
    return wide


def _add_lanes(_typing: Any, target: Any, target_at: Any, source: Any, source_at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = ir.VectorType(ir.FloatType(), LANES)

        def address(index: int) -> Any:
            array = context.make_array(signature.args[index])(context, builder, arguments[index])
            return builder.bitcast(builder.gep(array.data, [arguments[index + 1]]), vector.as_pointer())

        total = builder.fadd(builder.load(address(0), align=4), builder.load(address(2), align=4))
        builder.store(total, address(0), align=4)

    if all(array.dtype == types.float32 and array.layout == "C" for array in (target, source)):
        return types.void(target, types.intp, source, types.intp), generate
    return None


add_lanes: Any = intrinsic(_add_lanes)
"""In a kernel: `target.flat[target_at:][:LANES] += source.flat[source_at:][:LANES]`, unchecked."""

"""Sixteen float32 values at a time: one cache line, and on some processors one instruction."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from chisim_cli.arrays import Array

SIMD_WIDTH = 16


def aligned_rows(n_rows: int) -> Array:
    """Zeros, n_rows × 16, with each row in a cache line of its own."""
    flat = np.zeros((n_rows + 1) * SIMD_WIDTH, np.float32)
    to_next_line = -(flat.ctypes.data // flat.itemsize) % SIMD_WIDTH
    return flat[to_next_line:][: n_rows * SIMD_WIDTH].reshape(n_rows, SIMD_WIDTH)


def _add_row(_: Any, target: Any, i: Any, source: Any, j: Any, factor: Any) -> Any:
    """target[i] += factor * source[j], in compiled code. numba leaves so short a loop scalar."""
    row = ir.VectorType(ir.FloatType(), SIMD_WIDTH)

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        def address(at: int) -> Any:
            data = context.make_array(signature.args[at])(context, builder, values[at]).data
            return builder.gep(builder.bitcast(data, row.as_pointer()), [values[at + 1]])

        first = builder.insert_element(row(None), values[4], ir.IntType(32)(0))
        factors = builder.shuffle_vector(
            first, first, ir.VectorType(ir.IntType(32), SIMD_WIDTH)(None)
        )
        old, added = (builder.load(address(at), align=4) for at in (0, 2))
        builder.store(builder.fadd(old, builder.fmul(factors, added)), address(0), align=4)

    return types.void(target, types.intp, source, types.intp, types.float32), build


add_row: Any = intrinsic(_add_row)

"""Has `dot_general` read a transposed operand directly. Run this file to try it on a JAX model."""

from pyir import Operation, register_pass
from pyir.dialects.stablehlo import DotDimensions, DotGeneralOp, TransposeOp


def untransposed(operand, batching, contracting):
    """The source of a transposed operand, and its names for the same dimensions."""
    if isinstance(operand, TransposeOp):
        order = operand.permutation
        used = [[order[axis] for axis in axes] for axes in (batching, contracting)]
        free = [axis for axis in order if axis not in used[0] and axis not in used[1]]
        if free == sorted(free):  # Otherwise the result would come out in another order.
            return operand.operand, *used
    return operand, batching, contracting


@register_pass
def fuse_transpose(root: Operation) -> None:
    """Folds transposes into the products that use them."""
    for dot in root.walk(DotGeneralOp):
        old, dims = dot.operands, dot.dimension_numbers
        lhs, lhs_batch, lhs_sum = untransposed(dot.lhs, dims.lhs_batching, dims.lhs_contracting)
        rhs, rhs_batch, rhs_sum = untransposed(dot.rhs, dims.rhs_batching, dims.rhs_contracting)
        if (lhs, rhs) != old:
            dims = DotDimensions(
                lhs_batching=lhs_batch, lhs_contracting=lhs_sum,
                rhs_batching=rhs_batch, rhs_contracting=rhs_sum,
            )  # fmt: skip
            dot.update(lhs=lhs, rhs=rhs, dimension_numbers=dims)
            for transpose in {value for value in old if not value.users}:
                transpose.erase()


if __name__ == "__main__":
    import jax
    import numpy as np
    import transformer

    from pyir.interop.jax import from_jax, to_jax

    weights, tokens = transformer.inputs(layers=2)
    module = from_jax(transformer.step, weights, tokens)
    before = len(list(module.walk(TransposeOp)))
    fuse_transpose(module)
    print(f"transposes: {before} before, {len(list(module.walk(TransposeOp)))} after")

    expected = jax.jit(transformer.step)(weights, tokens)
    actual = to_jax(module, like=expected)(weights, tokens)
    jax.tree.map(lambda a, b: np.testing.assert_allclose(a, b, atol=1e-6), actual, expected)
    print(f"loss: {actual[1]:.3f}, and every weight agrees with JAX")

"""Operations on the bits of an integer."""

from pyir import Op, Pure, TypeVar, Value, canonical, folds, require
from pyir.dialects.builtin import IntegerType, Signedness

IntT = TypeVar("IntT", bound=IntegerType, covariant=True, default=IntegerType)


class RotateOp(Op[IntT], Pure, name="bits.rotate"):
    """Moves each bit `amount` places up. Those that leave at the top come in at the bottom."""

    input: Value[IntT]
    amount: int

    assembly_format = "$input `by` $amount attr-dict `:` type($input)"

    def check_types(self) -> None:
        require(self.type.signedness is Signedness.SIGNLESS, "needs a signless integer")
        require(0 <= self.amount < self.type.width, "must rotate by less than the width")


@folds
def fold_no_rotation(op: RotateOp) -> Value | None:
    return op.input if op.amount == 0 else None


@canonical
def merge_rotations(op: RotateOp) -> Value | None:
    match op.input:
        case RotateOp(x, amount):
            return RotateOp(x, (amount + op.amount) % op.type.width)
        case _:
            return None

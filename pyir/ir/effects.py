"""What ops do to memory."""

from enum import Enum, auto
from typing import NamedTuple

from .values import Value


class EffectKind(Enum):
    """As in `Annotated[Value[MemRefType], EffectKind.READ]`, which declares that effect."""

    READ = auto()
    WRITE = auto()
    ALLOCATE = auto()
    FREE = auto()


class Effect(NamedTuple):
    kind: EffectKind
    value: Value | None = None
    """The memory affected; None stands for any."""

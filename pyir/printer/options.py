"""What can be chosen about printed IR."""

from typing import NamedTuple


class PrintOptions(NamedTuple):
    generic: bool = False
    """Print every op in the generic form."""
    debuginfo: bool = False
    """Print locations."""
    local_scope: bool = False
    """Print no aliases and no resources: nothing outside the op itself."""
    keep_names: bool = True
    """Use the `name_hint` of values and blocks, which parsing with `keep_names` sets."""
    skip_regions: bool = False
    """Print each region as `{...}`."""
    elide_elements_above: int | None = None
    """Leave out the data of constants that have more elements than this."""
    hex_elements_above: int | None = 100
    """Print dense constants that have more elements than this as one hex string."""

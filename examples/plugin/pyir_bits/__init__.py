"""An example plug-in for pyir: the `bits` dialect and its lowering to `arith`."""

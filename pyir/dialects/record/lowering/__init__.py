"""Lowers records: a value becomes its scalars, and a memref becomes bytes."""

"""The flags of `pyir-opt`, by topic."""

from __future__ import annotations

from pyir.printer import PrintOptions

from .flags import Flag, Flags, number, switch, text, texts

SPLIT_MARKER = "// -----"


def _strictness(given: str, _: str | None) -> str | None:
    if given not in ("all", "only-expected", "true", "false"):
        raise ValueError(given)
    return None if given == "false" else given


class InputFlags(Flags):
    """Reading and checking."""

    allow_unregistered_dialect = switch("Accept ops, types and attributes of unknown dialects")
    no_implicit_module = switch("Do not wrap the one top-level op in a module")
    split_input_file = text(
        "MARKER", f"Handle each part between '{SPLIT_MARKER}' lines on its own", bare=SPLIT_MARKER
    )
    verify_diagnostics = Flag[str | None](
        "Succeed only if the messages are those that expected-error comments announce",
        None, _strictness, "only-expected", "all",
    )  # fmt: skip
    verify_each = switch("Verify the IR after each pass", default=True)
    verify_roundtrip = switch("Check that the input prints and reads back, in both forms")
    mlir_very_unsafe_disable_verifier_on_parsing = switch("Do not verify the input")


class OutputFlags(Flags):
    """Printing."""

    output = text("FILE", "Write here, and only on success, instead of to stdout", "o")
    keep_names = switch("Keep the names that the input gives to values and blocks")
    mlir_print_op_generic = switch("Print every op in the generic form", "print-op-generic")
    mlir_print_debuginfo = switch("Print locations", "print-debuginfo")
    mlir_print_local_scope = switch("Print attributes and types in place, without aliases")
    mlir_print_skip_regions = switch("Print each region as {...}")
    mlir_elide_elementsattrs_if_larger = number("Omit the data of constants with over N elements")
    mlir_print_elementsattrs_with_hex_if_larger = number(
        "Print constants with over N elements in hex; -1 for never",
        PrintOptions().hex_elements_above,
    )
    output_split_marker = text("MARKER", f"What separates the parts, instead of '{SPLIT_MARKER}'")

    def print_options(self) -> PrintOptions:
        elide = self.mlir_elide_elementsattrs_if_larger
        hexadecimal = self.mlir_print_elementsattrs_with_hex_if_larger
        return PrintOptions(
            generic=self.mlir_print_op_generic,
            debuginfo=self.mlir_print_debuginfo,
            keep_names=self.keep_names,
            local_scope=self.mlir_print_local_scope,
            skip_regions=self.mlir_print_skip_regions,
            elide_elements_above=None if elide == -1 else elide,
            hex_elements_above=None if hexadecimal == -1 else hexadecimal,
        )


class WatchFlags(Flags):
    """Watching passes (on stderr)."""

    mlir_print_ir_before = texts("PASS,...", "Print the IR before these passes", ",")
    mlir_print_ir_after = texts("PASS,...", "Print the IR after these passes", ",")
    mlir_print_ir_before_all = switch("Print the IR before each pass")
    mlir_print_ir_after_all = switch("Print the IR after each pass")
    mlir_print_ir_after_change = switch("Print the IR after a pass only if the pass changed it")
    mlir_print_ir_after_failure = switch("Print the IR after a pass only if the pass failed")
    mlir_print_ir_module_scope = switch("Print the whole module, not just the op a pass ran on")
    mlir_timing = switch("Print the time that each stage took")
    dump_pass_pipeline = switch("Print the pipeline before running it")


IGNORED = frozenset((
    "disable-threading", "mlir-disable-threading", "mlir-print-assume-verified",
    "mlir-print-op-on-diagnostic", "mlir-print-stacktrace-on-diagnostic", "mlir-timing-display",
    "mlir-pass-pipeline-local-reproducer",
))  # fmt: skip
"""Flags of mlir-opt that RUN lines often carry, and that cannot change pyir's output."""

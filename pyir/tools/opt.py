"""`pyir-opt`: reads MLIR, runs passes on it, and prints it."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext

from pyir.ir import Diagnostic, DiagnosticError, Operation, Severity, Source, registry
from pyir.ir.diagnostics import handling_diagnostics
from pyir.parser import parse_source
from pyir.passes import (
    IRPrinter,
    Pass,
    Pipeline,
    Timing,
    all_passes,
    find_pass,
    parse_pass,
    parse_pipeline,
    run_pipeline,
)
from pyir.printer import PrintOptions, print_pieces

from .command import run_command
from .flags import columns, switch, text
from .opt_debugging import Debugging
from .opt_flags import IGNORED, SPLIT_MARKER, InputFlags, OutputFlags, WatchFlags
from .output import Output


class Opt(InputFlags, OutputFlags, WatchFlags, Debugging):
    """Passes."""

    usage = """pyir-opt [FILE] [--PASS[=OPTIONS]]... [-p PIPELINE] [FLAGS]

Reads MLIR from FILE or stdin, runs passes on it in the order given, and prints it.

  pyir-opt in.mlir --canonicalize --cse
  pyir-opt in.mlir -p 'canonicalize{top-down=false},cse' -o out.mlir
  pyir-opt in.mlir --pass-pipeline='builtin.module(func.func(cse))'"""

    pass_pipeline = text("PIPELINE", "Run passes: a,b{option=1},func.func(c)", "p", "passes")
    list_passes = switch("List the passes and their options")
    show_dialects = switch("List the dialects")

    _timing: Timing | None = None

    def __init__(self, arguments: Iterable[str]) -> None:
        self._requests: list[tuple[str | None, str]] = []
        """Passes with their options, and pipelines; scripts must be loaded before they are read."""
        super().__init__(arguments)

    def take(self, name: str, value: str) -> None:
        if name in Opt.pass_pipeline.names:
            self._requests.append((None, value))
        elif name in self.declared:
            super().take(name, value)
        elif name not in IGNORED:
            self._requests.append((name, value))

    def run(self) -> int:
        if self.list_passes or self.show_dialects:
            print(_pass_list() if self.list_passes else _dialect_list())
            return 0
        steps = [self._step(name, value) for name, value in self._requests]
        if self.dump_pass_pipeline:
            print(",".join(map(str, steps)), file=sys.stderr)
        with ExitStack() as stack:
            source = self.read_input()
            self.start_debugging(stack)
            self._watch(stack)
            output = stack.enter_context(Output(self.output))
            failed = False
            for index, part in enumerate(self._parts(source)):
                marker = self.output_split_marker
                if index and marker != "":
                    output.write((marker or SPLIT_MARKER, "\n"))
                problems = self._judge(part, steps, output)
                self.report(*problems)
                failed |= bool(problems)
            if not failed:
                output.keep()
        return int(failed)

    def _step(self, name: str | None, value: str) -> Pass | Pipeline:
        if name is None:
            return parse_pipeline(value)
        if find_pass(name) is None:
            known = (f"--{each}" for each in (*self.declared, *all_passes()))
            suggestion = registry.did_you_mean(f"--{name}", known)
            raise DiagnosticError(f"unknown flag or pass '--{name}'{suggestion}")
        return parse_pass(name, value)

    def _watch(self, stack: ExitStack) -> None:
        """Starts the instruments that the flags ask for."""
        before, after = list(self.mlir_print_ir_before), list(self.mlir_print_ir_after)
        for name in (*before, *after):
            if find_pass(name) is None:
                suggestion = registry.did_you_mean(name, all_passes())
                raise DiagnosticError(f"unknown pass '{name}'{suggestion}")
        if self.mlir_print_ir_before_all:
            before = ["*"]
        if self.mlir_print_ir_after_all or (self.mlir_print_ir_after_change and not after):
            after = ["*"]
        if before or after or self.mlir_print_ir_after_failure:
            printer = IRPrinter(
                self.print_options(),
                before=before,
                after=after,
                only_changes=self.mlir_print_ir_after_change,
                only_failures=self.mlir_print_ir_after_failure,
                whole_module=self.mlir_print_ir_module_scope,
            )
            stack.enter_context(printer)
        if self.mlir_timing:
            timing = self._timing = stack.enter_context(Timing())
            stack.callback(lambda: print(timing.report(), file=sys.stderr))

    def _stage(self, name: str) -> AbstractContextManager[None]:
        return self._timing.stage(name) if self._timing else nullcontext()

    def _parts(self, source: Source) -> Iterator[Source]:
        marker = self.split_input_file
        if not marker:
            yield source
            return
        line = source.first_line
        for piece in source.text.split(marker):
            part = Source(piece, source.name, line)
            line += piece.count("\n")
            if marker == SPLIT_MARKER and (at := piece.find(marker[:-2])) >= 0:
                message = f"near miss with file split marker '{marker}'"
                self.report(Diagnostic(Severity.WARNING, message, part.position(at)))
            yield part

    def _judge(
        self, source: Source, steps: Sequence[Pass | Pipeline], output: Output
    ) -> list[Diagnostic]:
        """Processes one input, and returns the errors that make it a failure."""
        if not self.verify_diagnostics:
            return self._process(source, steps, output)
        from .expectations import Expectations

        expectations = Expectations(source, self.verify_diagnostics == "only-expected")
        with handling_diagnostics(expectations.hear):
            for error in self._process(source, steps, output):
                expectations.hear(error)
        return expectations.failures()

    def _process(
        self, source: Source, steps: Sequence[Pass | Pipeline], output: Output
    ) -> list[Diagnostic]:
        options = self.print_options()
        try:
            with self._stage("Parser"):
                root = self._parse(source)
            if self.verify_roundtrip:
                self._check_round_trip(root)
            self.debug(root)
            run_pipeline(root, steps, verify_each=self.verify_each)
            if self.mlir_very_unsafe_disable_verifier_on_parsing or not self.verify_each:
                options = options._replace(generic=options.generic or not _is_valid(root))
            with self._stage("Output"):
                output.write(print_pieces(root, options))
                output.write(() if options.local_scope else ("\n",))
        except DiagnosticError as error:
            return error.diagnostics
        return []

    def _parse(self, source: Source) -> Operation:
        return parse_source(
            source,
            allow_unregistered=self.allow_unregistered_dialect,
            keep_names=self.keep_names or self.is_debugging,
            implicit_module=not self.no_implicit_module,
            verify=not self.mlir_very_unsafe_disable_verifier_on_parsing,
        )

    def _check_round_trip(self, root: Operation) -> None:
        def spell(op: Operation, generic: bool) -> str:
            return "".join(print_pieces(op, PrintOptions(generic=generic, debuginfo=True)))

        exact = spell(root, generic=True)
        for form, printed in (("generic", exact), ("custom", spell(root, generic=False))):
            if spell(self._parse(Source(printed, f"<{form} form>")), generic=True) != exact:
                raise root.error(f"changes when it is printed in the {form} form and read back")


def _is_valid(op: Operation) -> bool:
    try:
        op.verify()
    except DiagnosticError:
        return False
    return True


def _dialect_list() -> str:
    return f"Available Dialects: {','.join(registry.dialect_names())}"


def _pass_list() -> str:
    rows: list[tuple[str, str]] = []
    for name, cls in all_passes().items():
        rows.append((f"--{name}", cls.summary()))
        rows += [(f"    {each.flag}=<{each.expects}>", each.help) for each in cls.options.values()]
    return f"Passes:\n{columns(rows)}"


def main() -> int:
    return run_command(Opt)


if __name__ == "__main__":
    sys.exit(main())

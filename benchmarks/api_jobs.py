"""The same jobs through the Python APIs of pyir and of xDSL. Each method of a side is one job."""

import io

import pyir
from pyir.conversion import ConversionRewriter, ConversionTarget, TypeConverter, apply_conversion
from pyir.conversion import retype as retype_op
from pyir.dialects import arith, builtin, func


class Pyir:
    def parse(self, text):
        return pyir.parse(text, allow_unregistered=True)

    def round_trip(self, text, generic=False, debuginfo=False):
        options = pyir.PrintOptions(generic=generic, debuginfo=debuginfo)
        return pyir.print_op(self.parse(text), options)

    def run(self, module, pipeline):
        pyir.run_pipeline(module, pipeline)

    def build(self, count):
        function = func.FuncOp("f", builtin.FunctionType([builtin.i32], [builtin.i32]))
        builder = pyir.Builder.at_end(function.add_entry_block())
        [value] = [first] = function.arguments
        for number in range(count // 4):
            constant = builder(arith.ConstantOp(builtin.IntegerAttr(number % 100, builtin.i32)))
            product = builder(arith.MulIOp(value, constant))
            value = builder(arith.AddIOp(builder(arith.SubIOp(product, first)), value))
        builder(func.ReturnOp([value]))
        return pyir.ModuleOp.of([function])

    def clone(self, module):
        return module.clone()

    def walk(self, module):
        return sum(isinstance(op, arith.AddIOp) for op in module.walk())

    def replace_uses(self, module):
        for op in list(module.walk(arith.AddIOp | arith.MulIOp | arith.AddFOp | arith.MulFOp)):
            op.replace_all_uses_with(op.lhs)
            op.erase()

    def verify(self, module):
        module.verify()

    def compare(self, module, copy):
        assert module.is_equivalent(copy)

    def rewrite(self, module):
        pyir.apply_patterns(module, [_subtract_by_adding], fold=False)

    def convert(self, module):
        types = TypeConverter(_widen)
        target = ConversionTarget(legal=[pyir.Operation], types=types)
        apply_conversion(module, target, pyir.Patterns(_retype))


def _subtract_by_adding(op: arith.SubFOp):
    return arith.AddFOp(op.lhs, arith.NegFOp(op.rhs))


def _widen(type: builtin.Float32Type):
    return builtin.f64


def _retype(op: pyir.Operation, rewriter: ConversionRewriter):
    return retype_op(op, rewriter)


class Xdsl:
    """Imports xDSL only as jobs run, since it may be absent."""

    def parse(self, text):
        from xdsl.parser import Parser

        module = Parser(self._context(), text).parse_module()
        module.verify()
        return module

    def _context(self):
        from xdsl.context import Context
        from xdsl.dialects import get_all_dialects

        context = Context(allow_unregistered=True)
        for name, factory in get_all_dialects().items():
            context.register_dialect(name, factory)
        return context

    def round_trip(self, text, generic=False, debuginfo=False):
        from xdsl.printer import Printer

        printer = Printer(io.StringIO(), print_generic_format=generic, print_debuginfo=debuginfo)
        printer.print_op(self.parse(text))
        return printer.stream.getvalue()

    def run(self, module, pipeline):
        from xdsl.transforms import get_all_passes

        get_all_passes()[pipeline]()().apply(self._context(), module)
        module.verify()

    def build(self, count):
        from xdsl.builder import Builder
        from xdsl.dialects import arith, builtin, func
        from xdsl.rewriter import InsertPoint

        function = func.FuncOp("f", ([builtin.i32], [builtin.i32]))
        insert = Builder(InsertPoint.at_end(function.body.block)).insert
        [value] = [first] = function.args
        for number in range(count // 4):
            constant = insert(arith.ConstantOp(builtin.IntegerAttr(number % 100, builtin.i32)))
            product = insert(arith.MuliOp(value, constant))
            value = insert(arith.AddiOp(insert(arith.SubiOp(product, first)), value))
        insert(func.ReturnOp(value))
        return builtin.ModuleOp([function])

    clone, verify = Pyir.clone, Pyir.verify

    def walk(self, module):
        from xdsl.dialects import arith

        return sum(isinstance(op, arith.AddiOp) for op in module.walk())

    def replace_uses(self, module):
        from xdsl.dialects import arith

        kinds = arith.AddiOp | arith.MuliOp | arith.AddfOp | arith.MulfOp
        for op in [op for op in module.walk() if isinstance(op, kinds)]:
            op.result.replace_all_uses_with(op.lhs)
            op.parent.erase_op(op)

    def compare(self, module, copy):
        assert module.is_structurally_equivalent(copy)

    def rewrite(self, module):
        from xdsl import pattern_rewriter as rewriting
        from xdsl.dialects import arith

        class SubtractByAdding(rewriting.RewritePattern):
            @rewriting.op_type_rewrite_pattern
            def match_and_rewrite(self, op: arith.SubfOp, rewriter):
                negated = arith.NegfOp(op.rhs)
                rewriter.replace_op(op, [negated, arith.AddfOp(op.lhs, negated)])

        applier = rewriting.GreedyRewritePatternApplier([SubtractByAdding()])
        rewriting.PatternRewriteWalker(applier).rewrite_module(module)
        module.verify()

    def convert(self, module):
        from xdsl import pattern_rewriter as rewriting
        from xdsl.dialects import builtin

        class Widen(rewriting.TypeConversionPattern):
            @rewriting.attr_type_rewrite_pattern
            def convert_type(self, type: builtin.Float32Type):
                return builtin.f64

        rewriting.PatternRewriteWalker(Widen(recursive=True)).rewrite_module(module)

"""Seeded programs of small functions, each of which leans on one dialect or one pass."""

import random
import re

import programs


def repeated(function):
    """Makes `function(number, rng)` into a generator of about so many lines of them."""

    def generate(count):
        rng, size = random.Random(0), function(0, random.Random(0)).count("\n") - 1
        return "".join(function(number, rng) for number in range(max(count // size, 1)))

    return generate


def _sizes(rng, count):
    return [rng.randrange(2, 33) * 8 for _ in range(count)]


@repeated
def math(n, rng):
    type = rng.choice(["f32", "f64", "vector<4xf32>"])
    lines = "".join(
        f"  %{i + 1} = math.{rng.choice(['exp', 'log', 'sqrt', 'tanh', 'absf', 'sin'])} %{i}"
        f"{rng.choice(['', '', ' fastmath<fast>'])} : {type}\n"
        for i in range(12)
    )
    return f"""func.func @f{n}(%0: {type}) -> {type} {{
{lines}  %p = math.powf %12, %0 : {type}
  %r = math.copysign %p, %3 : {type}
  return %r : {type}
}}
"""


@repeated
def cf(n, rng):
    return f"""func.func @f{n}(%c: i1, %x: i32, %y: f32) -> i32 {{
  cf.assert %c, "check {n}"
  cf.cond_br %c, ^left(%x : i32), ^right(%x, %y : i32, f32)
^left(%a: i32): cf.br ^pick(%a : i32)
^right(%b: i32, %z: f32): cf.cond_br %c, ^pick(%b : i32), ^again
^again: cf.br ^left(%b : i32)
^pick(%k: i32): cf.switch %k : i32, [default: ^end(%k : i32), {rng.randrange(99)}: ^left(%x : i32)]
^end(%r: i32): return %r : i32
}}
"""


@repeated
def scf(n, rng):
    return f"""func.func @f{n}(%n: index, %x: f32, %c: i1) -> f32 {{
  %zero = arith.constant 0 : index
  %step = arith.constant {rng.randrange(1, 9)} : index
  %sum = scf.for %i = %zero to %n step %step iter_args(%acc = %x) -> (f32) {{
    %next = scf.if %c -> (f32) {{
      scf.yield %acc : f32 }} else {{
      scf.yield %x : f32 }}
    scf.yield %next : f32 }}
  %last = scf.while (%a = %sum) : (f32) -> f32 {{
    scf.condition(%c) %a : f32 }} do {{ ^bb0(%b: f32):
    scf.yield %b : f32 }}
  %chosen = scf.index_switch %n -> f32 case {rng.randrange(9)} {{
    scf.yield %last : f32 }} default {{
    scf.yield %x : f32 }}
  return %chosen : f32
}}
"""


@repeated
def affine(n, rng):
    rows, columns = _sizes(rng, 2)
    type, shift = f"memref<{rows}x{columns}xf32>", rng.randrange(1, 8)
    return f"""func.func @f{n}(%a: {type}, %b: {type}) {{
  "affine.for"() <{{lowerBoundMap = affine_map<() -> (0)>, step = 1 : index,
      upperBoundMap = affine_map<() -> ({rows})>, operandSegmentSizes = array<i32: 0, 0, 0>}}> ({{
  ^bb0(%i: index):
    %j = affine.apply affine_map<(d0) -> (d0 floordiv {shift + 1})>(%i)
    %x = affine.load %a[%i, %j + {shift}] : {type}
    %y = affine.load %b[%j * 2, %i] : {type}
    %z = affine.load %a[%i, %j] : {type}
    affine.store %x, %b[%i, %j] : {type}
    affine.store %y, %a[%i + {shift}, 0] : {type}
    "affine.yield"() : () -> () }}) : () -> ()
  return
}}
"""


@repeated
def affine_loops(n, rng):
    rows, columns = _sizes(rng, 2)
    type = f"memref<{rows}x{columns}xf32>"
    return f"""func.func @f{n}(%a: {type}, %n: index) {{
  affine.for %i = 0 to {rows} step {rng.randrange(1, 5)} {{
    affine.for %j = 0 to min affine_map<()[s] -> (s, {columns})>()[%n] {{
      %x = affine.load %a[%i, %j] : {type}
      affine.if affine_set<(d0, d1) : (d0 - d1 >= {rng.randrange(8)})>(%i, %j) {{
        affine.store %x, %a[%j, %i] : {type} }} }} }}
  return
}}
"""


@repeated
def memref(n, rng):
    rows, columns = _sizes(rng, 2)
    type = f"memref<{rows}x{columns}xf32>"
    view = f"memref<4x8xf32, strided<[{columns}, 1], offset: ?>>"
    return f"""func.func @f{n}(%a: {type}, %i: index, %j: index) {{
  %b = memref.alloc() {{alignment = 64 : i64}} : {type}
  %x = memref.load %a[%i, %j] : {type}
  memref.store %x, %b[%j, %i] : {type}
  %v = memref.subview %b[%i, %j] [4, 8] [1, 1] : {type} to {view}
  %y = memref.load %v[%i, %j] : {view}
  %any = "memref.cast"(%b) : ({type}) -> memref<?x?xf32>
  %flat = memref.collapse_shape %b [[0, 1]] : {type} into memref<{rows * columns}xf32>
  memref.store %y, %flat[%i] : memref<{rows * columns}xf32>
  memref.dealloc %b : {type}
  return
}}
"""


@repeated
def tensor(n, rng):
    rows, columns = _sizes(rng, 2)
    type, flat = f"tensor<{rows}x{columns}xf32>", f"tensor<{rows * columns}xf32>"
    return f"""func.func @f{n}(%a: {type}, %i: index, %j: index) -> {flat} {{
  %empty = tensor.empty() : {type}
  %x = tensor.extract %a[%i, %j] : {type}
  %b = tensor.insert %x into %empty[%j, %i] : {type}
  %any = tensor.cast %b : {type} to tensor<?x?xf32>
  %size = tensor.dim %any, %i : tensor<?x?xf32>
  %pair = tensor.from_elements %x, %x : tensor<2xf32>
  %flat = tensor.collapse_shape %b [[0, 1]] : {type} into {flat}
  return %flat : {flat}
}}
"""


def _linalg(number, rng, kind):
    m, n, k = _sizes(rng, 3)
    a, b, c = (f"{kind}<{rows}x{columns}xf32>" for rows, columns in ((m, k), (k, n), (m, n)))
    name, gives = ("%{} = ".format, f" -> {c}") if kind == "tensor" else (lambda _: "", "")
    same = "affine_map<(i, j) -> (i, j)>"
    return f"""func.func @f{number}(%a: {a}, %b: {b}, %c: {c}, %x: f32) {{
  {name(0)}linalg.matmul ins(%a, %b : {a}, {b}) outs(%c : {c}){gives}
  {name(1)}linalg.fill ins(%x : f32) outs(%c : {c}){gives}
  {name(2)}linalg.generic {{indexing_maps = [{same}, {same}],
      iterator_types = ["parallel", "parallel"]}} ins(%c : {c}) outs(%c : {c}) {{
  ^bb0(%in: f32, %out: f32):
    %scaled = arith.mulf %in, %x : f32
    linalg.yield %scaled : f32 }}{gives}
  return
}}
"""


linalg = repeated(lambda number, rng: _linalg(number, rng, "tensor"))
linalg_on_memrefs = repeated(lambda number, rng: _linalg(number, rng, "memref"))


@repeated
def transform(n, rng):
    op = "!transform.any_op"
    return f"""module attributes {{transform.with_named_sequence}} {{
  transform.named_sequence @script{n}(%root: {op} {{transform.readonly}}) {{
    %all = transform.structured.match ops{{["linalg.matmul"]}} in %root : ({op}) -> {op}
    %size = "transform.param.constant"() <{{value = {rng.randrange(999)} : i64}}>
      : () -> !transform.param<i64>
    %parent = "transform.get_parent_op"(%all) <{{nth_parent = 1 : i64}}> : ({op}) -> {op}
    %both = "transform.merge_handles"(%all, %parent) : ({op}, {op}) -> {op}
    "transform.yield"() : () -> () }}
}}
"""


@repeated
def dlti(n, rng):
    return f"""module attributes {{dlti.target_system_spec = #dlti.target_system_spec<
  "CPU" = #dlti.target_device_spec<"cache" = {rng.randrange(10**6)} : i32, "cores" = {n} : i32>>,
  dlti.map = #dlti.map<"name" = "board {n}", "width" = {rng.randrange(512)} : i32>}} {{
}}
"""


@repeated
def calls(n, rng):
    """Every fourth function is public, and calls some of the private ones before it."""
    lines = []
    for number, type in enumerate(rng.choices(["i32", "i64", "f32"], k=3), 4 * n):
        op = rng.choice(programs.FLOAT_OPS if type == "f32" else programs.INTEGER_OPS)
        lines.append((number, type, op))
    helpers = "".join(
        f"""func.func private @f{number}(%a: {type}, %b: {type}) -> {type} {{
  %0 = arith.{op} %a, %b : {type}
  return %0 : {type} }}
"""
        for number, type, op in lines
    )
    (first, one, _), (second, other, _), _ = lines
    return f"""{helpers}func.func @main{n}(%x: {one}, %y: {other}) -> ({one}, {other}) {{
  %0 = call @f{first}(%x, %x) : ({one}, {one}) -> {one}
  %1 = call @f{first}(%0, %x) : ({one}, {one}) -> {one}
  %2 = call @f{second}(%y, %y) : ({other}, {other}) -> {other}
  return %1, %2 : {one}, {other}
}}
"""


@repeated
def unregistered(n, rng):
    return f""""my.kernel"() ({{ ^bb0(%a: i32, %t: !my.token):
  %0:2 = "my.split"(%a) {{axis = {rng.randrange(4)} : i64}} : (i32) -> (i32, f32)
  %1 = "my.map"(%0#0, %t) ({{ ^bb0(%x: i32):
    %y = "my.scale"(%x) {{by = {rng.randrange(64) / 4} : f32, mode = #my.mode<fast>}} : (i32) -> i32
    "my.yield"(%y) : (i32) -> () }}) {{tile = [{rng.randrange(32)}, 8]}} : (i32, !my.token) -> i32
  "my.end"(%1, %0#1) : (i32, f32) -> ()
}}) {{name = "kernel{n}"}} : () -> ()
"""


@repeated
def invariants(n, rng):
    return f"""func.func @f{n}(%n: index, %x: f32, %m: memref<?xf32>) {{
  %zero = arith.constant 0 : index
  %step = arith.constant {rng.randrange(1, 9)} : index
  scf.for %i = %zero to %n step %step {{
    scf.for %j = %zero to %n step %step {{
      %square = arith.mulf %x, %x : f32
      %row = arith.muli %i, %n : index
      %at = arith.addi %row, %j : index
      %more = arith.{rng.choice(programs.FLOAT_OPS[:3])} %square, %x : f32
      memref.store %more, %m[%at] : memref<?xf32> }} }}
  return
}}
"""


@repeated
def casts(n, rng):
    wide = rng.choice(["i64", "index", "f64"])
    return f"""func.func @f{n}(%a: i32) -> i32 {{
  %0 = builtin.unrealized_conversion_cast %a : i32 to {wide}
  %1 = builtin.unrealized_conversion_cast %0 : {wide} to i32
  %2 = arith.addi %1, %a : i32
  %3 = builtin.unrealized_conversion_cast %2 : i32 to {wide}
  %4 = builtin.unrealized_conversion_cast %3 : {wide} to i16
  %5 = builtin.unrealized_conversion_cast %4 : i16 to i32
  return %5 : i32
}}
"""


@repeated
def records(n, rng):
    type = f"!record.struct<id: i8, mass: f64, position: tensor<{rng.randrange(2, 9)}xf32>>"
    return f"""func.func @f{n}(%all: memref<?x{type}>, %i: index, %x: f64) -> f64 {{
  %one = memref.load %all[%i] : memref<?x{type}>
  %new = record.set %x into %one["mass"] : {type}
  memref.store %new, %all[%i] : memref<?x{type}>
  %field = record.field %all[%i]["mass"] : memref<?x{type}> -> memref<f64>
  %mass = memref.load %field[] : memref<f64>
  return %mass : f64
}}
"""


def deep_nest(count):
    """One nest of conditionals, a level for every 80 ops asked for, each with a few ops."""
    depth = max(count // 80, 1)
    work = "".join(f"%v{{0}}_{i} = arith.addi %x, %x : i32\n" for i in range(8))
    opening = "".join(
        f"%r{level} = scf.if %c -> (i32) {{\n{work.format(level)}" for level in range(depth)
    )
    closing = "".join(
        f"scf.yield {f'%r{level + 1}' if level + 1 < depth else '%x'} : i32\n"
        "} else { scf.yield %x : i32 }\n"
        for level in reversed(range(depth))
    )
    return "".join(
        f"func.func @f{n}(%c: i1, %x: i32) -> i32 {{\n{opening}{closing}return %r0 : i32\n}}\n"
        for n in range(7)
    )


def located(count):
    """Arithmetic with a location of its own after each op."""
    rng = random.Random(0)

    def place(line):
        position = f'"model.py":{rng.randrange(1, 5000)}:{rng.randrange(80)}'
        named = f'"layer{rng.randrange(50)}"({position})'
        return f"{line[0]} loc({rng.choice([position, position, named])})"

    return re.sub(r"(?m)^  %v.*", place, programs.arithmetic(count))


def _constants(value):
    """A generator of constants, each of which `value(rng)` spells."""

    def generate(count):
        rng = random.Random(0)
        return "".join(f"%{n} = arith.constant {value(rng)}\n" for n in range(count))

    return generate


def _attributes(value):
    def generate(count):
        rng = random.Random(0)
        return "".join(f'"my.op"() {{key = {value(rng)}}} : () -> ()\n' for _ in range(count))

    return generate


def _small_list(rng):
    size, type = rng.randrange(2, 9), rng.choice(["i32", "f32"])
    return f"dense<[{', '.join(programs.elements(size, type, rng))}]> : tensor<{size}x{type}>"


def _affine_map(rng):
    a, b, c = (rng.randrange(2, 99) for _ in range(3))
    return f"affine_map<(d0, d1)[s0] -> (d0 * {a} + d1, d1 floordiv {b} + s0 - {c})>"


integers = _constants(lambda rng: f"{rng.randrange(10**9)} : {rng.choice(['i32', 'index'])}")
floats = _constants(lambda rng: f"{rng.gauss(0, 9):.6e} : {rng.choice(['f32', 'f64'])}")
splats = _constants(lambda rng: f"dense<{rng.gauss(0, 9):.3f}> : tensor<{rng.randrange(9)}x8xf32>")
small_lists = _constants(_small_list)
strings = _attributes(lambda rng: f'"layer {rng.randrange(10**9)}/weights"')
affine_maps = _attributes(_affine_map)
arrays = _attributes(
    lambda rng: f"[{rng.randrange(999)}, array<i64: {rng.randrange(999)}, 1>, {{on = true}}]"
)


def distinct_types(count):
    rng = random.Random(0)

    def type():
        sizes = "".join(f"{rng.randrange(1, 999)}x" for _ in range(rng.randrange(2, 5)))
        return f"{rng.choice(['tensor', 'memref', 'vector'])}<{sizes}{rng.choice(['f32', 'i8'])}>"

    return "".join(f'%{n} = "my.source"() : () -> {type()}\n' for n in range(count))

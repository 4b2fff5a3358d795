"""Seeded generators of MLIR text that pyir, xDSL and mlir-opt all read."""

import random

INTEGER_OPS = ["addi", "subi", "muli", "andi", "ori", "xori", "maxsi", "minui"]
FLOAT_OPS = ["addf", "subf", "mulf", "divf", "maximumf"]


def arithmetic(count, seed=0, per_function=2000):
    """Straight-line arith on three types, with constants, compares, selects and casts."""
    rng = random.Random(seed)
    sizes = [min(per_function, count - done) for done in range(0, count, per_function)]
    return "".join(_arithmetic_function(f"f{n}", size, rng) for n, size in enumerate(sizes))


def _arithmetic_function(name, size, rng):
    pools = {"i32": ["%a"], "i64": ["%b"], "f32": ["%c"], "i1": ["%d"]}
    lines = []
    for number in range(size - 2):
        type = rng.choice(["i32", "i32", "i64", "f32"])
        # Each op uses the latest value, so that little of the program is dead.
        x, y = pools[type][-1], rng.choice(pools[type][-8:])
        roll, is_constant = rng.random(), False
        if roll < 0.15:
            is_constant = True
            whole = rng.choice([0, 1, rng.randrange(2, 1000)])
            text = f"constant {whole / 4 if type == 'f32' else whole} : {type}"
        elif roll < 0.19 and type != "f32":
            text, type = f"cmpi {rng.choice(['slt', 'eq', 'uge'])}, {x}, {y} : {type}", "i1"
        elif roll < 0.23:
            text = f"select {pools['i1'][-1]}, {x}, {y} : {type}"
        elif roll < 0.26 and type == "i32":
            text, type = f"extsi {x} : i32 to i64", "i64"
        else:
            y = rng.choice([y, y, pools[type][0]]) if y != x else pools[type][0]
            text = f"{rng.choice(FLOAT_OPS if type == 'f32' else INTEGER_OPS)} {x}, {y} : {type}"
        lines.append(f"  %v{number} = arith.{text}\n")
        pool = pools[type]
        pool.insert(max(1, len(pool) - 1) if is_constant else len(pool), f"%v{number}")
    results = ", ".join(pools[type][-1] for type in ("i32", "i64", "f32"))
    return (
        f"func.func @{name}(%a: i32, %b: i64, %c: f32, %d: i1) -> (i32, i64, f32) {{\n"
        f"{''.join(lines)}  func.return {results} : i32, i64, f32\n}}\n"
    )


def loops(count, seed=0):
    """Functions of 16 ops, each with a loop, a conditional and a call."""
    rng = random.Random(seed)
    return "".join(
        f"""func.func @f{n}(%n: index, %x: f32, %limit: f32) -> f32 {{
  %zero = arith.constant 0 : index
  %step = arith.constant {rng.randrange(1, 9)} : index
  %scale = arith.constant {rng.randrange(1, 400) / 8} : f32
  %sum = scf.for %i = %zero to %n step %step iter_args(%acc = %x) -> (f32) {{
    %scaled = arith.mulf %acc, %scale : f32
    %big = arith.cmpf ogt, %scaled, %limit : f32
    %next = scf.if %big -> (f32) {{
      %less = arith.subf %scaled, %limit : f32
      scf.yield %less : f32
    }} else {{
      %more = arith.{rng.choice(FLOAT_OPS)} %scaled, %x : f32
      scf.yield %more : f32
    }}
    scf.yield %next : f32
  }}
  %called = func.call @f{rng.randrange(n + 1)}(%n, %sum, %limit) : (index, f32, f32) -> f32
  %result = arith.addf %called, %sum : f32
  func.return %result : f32
}}
"""
        for n in range(count // 16)
    )


def elements(count, type, rng):
    if type == "i1":
        return rng.choices(["true", "false"], k=count)
    if "f" in type:
        return [f"{rng.gauss(0, 1):.6e}" for _ in range(count)]
    return [str(rng.randrange(-(10**6), 10**6)) for _ in range(count)]


def constant(count, type="f32", seed=0):
    """One dense constant, written in decimal."""
    items = ", ".join(elements(count, type, random.Random(seed)))
    return f"%0 = arith.constant dense<[{items}]> : tensor<{count}x{type}>\n"


def nested_constant(count, seed=0):
    rng, rows = random.Random(seed), max(count // 50, 1)
    items = ", ".join(f"[{', '.join(elements(50, 'f32', rng))}]" for _ in range(rows))
    return f"%0 = arith.constant dense<[{items}]> : tensor<{rows}x50xf32>\n"


def hex_constant(count, seed=0):
    digits = random.Random(seed).randbytes(4 * count).hex().upper()
    return f'%0 = arith.constant dense<"0x{digits}"> : tensor<{count}xi32>\n'

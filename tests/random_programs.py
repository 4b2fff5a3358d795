"""Seeded random functions, for tests that compare two ways of running them."""

import random
from collections import defaultdict

INTEGERS = ["i1", "i7", "i8", "i32", "i64"]
FLOATS = ["f32", "f64"]
PARAMETERS = ["i8", "i8", "i32", "i32", "i64", "f32", "f32", "f64"]
SIZE = 4
PLAIN = ["andi", "ori", "xori", "maxsi", "maxui", "minsi", "minui"]
DIVISIONS = ["divsi", "divui", "ceildivsi", "ceildivui", "floordivsi", "remsi", "remui"]
INTEGER_PREDICATES = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]
FLOAT_PREDICATES = ["oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ult", "une", "uno"]


def width(type):
    return int(type[1:])


def number(rng, type):
    if type in FLOATS:
        return rng.choice([0.0, -0.0, 1.0, -1.0, 0.5, 2.0, 2.5**90, rng.randrange(-800, 800) / 7])
    half = 2 ** (width(type) - 1)
    edge = rng.choice([0, 1, -1, 2, 3, 5, half - 1, -half, rng.randrange(-half, half)])
    return (edge + half) % (2 * half) - half


def literal(value, type):
    if type == "i1":
        return "true" if value else "false"
    return f"{value:.17e} : {type}" if type in FLOATS else f"{value} : {type}"


class Program:
    """A function of `PARAMETERS` that returns `result_types`."""

    def __init__(self, seed, length=14):
        self.rng, self.lines, self.count = random.Random(seed), [], 0
        self.scope = defaultdict(list)
        parameters = [f"{self.define(type)}: {type}" for type in PARAMETERS]
        self.memory = self.emit("memref", f"memref.alloca() : memref<{SIZE}xi32>")
        self.emit(None, f"linalg.fill ins(%v2 : i32) outs({self.memory} : memref<{SIZE}xi32>)")
        self.statements(length, 2)
        self.load(0)
        results = [(v, type) for type in [*INTEGERS, *FLOATS] for v in self.scope[type][-2:]]
        self.result_types = [type for _, type in results]
        types = ", ".join(self.result_types)
        self.emit(None, f"return {', '.join(value for value, _ in results)} : {types}")
        self.name = f"f{seed}"
        head = f"func.func @{self.name}({', '.join(parameters)}) -> ({types}) {{"
        self.text = "\n".join([head, *self.lines, "}"])

    def arguments(self):
        return [number(self.rng, type) for type in PARAMETERS]

    def define(self, type):
        self.count += 1
        self.scope[type] = [*self.scope[type], f"%v{self.count - 1}"]
        return self.scope[type][-1]

    def emit(self, type, text):
        name = type and self.define(type)
        self.lines.append(f"{name} = {text}" if type else text)
        return name

    def constant(self, value, type):
        return self.emit(type, f"arith.constant {literal(value, type)}")

    def pick(self, type):
        if self.scope[type] and self.rng.random() < 0.7:
            return self.rng.choice(self.scope[type][-3:])
        return self.constant(number(self.rng, type), type)

    def statements(self, count, depth):
        kinds = (
            [self.integer] * 5 + [self.real, self.cast] * 2 + [self.select, self.load, self.store]
        )
        kinds += [self.loop, self.branch, self.affine_loop] * bool(depth)
        for _ in range(count):
            self.rng.choice(kinds)(depth)

    def integer(self, depth):
        rng, type = self.rng, self.rng.choice(INTEGERS)
        a, b = self.pick(type), self.pick(type)
        overflow = rng.choice(["", "", "", " overflow<nsw>", " overflow<nuw>"])
        name, flags = rng.choice(
            [(rng.choice(["addi", "subi", "muli"]), overflow)] * 4
            + [(rng.choice(PLAIN), "")] * 2
            + [("shli", overflow), (rng.choice(["shrsi", "shrui"]), rng.choice(["", " exact"]))]
            + [(rng.choice(DIVISIONS), "")] * (type != "i1")
        )
        if name.startswith("sh"):
            b = self.constant(rng.randrange(width(type)), type)
        elif name in DIVISIONS:
            b = self.constant(rng.choice([1, 2, 3, -2, -5]), type)
        self.emit(type, f"arith.{name} {a}, {b}{flags} : {type}")

    def real(self, depth):
        type = self.rng.choice(FLOATS)
        a, b = self.pick(type), self.pick(type)
        binary = self.rng.choice(["addf", "subf", "mulf", "divf", "remf", "maximumf", "minimumf"])
        unary = self.rng.choice(
            ["arith.negf", "math.absf", "math.sqrt", "math.floor", "math.round"]
        )
        text = self.rng.choice([f"arith.{binary} {a}, {b}"] * 2 + [f"{unary} {a}"])
        self.emit(type, f"{text} : {type}")

    def cast(self, depth):
        source, target = self.rng.sample([*INTEGERS, *FLOATS], 2)
        is_wider = width(target) > width(source)
        names = {
            "ii": ["extsi", "extui"] if is_wider else ["trunci"],
            "ff": ["extf" if is_wider else "truncf"],
            "if": ["sitofp", "uitofp"],
            "fi": ["fptosi", "fptoui"],
        }[source[0] + target[0]]
        operand = self.pick(source)
        self.emit(target, f"arith.{self.rng.choice(names)} {operand} : {source} to {target}")

    def condition(self):
        type = self.rng.choice([*INTEGERS, *FLOATS])
        predicate = self.rng.choice(FLOAT_PREDICATES if type in FLOATS else INTEGER_PREDICATES)
        operands = f"{self.pick(type)}, {self.pick(type)}"
        return self.emit("i1", f"arith.cmp{type[0]} {predicate}, {operands} : {type}")

    def select(self, depth):
        type = self.rng.choice([*INTEGERS, *FLOATS])
        operands = f"{self.condition()}, {self.pick(type)}, {self.pick(type)}"
        self.emit(type, f"arith.select {operands} : {type}")

    def place(self):
        wide = self.emit("index", f"arith.index_cast {self.pick('i8')} : i8 to index")
        formula = f"(i floordiv {self.rng.randrange(1, 4)} + {self.rng.randrange(3)}) mod {SIZE}"
        index = self.emit("index", f"affine.apply affine_map<(i) -> ({formula})>({wide})")
        return f"{self.memory}[{index}] : memref<{SIZE}xi32>"

    def load(self, depth):
        self.emit("i32", f"memref.load {self.place()}")

    def store(self, depth):
        self.emit(None, f"memref.store {self.pick('i32')}, {self.place()}")

    def region(self, type, depth, terminator, **arguments):
        """The text of a region's body; `arguments` gives each name's type."""
        outer = self.lines, self.scope
        self.lines, self.scope = [], self.scope.copy()
        for name, argument_type in arguments.items():
            self.scope[argument_type] = [*self.scope[argument_type], f"%{name}{depth}"]
        if arguments.get("i") == "index":
            self.emit("i32", f"arith.index_cast %i{depth} : index to i32")
        self.statements(self.rng.randrange(4), depth - 1)
        self.emit(None, f"{terminator} {self.pick(type)} : {type}")
        body = "\n".join(self.lines)
        self.lines, self.scope = outer
        return f"{{\n{body}\n}}"

    def loop(self, depth):
        type, ranges = self.rng.choice(["i8", "i32", "f32"]), ((-2, 3), (-1, 6), (1, 4))
        low, high, step = (self.constant(self.rng.randrange(*each), "i32") for each in ranges)
        carried = f"iter_args(%x{depth} = {self.pick(type)}) -> {type}"
        body = self.region(type, depth, "scf.yield", i="i32", x=type)
        self.emit(type, f"scf.for %i{depth} = {low} to {high} step {step} {carried} : i32 {body}")

    def affine_loop(self, depth):
        bounds = f"0 to {self.rng.randrange(5)} step {self.rng.randrange(1, 3)}"
        carried = f"iter_args(%x{depth} = {self.pick('i32')}) -> i32"
        body = self.region("i32", depth, "affine.yield", i="index", x="i32")
        self.emit("i32", f"affine.for %i{depth} = {bounds} {carried} {body}")

    def branch(self, depth):
        type, condition = self.rng.choice(["i1", "i32", "f64"]), self.condition()
        first, second = (self.region(type, depth, "scf.yield") for _ in range(2))
        self.emit(type, f"scf.if {condition} -> {type} {first} else {second}")

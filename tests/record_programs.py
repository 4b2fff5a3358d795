"""Seeded random records, as ctypes classes and as programs that print what they compute."""

import ctypes
from itertools import count

from pyir.dialects.builtin import TensorType, f32, f64, i8, i16, i32, i64, index
from pyir.dialects.record import RecordType, StructType, UnionType

X86_64 = """#dlti.dl_spec<i64 = dense<64> : vector<2xi64>, i128 = dense<128> : vector<2xi64>,
  i32 = dense<32> : vector<2xi64>, i16 = dense<16> : vector<2xi64>, i8 = dense<8> : vector<2xi64>,
  i1 = dense<8> : vector<2xi64>, f80 = dense<128> : vector<2xi64>, "dlti.endianness" = "little">"""
I386 = """#dlti.dl_spec<index = 32, i64 = dense<[32, 64]> : vector<2xi64>,
  i32 = dense<32> : vector<2xi64>, i16 = dense<16> : vector<2xi64>, i8 = dense<8> : vector<2xi64>,
  i1 = dense<8> : vector<2xi64>, f64 = dense<[32, 64]> : vector<2xi64>,
  f80 = dense<32> : vector<2xi64>>"""


def random_record(random, scalars, depth=2):
    def field():
        nested = depth and random.random() < 0.3
        type = random_record(random, scalars, depth - 1) if nested else random.choice(scalars)
        if random.random() < 0.25:
            return TensorType(type, [random.randint(1, 3) for _ in range(random.randint(1, 2))])
        return type

    types = [field() for _ in range(random.randint(1, 4))]
    kind = UnionType if random.random() < 0.3 else StructType
    return kind([f"f{i}" for i in range(len(types))], types, packed=random.random() < 0.25)


def as_ctype(type, scalars, max_alignment=0):
    """A limit of 4 on alignment is the rule of the i386 ABI."""
    if isinstance(type, TensorType):
        return as_ctype(type.element_type, scalars, max_alignment) * type.element_count
    if not isinstance(type, RecordType):
        return scalars[type]
    fields = [(n, as_ctype(t, scalars, max_alignment)) for n, t in zip(type.names, type.types)]
    base = ctypes.Union if isinstance(type, UnionType) else ctypes.Structure
    pack = 1 if type.packed else max_alignment
    body = {"_pack_": pack, "_layout_": "ms"} if pack else {}
    return base.__class__("Record", (base,), {**body, "_fields_": fields})


class Program:
    """Moves records through memory, calls, loops and branches, and prints their scalars' bits.

    All memory starts as known bytes, so that any field of a union may be read until a whole struct
    is stored, which leaves its padding undefined. Those stores go to a second memref.
    """

    def __init__(self, random, size_of):
        self.random, self.lines, self.numbers = random, [], count()
        self.record = record = random_record(random, [i8, i16, i32, i64, f32, f64, index])
        memory = self.filled(6 * size_of(record))
        rows = self.index(2)
        grid = f"memref<?x3x{record}>"
        whole = self.op(
            f"memref.view {memory}[{self.index(0)}][{rows}] : memref<?xi8> to {grid}",
        )
        column = f"memref<2x{record}, strided<[3], offset: ?>>"
        part = self.op(
            f"memref.subview {whole}[0, {self.index(random.randrange(3))}] [2, 1] [1, 1]"
            f" : {grid} to {column}"
        )
        for _ in range(4):
            view, type = self.scalar_view(part, column, [random.randrange(2)], record)
            self.lines.append(f"memref.store {self.constant(type)}, {view}")
        for _ in range(6):
            at = [random.randrange(2), random.randrange(3)]
            view, type = self.scalar_view(whole, grid, at, record)
            self.show(self.op(f"memref.load {view}"), type)

        a, b = (self.op(f"memref.load {part}[{self.index(i)}] : {column}") for i in range(2))
        for _ in range(3):
            a, b = self.shuffled(self.changed(a, record), b), a
            self.show_some(a, record)

        pair = f"memref<2x{record}>"
        copy = self.op(f"memref.{random.choice(['alloc', 'alloca'])}() : {pair}")
        self.lines.append(f"memref.copy {part}, {copy} : {column} to {pair}")
        self.lines.append(f"memref.store {a}, {copy}[{self.index(1)}] : {pair}")
        for i in (0, 1, 1):
            view, type = self.scalar_view(copy, pair, [i], record)
            self.show(self.op(f"memref.load {view}"), type)

    def __str__(self):
        record, body = self.record, "\n".join(self.lines)
        return f"""
        func.func private @printI64(i64)
        func.func private @printNewline()
        func.func private @pick(%c: i1, %a: {record}, %b: {record}) -> {record} {{
          cf.cond_br %c, ^end(%a : {record}), ^end(%b : {record})
        ^end(%r: {record}):
          return %r : {record}
        }}
        func.func @main() {{\n{body}\nreturn\n}}"""

    def op(self, text, results=""):
        name = f"%v{next(self.numbers)}"
        self.lines.append(f"{name}{results} = {text}")
        return name

    def index(self, number):
        return self.op(f"arith.constant {number} : index")

    def constant(self, type):
        suffix = ".5" if type in (f32, f64) else ""
        return self.op(f"arith.constant {self.random.randint(-100, 100)}{suffix} : {type}")

    def filled(self, size):
        memory = self.op(f"memref.alloc({self.index(size)}) {{alignment = 16}} : memref<?xi8>")
        self.lines.append(f"""
        scf.for %i = {self.index(0)} to {self.index(size)} step {self.index(1)} {{
          %low = arith.remui %i, {self.index(61)} : index
          %byte = arith.index_cast %low : index to i8
          memref.store %byte, {memory}[%i] : memref<?xi8>
        }}""")
        return memory

    def subscript(self, at):
        return f"[{', '.join(map(self.index, at))}]"

    def some_field(self, record):
        name, field = self.random.choice([*zip(record.names, record.types)])
        if not isinstance(field, TensorType):
            return name, field, field, []
        return name, field, field.element_type, [*map(self.random.randrange, field.shape)]

    def scalar_view(self, memory, type, at, element):
        while isinstance(element, RecordType):
            name, field, element, inner_at = self.some_field(element)
            inner = (
                f"mem{str(field).replace('tensor', 'ref', 1)}" if inner_at else f"memref<{field}>"
            )
            subscript = self.subscript(at)
            memory = self.op(f'record.field {memory}{subscript}["{name}"] : {type} -> {inner}')
            type, at = inner, inner_at
        return f"{memory}{self.subscript(at)} : {type}", element

    def show(self, value, type):
        if type in (f32, f64):
            bits = i32 if type is f32 else i64
            value, type = self.op(f"arith.bitcast {value} : {type} to {bits}"), bits
        if type is not i64:
            cast = "index_cast" if type is index else "extsi"
            value = self.op(f"arith.{cast} {value} : {type} to i64")
        self.lines.append(f"func.call @printI64({value}) : (i64) -> ()")
        self.lines.append("func.call @printNewline() : () -> ()")

    def element(self, value, record):
        name, field, element, at = self.some_field(record)
        whole = self.op(f'record.get {value}["{name}"] : {record}')
        subscript = self.subscript(at)
        one = self.op(f"tensor.extract {whole}{subscript} : {field}") if at else whole
        return name, field, whole, subscript, one, element

    def show_some(self, value, type):
        while isinstance(type, RecordType):
            *_, value, type = self.element(value, type)
        self.show(value, type)

    def changed(self, value, record):
        if not isinstance(record, RecordType):
            return self.constant(record)
        name, field, whole, subscript, one, element = self.element(value, record)
        new = self.changed(one, element)
        if field is not element:
            new = self.op(f"tensor.insert {new} into {whole}{subscript} : {field}")
        if isinstance(record, UnionType) and self.random.random() < 0.3:
            return self.op(f'record.build {new} as "{name}" : {record}')
        return self.op(f'record.set {new} into {value}["{name}"] : {record}')

    def shuffled(self, a, b):
        random, record = self.random, self.record
        flag = self.op(f"arith.constant {random.choice(['true', 'true', 'false'])}")
        match random.randrange(5):
            case 0:
                return self.op(f"arith.select {flag}, {a}, {b} : {record}")
            case 1:
                signature = f"(i1, {record}, {record}) -> {record}"
                return self.op(f"func.call @pick({flag}, {a}, {b}) : {signature}")
            case 2:
                then, otherwise = (f"{{ scf.yield {each} : {record} }}" for each in (a, b))
                return self.op(f"scf.if {flag} -> {record} {then} else {otherwise}")
            case 3:
                both = self.op(f"tensor.from_elements {a}, {b} : tensor<2x{record}>")
                at = self.subscript([random.randrange(2)])
                return self.op(f"tensor.extract {both}{at} : tensor<2x{record}>")
        bounds = f"{self.index(0)} to {self.index(random.randrange(4))} step {self.index(1)}"
        swaps = f"""scf.for %i = {bounds} iter_args(%x = {a}, %y = {b}) -> ({record}, {record}) {{
          scf.yield %y, %x : {record}, {record}
        }}"""
        return self.op(swaps, ":2") + "#0"

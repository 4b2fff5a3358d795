"""Slightly changed copies of valid ops: other types, attributes, operands and regions."""

import re

import pyir
from pyir.dialects import func, stablehlo
from pyir.dialects.builtin import DYNAMIC, Const, FunctionType, TensorType
from pyir.ir import isa, types_of

GENERIC = pyir.PrintOptions(generic=True)
ELEMENTS = [
    *("i1", "i2", "i8", "ui8", "si32", "i32", "ui32", "i64", "i7", "index", "f8E5M2", "bf16"),
    *("f16", "tf32", "f32", "f64", "complex<f32>", "complex<f64>", "complex<f16>"),
    *(
        "!quant.uniform<i8:f32, 0.5:3>",
        "!quant.uniform<i8:f32, 0.25>",
        "!quant.uniform<u8:f32, 2.0>",
    ),
    *("!quant.uniform<i8:f16, 0.5>", "!quant.uniform<i8:f32:0, {0.5,2.0,1.5}>"),
]
OTHER_TYPES = [
    *("f32", "index", "!stablehlo.token", "tensor<*xf32>", "memref<3x5xf32>", "tuple<>"),
    *("tuple<tensor<f32>>", "tensor<f32>", "tensor<i1>", "!stablehlo.future<tensor<f32>>"),
]
WORDS = [
    ["true", "false"],
    *([member.name for member in enum] for enum in (stablehlo.FftType, stablehlo.Transpose)),
    *(
        [member.name for member in enum]
        for enum in (stablehlo.RngDistribution, stablehlo.Precision)
    ),
]


def other_type(type, random):
    if not isa(type, TensorType) or random.random() < 0.12:
        return pyir.parse_type(random.choice(OTHER_TYPES))
    if random.random() < 0.35:
        return type.with_element_type(pyir.parse_type(random.choice(ELEMENTS)))
    dims, choice = stablehlo.dims_of(type), random.randrange(7)
    if choice == 0 or not dims:
        dims.insert(random.randint(0, len(dims)), stablehlo.Dim(random.choice([1, 2, DYNAMIC])))
    elif choice == 1:
        del dims[random.randrange(len(dims))]
    elif choice == 2:
        random.shuffle(dims)
    else:
        axis = random.randrange(len(dims))
        size = max(dims[axis].limit, 1)
        sizes = [(DYNAMIC,), (DYNAMIC, size + 2), (size + 1,), (size * 2,), (1,), (0,)]
        dims[axis] = stablehlo.Dim(*random.choice(sizes))
    return stablehlo.tensor_of(type.element_type, dims)


def isolated(op):
    """A module whose one function holds a copy of `op` and of the constants that it uses."""
    module = pyir.parse("func.func @f() { return }")
    function = next(module.walk(func.FuncOp))
    entry, mapping = function.body.entry, {}
    captured = [value for region in op.regions for value in region.captured_values()]
    for value in op.operands:
        if isa(value, Const) and len(str(value)) < 300:
            mapping[value] = entry.insert(value.clone(), before=entry.terminator)
    for value in (*op.operands, *captured):
        mapping[value] = mapping.get(value) or entry.add_argument(value.type)
    copy = entry.insert(op.clone(mapping), before=entry.terminator)
    if callee := getattr(op, "decomposition", None):
        signature = FunctionType(types_of(op.operands), op.result_types)
        function.block.append(func.FuncOp(callee, signature, sym_visibility="private"))
    return module, function, copy


def retype(op, random):
    """Changes the type of one value, or of all that share a type or an element type."""
    values = [*op.operands, *op.results]
    for region in op.regions:
        values += [*region.arguments, *(value for inner in region.ops for value in inner.results)]
    values = [value for value in values if value is op or not isa(value, Const)]
    if not values:
        return
    chosen, scope = random.choice(values), random.random()
    old, new = chosen.type, other_type(chosen.type, random)
    both_tensors = isa(old, TensorType) and isa(new, TensorType)
    for value in set(values):
        if value is chosen or (scope < 0.4 and value.type is old):
            value.set_type(new)
        elif scope < 0.25 and both_tensors and isa(value.type, TensorType[type(old.element_type)]):
            value.set_type(value.type.with_element_type(new.element_type))


def change_region(op, random):
    block = random.choice(op.regions).entry
    returned = list(block.terminator.operands)
    unused = [argument for argument in block.arguments if not argument.users]
    if random.random() < 0.3:
        block.erase_arguments(unused[:1]) if unused else block.add_argument(
            pyir.parse_type("tensor<f32>")
        )
    else:
        extra = random.choices([*returned, *block.arguments] or [None], k=random.randrange(2))
        returned[random.randint(0, len(returned)) :] = filter(None, extra)
        block.terminator.update(values=returned)


def replace_one(pattern, choices, text, random, start=0, end=None):
    """`text` with one match of `pattern` replaced by one of `choices(match)`."""
    matches = list(re.compile(pattern).finditer(text, start, end or len(text)))
    if not matches:
        return text
    match = random.choice(matches)
    return text[: match.start()] + str(random.choice(choices(match))) + text[match.end() :]


def change_properties(text, name, random):
    head = re.search(rf'"{name}"\(.*?\) <\{{(.*?)\}}> [:({{]', text)
    if not head:
        return text
    words = {word: group for group in WORDS for word in group}
    edits = [
        (r"(?<![\w.<x])-?\d+(?![\w.])", lambda m: [int(m[0]) + 1, int(m[0]) - 1, 0, -1, 1, 2, 9]),
        (r"(?<![\w.<x])-?\d+(?![\w.])", lambda m: [int(m[0]) + 1, int(m[0]) * 2, 0]),
        (r", -?\d+(?![\w.])", lambda m: ["", m[0] * 2, m[0] + ", 1"]),
        (r"\w+ = (array<.*?>|\[[^\[\]]*\]|[\w :\"]+), ", lambda m: [""]),
        (r"= (array<.*?>|\[[^\[\]]*\]|[\w :\"]+)", lambda m: ["= []", "= array<i64>", "= 1"]),
        (rf"\b({'|'.join(words)})\b", lambda m: words[m[0]]),
    ]
    return replace_one(*random.choice(edits), text, random, *head.span(1))


def change_arity(text, name, random):
    """Drops or repeats the last operand or result, if the op is written on one line."""
    found = re.search(rf'(?m)^.*"{name}"\((.*?)\)(.*) : \((.*)\) -> (.*)$', text)
    if not found:
        return text
    signature = pyir.parse_type(f"({found[3]}) -> {found[4]}")
    names, inputs, outputs = re.findall(r"%\w+", found[1]), signature.inputs, signature.results
    change = random.choice([lambda items: items[:-1], lambda items: [*items, *items[-1:]]])
    if random.random() < 0.7:
        names, inputs = change(names), change(inputs)
    else:
        outputs = change(outputs)
    line = f'"{name}"({", ".join(names)}){found[2]} : {FunctionType(inputs, outputs)}'
    return text[: found.start()] + line + text[found.end() :]


def mutant(op, random):
    """The text of a program with one changed copy of `op`."""
    module, function, copy = isolated(op)
    kind = random.choices(
        ["types", "properties", "arity", "region", "syntax"],
        [6, 4 * bool(op.properties), 1, 2 * bool(op.regions), 1],
    )[0]
    if kind == "types":
        retype(copy, random)
    elif kind == "region":
        change_region(copy, random)
    function.update(function_type=FunctionType(types_of(function.arguments)))
    if kind == "syntax":
        text = str(module)
        start = text.index(op.name)
        tokens = r"%\w+|\w+<[^<>]*>|[\w.]+|->|\S"
        return replace_one(
            tokens, lambda m: ["", m[0] + m[0], ","], text, random, start, len(text) - 16
        )
    text = pyir.print_op(module, GENERIC)
    if kind == "properties":
        return change_properties(text, op.name, random)
    return change_arity(text, op.name, random) if kind == "arity" else text


def answer(text):
    """What pyir makes of a program, in the form that `Reference` gives."""
    try:
        module = pyir.parse(text)
    except pyir.DiagnosticError as error:
        return {"error": error.message, "line": error.diagnostics[0].position.line}
    return {"custom": str(module), "generic": pyir.print_op(module, GENERIC)}

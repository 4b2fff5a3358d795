"""The arguments that `pyir-run` reads, and the results that it prints or saves."""

from __future__ import annotations

import io
import re
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any

import numpy as np

from pyir.dialects.builtin import BaseMemRefType, FunctionLike, ShapedType, element_type_of
from pyir.dialects.record import Aggregate, position_of
from pyir.interpreter import (
    POISON,
    Datum,
    ExecutionError,
    MemRef,
    data_of,
    element_for,
    from_python,
    has_poison,
    spell,
)
from pyir.interpreter.calling import check_argument_count, convert_argument
from pyir.interpreter.elements import Real
from pyir.interpreter.memory import MAX_BYTES, check_size
from pyir.ir import DiagnosticError, Severity, Type, isa

from .output import Output

_WORDS = {"true": True, "false": False, "poison": POISON}
_CLOSERS = {"[": "]", "(": ")", "{": "}"}
_GROUPS: dict[str, Callable[[list[Any]], object]] = {
    "]": list,
    ")": tuple,
    "}": lambda items: dict(zip(items[::2], items[1::2], strict=True)),
}
_ELEMENTS_PRINTED = 10_000


def _scalar(word: str, type: Type) -> Any:
    element = element_for(type)
    if word in _WORDS:
        return _WORDS[word]
    try:
        if word.lstrip("+-").lower().startswith("0x"):
            bits = int(word, 16)
            return element.from_bits(bits) if isinstance(element, Real) else bits
        is_whole = word.lstrip("+-").isdigit() and not isinstance(element, Real)
        return int(word) if is_whole else float(word)
    except ValueError:
        raise ValueError(f"'{word}' is not a number") from None


def _nested_words(text: str) -> Any:
    """Brackets give a list, parentheses a tuple, and braces a dict."""
    stack: list[tuple[str, list[Any]]] = [("", [])]
    for token in re.findall(r"[\[\](){}]|[^\s,=\[\](){}]+", text):
        if token in _CLOSERS:
            stack.append((_CLOSERS[token], []))
            continue
        item = _GROUPS[token](stack.pop()[1]) if token == stack[-1][0] else token
        stack[-1][1].append(item)
    if len(stack) > 1 or len(stack[0][1]) != 1:
        raise ValueError("expected one number, or one list in brackets")
    return stack[0][1][0]


def _value(words: Any, type: Any) -> Any:
    element = element_for(element_type_of(type))
    if words.__class__ is list:
        return [_value(each, element.type) for each in words]
    if isa(type, ShapedType) and type.has_static_shape:
        check_size(type.shape, element, MAX_BYTES)
        return element.splat(from_python(_value(words, element.type), element.type), type.shape)
    if isinstance(words, str):
        return _scalar(words, element.type)
    if not isinstance(element.type, Aggregate):
        return complex(*(_scalar(word, element.type) for word in words))
    types = element.type.types
    if words.__class__ is dict:
        return {key: _field(words[key], types[position_of(element.type, key)]) for key in words}
    if len(words) != len(types):
        raise ValueError(f"'{element.type}' has {len(types)} fields")
    return tuple(map(_field, words, types))


def _field(words: Any, type: Type) -> Any:
    value = _value(words, type)
    from_python(value, type)  # Refuses what does not fit.
    return value


def _literal(text: str, type: Type) -> Any:
    dense = re.fullmatch(r"\s*dense<(.*?)>\s*(:.*)?", text, re.DOTALL)
    return _value(_nested_words(dense[1] if dense else text.partition(":")[0]), type)


def _array(path: str, type: Type) -> Any:
    with open(path, "rb") as file:
        array = np.lib.format.read_array(file, allow_pickle=False)
    dtype = element_for(element_type_of(type)).dtype
    # The format has no names for the dtypes of ml_dtypes, and saves them as raw bytes.
    if array.dtype.kind == "V" and array.dtype.itemsize == dtype.itemsize and not dtype.hasobject:
        return array.view(dtype)
    return array


def _refusal(function: FunctionLike, message: object) -> DiagnosticError:
    return DiagnosticError(function.diagnostic(Severity.ERROR, str(message)))


def read_arguments(function: FunctionLike, texts: Sequence[str], outputs: int) -> list[Datum]:
    """Also checks that there are results enough for so many output files."""
    arguments: list[Datum] = []
    try:
        check_argument_count(function, len(texts))
    except TypeError as error:
        raise _refusal(function, f"{error}; give each with --arg") from None
    if outputs > (count := len(_outcomes(function))):
        raise _refusal(function, f"there are {outputs} output files for {count} results")
    for position, (text, type) in enumerate(zip(texts, function.function_type.inputs)):
        try:
            value = _array(text, type) if text.endswith(".npy") else _literal(text, type)
        except (TypeError, ValueError, RecursionError) as error:
            raise DiagnosticError(f"cannot read the argument '{text}': {error}") from None
        try:
            arguments.append(convert_argument(function, position, value))
        except (TypeError, ValueError) as error:
            raise _refusal(function, error) from None
    return arguments


def _outcomes(function: FunctionLike) -> list[tuple[str, Type, int]]:
    """The results, then the memref arguments: a label, a type, and a place among both."""
    results, inputs = function.function_type.results, function.function_type.inputs
    return [("", type, at) for at, type in enumerate(results)] + [
        (f"argument {at + 1} = ", type, len(results) + at)
        for at, type in enumerate(inputs)
        if isinstance(type, BaseMemRefType)
    ]


def _as_file(datum: Datum, type: Type, path: str) -> bytes:
    element = element_for(element_type_of(type))
    tensor = datum.read() if isinstance(datum, MemRef) else datum
    if has_poison(tensor):
        raise DiagnosticError(f"cannot save '{path}': the result holds poison")
    if not element.is_native:
        raise DiagnosticError(f"cannot save '{path}': NumPy has no dtype for '{element.type}'")
    file = io.BytesIO()
    np.save(file, data_of(tensor if isinstance(type, ShapedType) else element.splat(tensor)))
    return file.getvalue()


def write_results(
    function: FunctionLike,
    arguments: Sequence[Datum],
    results: Sequence[Datum],
    paths: Sequence[str],
) -> None:
    """Saves the first outcomes in `paths`, all or none, and prints the rest."""
    data, outcomes = [*results, *arguments], _outcomes(function)
    try:
        with ExitStack() as stack:
            outputs = [stack.enter_context(Output(path)) for path in paths]
            for output, path, (_, type, at) in zip(outputs, paths, outcomes):
                output.write([_as_file(data[at], type, path).decode(errors="surrogateescape")])
            for output in outputs:
                output.keep()
        for label, type, at in outcomes[len(paths) :]:
            print(f"{label}{spell(data[at], type, _ELEMENTS_PRINTED)} : {type}")
    except ExecutionError as error:
        error.locate(function)
        raise

"""Writes the Python module for an IRDL file. Loading the file runs that same module."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from pyir.ir import Exactly, Op
from pyir.ir.methods import DERIVED_MEMBERS

from .bases import DynamicType, TableGenOp
from .constraints import (
    ANY_TYPE,
    ANYTHING,
    Case,
    Constraint,
    OwnClass,
    Test,
    all_of,
    any_of,
    is_singleton,
)
from .definitions import Definitions, Member, OpDefinition, RegionMember
from .hints import Scope
from .layout import (
    Bracketed,
    Expression,
    Joined,
    camel_case,
    flat,
    literal,
    snake_case,
    statement,
    union,
    unused_name,
)
from .ops import Variadicity

_USED_IN_CLASS_BODIES = ("builtin", "field", "result", "is_not", "named", "l", "self", "cls")
_TAKEN_IN_ATTRIBUTES = {*dir(DynamicType), *_USED_IN_CLASS_BODIES, "normalize", "type"}
_TAKEN_IN_OPS = {
    *(*dir(Op), *dir(TableGenOp), *DERIVED_MEMBERS, *_USED_IN_CLASS_BODIES),
    *("name", "targets", "opaque_properties", "infer_type", "infer_types"),
    *("sym_name", "sym_visibility"),  # Symbol tables expect plain strings in these.
}


def _class_text(name: str, bases: Sequence[Expression], mnemonic: str, body: Sequence[str]) -> str:
    head = Bracketed(f"class {name}(", [*bases, _keyword("name", literal(mnemonic))])
    return "\n".join([statement("", head, ":" if body else ": ..."), *body])


def _keyword(name: str, value: Expression) -> Expression:
    if isinstance(value, Joined):
        return value._replace(items=[f"{name}={flat(value.items[0])}", *value.items[1:]])
    return f"{name}={flat(value)}"


def _field_name(name: str, taken: set[str]) -> str:
    taken.add(found := unused_name(snake_case(name), taken, lead="n"))
    return found


def _positions(constraint: Constraint) -> Iterator[Constraint]:
    """The constraint, and the arguments in it that are not one alternative of several."""
    yield constraint
    for argument in constraint[0].arguments if len(constraint) == 1 else ():
        yield from _positions(argument)


def _type_variable_bounds(op: OpDefinition) -> dict[Test, Constraint]:
    """The variables that typing can express, each with what it may be."""
    members = [*op.operands, *op.attributes, *op.results]
    in_regions = (each for region in op.regions for each in region.arguments or ())
    refused = {variable for each in in_regions for variable in each.variables}
    places: dict[Test, list[tuple[Constraint, Variadicity]]] = {}
    for _, constraint, count in members:
        for place in _positions(constraint):
            match place.variables:
                case [only] if only in place.common_tests:
                    places.setdefault(only, []).append((place.without([only]), count))
                    refused.update(v for case in place for a in case.arguments for v in a.variables)
                case several if len(place) > 1:
                    refused.update(several)
                case several:
                    refused.update(each for each in several if each in place.common_tests)
    bounds: dict[Test, Constraint] = {}
    for variable, found in places.items():
        bound = all_of(each for each, _ in found)
        # A group that is empty must not narrow what the other uses admit.
        always = all_of(each for each, count in found if count is Variadicity.SINGLE)
        is_exact = bound == always or all(each == bound for each, _ in found)
        if bound and is_exact and variable not in refused:
            bounds[variable] = bound
    return bounds


def _has_one_type(constraint: Constraint) -> bool:
    match constraint:
        case [Case(OwnClass() as cls, (), ())]:
            return not (cls.parameters or cls.is_verbatim)
        case [Case(type() as cls, (), ())]:
            return is_singleton(cls)
        case [Case(_, _, [only])]:
            return only.function is Exactly
        case _:
            return False


class _Module:
    def __init__(self, definitions: Definitions) -> None:
        self.definitions, self.scope = definitions, Scope()
        self.bounds: dict[OwnClass, list[Constraint]] = {}
        """For each class that is written, the bound of each parameter, less its tests."""

    def text(self) -> str:
        scope, definitions = self.scope, self.definitions
        for cls in definitions.classes:
            scope.classes[cls] = scope.claim_class(self._stem(cls.name), cls.kind)
        op_names = [scope.claim_class(self._stem(op.name), "Op") for op in definitions.ops]
        sections: list[str] = []
        if opened := sorted(definitions.open_dialects):
            sections.append(statement("", scope.call("allow_undeclared", *map(literal, opened))))
        unfinished: list[tuple[int, dict[str, Constraint]]] = []
        for cls in definitions.classes:
            text, unsaid = self._attribute_class(cls)
            sections += [scope.take_definitions(), text]
            unfinished += [(len(sections) - 1, unsaid)] if unsaid else []
        for position, unsaid in unfinished:  # These may name any class, so they come last.
            sections[position] += self._check_method(unsaid)
        classes = [self._op_class(name, op) for name, op in zip(op_names, definitions.ops)]
        sections = [each for each in (*sections, scope.take_definitions(), *classes) if each]
        names = ", ".join(dialect.sym_name for dialect in definitions.dialects)[:50] or "nothing"
        head = f'"""Generated from IRDL by pyir-irdl: {names}."""\n\n{scope.import_statements()}\n'
        gap = "\n\n" if sections and sections[0].startswith("class ") else "\n"
        return head + (gap + "\n\n\n".join(sections) + "\n" if sections else "")

    def _stem(self, name: str) -> str:
        dialect, _, rest = name.partition(".")
        return camel_case(f"{dialect} {rest}" if len(self.definitions.dialects) > 1 else rest)

    def _typed(self, constraint: Constraint) -> Constraint:
        """With arguments inside their parameters' bounds, and unwritten classes left vague."""
        options: list[Constraint] = []
        for cls, arguments, tests in constraint:
            arguments = tuple(map(self._typed, arguments))
            if isinstance(cls, OwnClass) and cls not in self.bounds:
                cls, arguments = cls.root, ()
            elif isinstance(cls, OwnClass) and any(each != ANYTHING for each in arguments):
                arguments = tuple(a & b for a, b in zip(arguments, self.bounds[cls]))
            elif isinstance(cls, OwnClass):
                arguments = ()
            options.append(Constraint([Case(cls, arguments, tests)] * all(arguments)))
        return any_of(options)

    def _type_variables(self, bounds: Sequence[Constraint]) -> list[str]:
        return [self.scope.type_variable(b, bounds[:i].count(b)) for i, b in enumerate(bounds)]

    def _attribute_class(self, cls: OwnClass) -> tuple[str, dict[str, Constraint]]:
        """The class, and the constraints of the parameters that it does not wholly express."""
        scope, taken = self.scope, set(_TAKEN_IN_ATTRIBUTES)
        exact = {_field_name(name, taken): each for name, each in cls.parameters.items()}
        bounds = [self._declarable(each) for each in exact.values()]
        unsaid = {
            name: each
            for name, each in exact.items()
            if each.variables or not all(map(self._is_written, _classes_in(each)))
        }
        self.bounds[cls] = [_without_tests(bound) for bound in bounds]
        variables = self._type_variables(bounds)
        bases: list[Expression] = [
            scope.imported(("Verbatim" if cls.is_verbatim else "Dynamic") + cls.kind)
        ]
        bases += [scope.generic("Generic", *variables)] if variables else []
        body = [
            self._field(name, variable, original)
            for name, variable, original in zip(exact, variables, cls.parameters)
        ]
        return _class_text(scope.classes[cls], bases, cls.name, body), unsaid

    def _is_written(self, cls: OwnClass) -> bool:
        return cls in self.bounds

    def _declarable(self, constraint: Constraint) -> Constraint:
        """As much of a parameter's constraint as can be said before its class exists."""
        tests = (test for case in constraint.cases_within() for test in case.tests)
        early = [t for t in tests if not all(map(self._is_written, _classes_in_test(t)))]
        return self._typed(constraint.without([*constraint.variables, *early]))

    def _check_method(self, constraints: Mapping[str, Constraint]) -> str:
        hints = [f"{n}={self.scope.name_of(self._typed(each))}" for n, each in constraints.items()]
        call = statement("", Bracketed("self.check_parameters(", hints), depth=2)
        return f"\n\n    def check(self) -> None:\n{call}"

    def _field(
        self, name: str, hint: Expression, original: str | None = None, tail: str = ""
    ) -> str:
        if original not in (None, name):
            option = self.scope.call("field", _keyword("name", literal(original or "")))
            text = statement(f"{name}: ", hint, " = field(", depth=1)
            before, _, last = text.rpartition("\n")
            rest = statement(last.strip().removesuffix("field("), option, depth=1)
            return f"{before}\n{rest}" if before else rest
        return statement(f"{name}: ", hint, tail, depth=1)

    def _group(self, each: Expression, count: Variadicity) -> Expression:
        if count is Variadicity.VARIADIC:
            return self.scope.generic("Sequence", each)
        return union([each, "None"]) if count is Variadicity.OPTIONAL else each

    def _region_hint(self, region: RegionMember) -> Expression:
        scope, marks = self.scope, list[Expression]()
        if region.block_count is not None:
            options = ["or_fewer=True"] * region.or_fewer
            marks.append(scope.call("Blocks", str(region.block_count), *options))
        if region.arguments is not None:
            marks.append(scope.call("Arguments", *map(scope.name_of, region.arguments)))
        hint = scope.imported("Region")
        hint = scope.generic("Annotated", hint, *marks) if marks else hint
        return scope.generic("Sequence", hint) if region.is_variadic else hint

    def _with_types(self, op: OpDefinition) -> OpDefinition:
        def typed(members: list[Member]) -> list[Member]:
            return [each._replace(constraint=self._typed(each.constraint)) for each in members]

        regions = [
            each._replace(arguments=each.arguments and list(map(self._typed, each.arguments)))
            for each in op.regions
        ]
        parts = map(typed, (op.operands, op.attributes, op.results))
        return OpDefinition(
            op.name, op.from_tablegen, next(parts), next(parts), next(parts), regions
        )

    def _op_class(self, title: str, op: OpDefinition) -> str:
        op, scope, taken = self._with_types(op), self.scope, set(_TAKEN_IN_OPS)
        bounds = _type_variable_bounds(op)
        variables = dict(zip(bounds, self._type_variables(list(bounds.values()))))
        body: list[str] = []
        for name, constraint, count in op.operands:
            hint = self._group(self._value("Value", constraint, variables), count)
            body.append(self._field(_field_name(name, taken), hint, name))
        for name, constraint, _ in op.attributes:
            body.append(
                self._field(_field_name(name, taken), scope.hint(constraint, variables), name)
            )
        for region in op.regions:
            name = _field_name(region.name, taken)
            body.append(self._field(name, self._region_hint(region), region.name))

        bases: list[Expression] = []
        is_inferred = all(_is_inferred(result, op, variables) for result in op.results)
        unbound = list(variables.values())
        match op.results:
            case [Member(_, constraint, Variadicity.SINGLE)]:
                hint = scope.hint(constraint, variables)
                bases.append(self._value("Op", constraint, variables))
                body += [] if is_inferred else [self._field("type", hint)]
                unbound *= not set(variables) <= set(constraint.variables)
            case results:
                if not is_inferred:
                    types = scope.generic("Sequence", scope.imported("Type"))
                    body.append(self._field("result_types", types))
                for name, constraint, count in results:
                    hint = self._group(self._value("Result", constraint, variables), count)
                    marker = f" = {scope.imported('result')}()"
                    body.append(self._field(_field_name(name, taken), hint, tail=marker))
        body += ["", "    equal_variadic_sizes = True"] * _has_equal_results(op)
        bases += map(scope.imported, _traits(op, variables))
        bases += [scope.generic("Generic", *unbound)] if unbound else []
        return _class_text(title, bases, op.name, body)

    def _value(self, cls: str, constraint: Constraint, variables: Mapping[Test, str]) -> Expression:
        if constraint == ANY_TYPE and cls != "Op":
            return self.scope.imported(cls)
        return self.scope.generic(cls, self.scope.hint(constraint, variables))


def _is_inferred(result: Member, op: OpDefinition, variables: Mapping[Test, str]) -> bool:
    inputs = (*op.operands, *op.attributes)
    sure = (each.constraint for each in inputs if each.variadicity is Variadicity.SINGLE)
    bound = {variable for each in sure for variable in each.variables if variable in variables}
    follows = not bound.isdisjoint(result.constraint.common_tests)
    return result.variadicity is Variadicity.SINGLE and (
        follows or _has_one_type(result.constraint)
    )


def _has_equal_results(op: OpDefinition) -> bool:
    """TableGen's groups of like results store no sizes, as a rule; its IRDL does not say."""
    results = [each[1:] for each in op.results if each.variadicity is not Variadicity.SINGLE]
    operands = [each for each in op.operands if each.variadicity is not Variadicity.SINGLE]
    are_alike = len(results) > 1 and set(results) == {(results[0][0], Variadicity.VARIADIC)}
    return op.from_tablegen and are_alike and len(operands) <= 1


def _traits(op: OpDefinition, variables: Mapping[Test, str]) -> Iterator[str]:
    yield "TableGenOp" if op.from_tablegen else "DynamicOp"
    members = (*op.operands, *op.attributes, *op.results)
    if any(each not in variables for member in members for each in member.constraint.variables):
        yield "SharedConstraints"
    if any(each.arguments is not None or each.block_count is not None for each in op.regions):
        yield "RegionConstraints"


def _without_tests(constraint: Constraint) -> Constraint:
    return constraint.without(test for case in constraint.cases_within() for test in case.tests)


def _classes_in_test(test: Test) -> Iterator[OwnClass]:
    for argument in test.arguments or ():
        yield from _classes_in(argument) if isinstance(argument, Constraint) else ()


def _classes_in(constraint: Constraint) -> Iterator[OwnClass]:
    for case in constraint.cases_within():
        yield from [case.cls] if isinstance(case.cls, OwnClass) else ()
        for test in case.tests:
            yield from _classes_in_test(test)


def write_module(definitions: Definitions) -> str:
    return _Module(definitions).text()

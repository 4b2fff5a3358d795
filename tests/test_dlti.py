import pytest

import pyir
from pyir.dialects import dlti
from pyir.dialects.builtin import (
    ComplexType,
    IntegerAttr,
    IntegerType,
    StringAttr,
    TensorType,
    VectorType,
    f32,
    f64,
    i1,
    i8,
    i32,
    i64,
    index,
)
from pyir.dialects.dlti import DataLayout, HasDataLayout
from pyir.ir import DiagnosticError, require


class PointerType(HasDataLayout, name="dlti_test.ptr"):
    space: int

    def size_in_bits(self, layout):
        given = layout.entries.get(self)
        return given.value if given else 64

    def index_bitwidth(self, layout):
        return self.size_in_bits(layout)

    @classmethod
    def check_entries(cls, entries):
        require(all(isinstance(v, IntegerAttr) for v in entries.values()), "expected a width")

    @classmethod
    def may_override(cls, outer, inner):
        return all(outer.get(key, value) is value for key, value in inner.items())


def innermost(*specs):
    """The innermost of nested modules, each with one of the specs."""
    opened = "".join(f"module attributes {{dlti.dl_spec = #dlti.dl_spec<{s}>}} {{" for s in specs)
    module = pyir.parse(opened + "}" * len(specs))
    module.verify()
    return list(module.walk())[-1]


def measures(layout, type):
    return (
        layout.size_in_bits(type),
        layout.size(type),
        layout.abi_alignment(type),
        layout.preferred_alignment(type),
    )


@pytest.mark.parametrize(
    ("type", "expected"),
    [
        (i1, (1, 1, 1, 1)),
        (IntegerType(24), (24, 3, 4, 4)),
        (IntegerType(40), (40, 5, 8, 8)),
        (i64, (64, 8, 4, 8)),
        (IntegerType(128), (128, 16, 4, 16)),
        (index, (64, 8, 4, 8)),
        (f64, (64, 8, 8, 8)),
        (ComplexType(f32), (64, 8, 4, 4)),
        (ComplexType(IntegerType(24)), (56, 7, 4, 4)),
        (VectorType(f32, [2, 3]), (256, 32, 32, 32)),
        (VectorType(f32, [3, 4]), (384, 48, 64, 64)),
        (VectorType(i1, [32]), (32, 4, 4, 4)),
        (VectorType(i8, []), (8, 1, 1, 1)),
        (PointerType(0), (64, 8, 8, 8)),
    ],
)
def test_default_layout(type, expected):
    assert measures(DataLayout(), type) == expected


def test_integers_take_the_entry_of_the_next_wider_type():
    layout = DataLayout(
        innermost(
            "i8 = dense<[8, 32]> : vector<2xi64>, i32 = dense<64> : vector<1xi64>, index = 16"
        )
    )
    assert measures(layout, i1) == (1, 1, 1, 4)
    assert measures(layout, index) == (16, 2, 8, 8)
    assert measures(layout, i64) == (64, 8, 8, 8)
    assert (layout.index_bitwidth(), layout.index_bitwidth(i32)) == (16, None)


def test_inner_specs_add_to_and_override_outer_ones():
    layout = DataLayout(
        innermost(
            'index = 32, "dlti.endianness" = "big", f64 = dense<[32, 64]> : vector<2xi64>',
            'index = 16, "dlti.alloca_memory_space" = 5 : i32, "dlti.stack_alignment" = 128',
        )
    )
    assert layout.size(index) == 2
    assert measures(layout, ComplexType(f64)) == (128, 16, 4, 8)
    assert (layout.endianness, layout.stack_alignment) == ("big", 128)
    assert (layout.alloca_memory_space, layout.global_memory_space) == (IntegerAttr(5, i32), None)


def test_a_type_without_a_layout_is_refused():
    with pytest.raises(DiagnosticError, match="has no data layout"):
        DataLayout().abi_alignment(TensorType(f32, [-1]))


def test_a_users_type_reads_and_checks_its_entries():
    layout = DataLayout(innermost("!dlti_test.ptr<1> = 32", "!dlti_test.ptr<2> = 16"))
    assert [layout.size(PointerType(space)) for space in range(3)] == [8, 4, 2]
    assert layout.index_bitwidth(PointerType(2)) == 16
    with pytest.raises(DiagnosticError, match="expected a width"):
        innermost('!dlti_test.ptr<1> = "wide"')
    with pytest.raises(DiagnosticError, match="does not combine"):
        innermost("!dlti_test.ptr<1> = 32", "!dlti_test.ptr<1> = 16")


TARGET = """
module attributes {
  dlti.dl_spec = #dlti.dl_spec<index = 32>,
  dlti.target_system_spec = #dlti.target_system_spec<"CPU": #dlti.target_device_spec<"L1" = 4096>>
} {
  func.func private @plain()
  func.func private @special() attributes {dlti.map = #dlti.map<"mode" = "fast">}
}
"""


def test_query_asks_every_table_of_the_nearest_op_that_has_one():
    plain, special = pyir.parse(TARGET).ops
    assert dlti.query(plain, ["CPU", "L1"]) is IntegerAttr(4096, i64)
    assert dlti.query(plain, index) is IntegerAttr(32, i64)
    assert dlti.query(plain, "CPU") is dlti.TargetDeviceSpec({"L1": IntegerAttr(4096, i64)})
    assert dlti.query(special, "mode") is StringAttr("fast")


@pytest.mark.parametrize(
    ("position", "keys", "note"),
    [
        (0, [], "no keys"),
        (0, ["GPU"], 'key "GPU" has no DLTI-mapping'),
        (0, ["CPU", "L2"], 'key "L2" has no DLTI-mapping'),
        (0, ["CPU", "L1", "line"], r'non-DLTI-queryable attribute .* \["CPU","L1"\]'),
        (1, ["CPU"], 'key "CPU" has no DLTI-mapping'),
    ],
)
def test_query_says_where_it_ended(position, keys, note):
    with pytest.raises(dlti.QueryError, match=note):
        dlti.query(pyir.parse(TARGET).ops[position], keys)

// RUN: pyir-opt %s --allow-unregistered-dialect --mlir-print-local-scope | filecheck %s
// Each builtin attribute but elements, from a loose spelling to the canonical one.

// CHECK: {a = [-1 : i8, 255 : ui8, true, -16, 1 : ui1]}
"test.numbers"() {a = [255 : i8, 255 : ui8, 1 : i1, -0x10, 1 : ui1]} : () -> ()
// CHECK: {a = [1.000000e+00, -2.500000e-01 : f16, 0x7FF0000000000000 : f64]}
"test.numbers"() {a = [1., -2.5e-1 : f16, 0x7FF0000000000000 : f64]} : () -> ()

// CHECK: {a = ["tab\09 \22\C3\A9\22 \\", "typed" : i8, @a::@"b c"]}
"test.strings"() {a = ["tab\t \"é\" \\", "typed" : i8, @"a"::@"b c"]} : () -> ()

// CHECK: {a = {"a b" = {}, plain = [], z}}
"test.dictionaries"() {a = {z = unit, "a b" = {}, "plain" = []}} : () -> ()

// CHECK: {a = [array<i1: true, false>, array<i8: -1>, array<f32: 5.000000e-01>, array<i64>]}
"test.arrays"() {a = [array<i1: true, false>, array<i8: 255>, array<f32: 0.5>, array<i64>]} : () -> ()

// CHECK: {a = affine_map<(d0, d1)[s0] -> (d0 + d1 + 2, d0 * s0, -(d0 - d1), d0 * 2)>}
"test.affine"() {a = affine_map<(i, j)[n] -> (2 + j + i, n * i, -(i - j), i * 6 floordiv 3)>} : () -> ()
// CHECK: {a = affine_set<(d0)[s0] : (-d0 + s0 >= 0, d0 - 2 == 0)>}
"test.affine"() {a = affine_set<(i)[n] : (i <= n, i == 2)>} : () -> ()
// CHECK: {a = affine_set<() : (0 == 0)>}
"test.affine"() {a = affine_set<() : ()>} : () -> ()

// CHECK: {a = loc(fused["a", "b"])}
"test.locations"() {a = loc(fused["a", unknown, fused["b", "a"]])} : () -> ()
// CHECK: {a = loc(callsite("f"("x.py":1:2 to :9) at "y.py":3:0))}
"test.locations"() {a = loc(callsite("f"("x.py":1:2 to 1:9) at "y.py":3))} : () -> ()

// CHECK: {a = [distinct[0]<>, distinct[1]<1 : i8>, distinct[0]<>]}
"test.distinct"() {a = [distinct[9]<>, distinct[4]<1 : i8>, distinct[9]<>]} : () -> ()

// CHECK: {a = #other.sig<(i8) -> [i8], "a>b"> : f32}
"test.opaque"() {a = #other.sig<(i8) -> [i8], "a>b"> : f32} : () -> ()

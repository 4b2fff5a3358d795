// RUN: pyir-opt %s --allow-unregistered-dialect --mlir-print-local-scope | filecheck %s
// Each builtin type, from a loose spelling to the canonical one.

// CHECK: {a = tuple<i0, si7, ui128, index, none, complex<f16>>}
"test.scalars"() {a = tuple<i0, si7, ui128, index, none, complex< f16 >>} : () -> ()
// CHECK: {a = tuple<f4E2M1FN, f8E4M3B11FNUZ, bf16, tf32, f80, f128>}
"test.scalars"() {a = tuple<f4E2M1FN, f8E4M3B11FNUZ, bf16, tf32, f80, f128>} : () -> ()

// CHECK: {a = () -> i32}
"test.functions"() {a = () -> (i32)} : () -> ()
// CHECK: {a = (i32, () -> ()) -> (() -> i1)}
"test.functions"() {a = (i32, () -> ()) -> (() -> i1)} : () -> ()

// CHECK: {a = tensor<0x0xf32>}
"test.tensors"() {a = tensor<0x0xf32>} : () -> ()
// CHECK: {a = tensor<2x?xi8, 7 : i64>}
"test.tensors"() {a = tensor<2 x ? x i8, 7>} : () -> ()
// CHECK: {a = tensor<*xvector<2x[4]xf32>>}
"test.tensors"() {a = tensor<* x vector<2x[ 4 ]xf32>>} : () -> ()

// CHECK: {a = memref<4xf32>}
"test.memrefs"() {a = memref<4xf32, affine_map<(i) -> (i)>, 0>} : () -> ()
// CHECK: {a = memref<?xf32, strided<[2]>, 3>}
"test.memrefs"() {a = memref<?xf32, strided<[2], offset: 0>, 3>} : () -> ()
// CHECK: {a = memref<*xmemref<f32>, "shared">}
"test.memrefs"() {a = memref<*xmemref<f32>, "shared">} : () -> ()

// CHECK: {a = !other.name}
"test.opaque"() {a = !other<name>} : () -> ()
// CHECK: {a = !other<two words>}
"test.opaque"() {a = !other<two words>} : () -> ()
// CHECK: {a = !other.link<ws://a/b>}
"test.opaque"() {a = !other.link<ws://a/b>} : () -> ()

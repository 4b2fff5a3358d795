// RUN: pyir-opt %s --allow-unregistered-dialect --mlir-print-local-scope | filecheck %s
// Dense and sparse elements.

// CHECK{LITERAL}: {a = dense<[[1, -1], [16, -4]]> : tensor<2x2xi8>}
"test.lists"() {a = dense<[[1, 255], [0x10, -4]]> : tensor<2x2xi8>} : () -> ()
// CHECK: {a = dense<[5.000000e-01, 0xFF800000]> : vector<2xf32>}
"test.lists"() {a = dense<[0.5, 0xFF800000]> : vector<2xf32>} : () -> ()
// CHECK: {a = dense<[(1,2), (3,4)]> : tensor<2xcomplex<i4>>}
"test.lists"() {a = dense<[(1, 2), (3, 4)]> : tensor<2xcomplex<i4>>} : () -> ()
// CHECK: {a = dense<["a]", "b>"]> : tensor<2x!other.string>}
"test.lists"() {a = dense<["a]", "b>"]> : tensor<2x!other.string>} : () -> ()

// CHECK: {a = dense<true> : tensor<2xi1>}
"test.splats"() {a = dense<[1, 1]> : tensor<2xi1>} : () -> ()
// CHECK: {a = dense<> : tensor<2x0xf32>}
"test.splats"() {a = dense<[[], []]> : tensor<2x0xf32>} : () -> ()

// CHECK: {a = dense<[1.000000e+00, -2.000000e+00]> : tensor<2xf16>}
"test.hex"() {a = dense<"0x003C00C0"> : tensor<2xf16>} : () -> ()
// CHECK: {a = dense<[true, false, false, true, false, false, false, false, true]> : tensor<9xi1>}
"test.hex"() {a = dense<"0x0901"> : tensor<9xi1>} : () -> ()
// CHECK: {a = dense<"0x0102030405060708090A0B0C0D"> : tensor<104xi1>}
"test.hex"() {a = dense<"0x0102030405060708090A0B0C0D"> : tensor<104xi1>} : () -> ()

// CHECK{LITERAL}: {a = sparse<[[0, 1], [1, 0]], [1.000000e+00, 2.000000e+00]> : tensor<2x2xf32>}
"test.sparse"() {a = sparse<[[0, 1], [1, 0]], [1.0, 2.0]> : tensor<2x2xf32>} : () -> ()
// CHECK: {a = sparse<1, 5> : tensor<2x2xi8>}
"test.sparse"() {a = sparse<[[1, 1]], [5]> : tensor<2x2xi8>} : () -> ()
// CHECK: {a = sparse<> : tensor<4xi8>}
"test.sparse"() {a = sparse<> : tensor<4xi8>} : () -> ()

// RUN: pyir-opt %s --mlir-print-op-generic | pyir-opt --canonicalize | filecheck %s

func.func @main(%a: tensor<2xf32>, %b: tensor<2xf32>) {
  // CHECK: check.expect_eq %arg0, %arg1 : tensor<2xf32>
  check.expect_eq %a, %b : tensor<2xf32>
  // CHECK-NEXT: check.expect_eq_const %arg0, dense<1.000000e+00> : tensor<2xf32>
  check.expect_eq_const %a, dense<1.0> : tensor<2xf32>
  // CHECK-NEXT: check.expect_almost_eq %arg0, %arg1 : tensor<2xf32>
  check.expect_almost_eq %a, %b : tensor<2xf32>
  // CHECK-NEXT: check.expect_almost_eq %arg0, %arg1, tolerance = 5.000000e-01 : tensor<2xf32>
  check.expect_almost_eq %a, %b, tolerance = 0.5 : tensor<2xf32>
  // CHECK-NEXT: check.expect_almost_eq_const %arg0, dense<1.000000e+00> : tensor<2xf32>, tolerance = 2.500000e-01
  check.expect_almost_eq_const %a, dense<1.0> : tensor<2xf32> {tolerance = 0.25 : f64}
  // CHECK-NEXT: check.expect_close %arg0, %arg1, max_ulp_difference = 3, min_ulp_difference = 1 : tensor<2xf32>, tensor<2xf32>
  check.expect_close %a, %b, max_ulp_difference = 3, min_ulp_difference = 1 : tensor<2xf32>, tensor<2xf32>
  // CHECK-NEXT: check.expect_serialized_eq %arg0, probe_id = "p", iter = 2 : tensor<2xf32>
  check.expect_serialized_eq %a, probe_id = "p", iter = 2 : tensor<2xf32>
  return
}

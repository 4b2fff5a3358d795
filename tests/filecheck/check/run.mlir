// RUN: pyir-run %s --entry holds
// RUN: not pyir-run %s --entry unequal 2>&1 | filecheck %s --check-prefix UNEQUAL
// RUN: not pyir-run %s --entry far 2>&1 | filecheck %s --check-prefix FAR

func.func @holds() {
  %x = stablehlo.constant dense<[0.0, 0x7FC00000, 1.0]> : tensor<3xf32>
  %y = stablehlo.constant dense<[0.0, 0x7FC00000, 1.0005]> : tensor<3xf32>
  check.expect_eq_const %x, dense<[-0.0, 0xFFC00001, 1.0]> : tensor<3xf32>
  check.expect_almost_eq %x, %y, tolerance = 0.001 : tensor<3xf32>
  stablehlo.custom_call @check.expect_almost_eq(%x, %y) {has_side_effect = true} : (tensor<3xf32>, tensor<3xf32>) -> ()
  return
}

func.func @unequal() {
  %x = stablehlo.iota dim = 1 : tensor<2x3xi32>
  // UNEQUAL: error: 'check.expect_eq_const' op failed: element [1, 0] is 0, but 5 was expected (2 of 6 differ)
  check.expect_eq_const %x, dense<[[0, 1, 2], [5, 1, 5]]> : tensor<2x3xi32>
  return
}

func.func @far() {
  %x = stablehlo.constant dense<(1.0, 2.0)> : tensor<complex<f32>>
  // FAR: error: 'check.expect_almost_eq_const' op failed: the value is (1.0, 2.0), but (1.0, 2.0005) was expected to within 0.0001
  check.expect_almost_eq_const %x, dense<(1.0, 2.0005)> : tensor<complex<f32>>
  return
}

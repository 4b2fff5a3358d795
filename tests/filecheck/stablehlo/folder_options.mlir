// RUN: pyir-opt %s --stablehlo-aggressive-folder | filecheck %s --check-prefixes=FOLDED,LOOP
// RUN: pyir-opt %s --stablehlo-aggressive-folder=fold-op-element-limit=2 | filecheck %s --check-prefixes=KEPT,LOOP
// RUN: pyir-opt %s --stablehlo-aggressive-folder=optimize-float=false | filecheck %s --check-prefixes=KEPT,LOOP
// RUN: pyir-opt %s --stablehlo-aggressive-folder=assume-no-undeclared-side-effects | filecheck %s --check-prefixes=FOLDED,GONE

// FOLDED: dense<[1.000000e+00, 4.000000e+00, 9.000000e+00]>
// KEPT: stablehlo.multiply
func.func @squares() -> tensor<3xf32> {
  %c = stablehlo.constant dense<[1.0, 2.0, 3.0]> : tensor<3xf32>
  %0 = stablehlo.multiply %c, %c : tensor<3xf32>
  return %0 : tensor<3xf32>
}

// LOOP: stablehlo.while
// LOOP: return %arg0
// GONE: @idle_loop
// GONE-NEXT: return %arg0
func.func @idle_loop(%x: tensor<3xf32>) -> tensor<3xf32> {
  %0 = stablehlo.while(%a = %x) : tensor<3xf32>
  cond {
    %no = stablehlo.constant dense<false> : tensor<i1>
    stablehlo.return %no : tensor<i1>
  } do {
    %next = func.call @squares() : () -> tensor<3xf32>
    stablehlo.return %next : tensor<3xf32>
  }
  return %0 : tensor<3xf32>
}

// RUN: pyir-opt %s --split-input-file --mlir-print-elementsattrs-with-hex-if-larger=4 | filecheck %s

// jaxlib reads a byte for each boolean, and mlir-opt 22 a bit.

// CHECK: stablehlo.constant dense<"0x0100000101">
%0 = stablehlo.constant dense<[true, false, false, true, true]> : tensor<5xi1>

// -----

// CHECK: arith.constant dense<"0x19">
%0 = arith.constant dense<[true, false, false, true, true]> : tensor<5xi1>

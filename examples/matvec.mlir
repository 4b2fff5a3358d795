func.func @matvec(%matrix: memref<2x3xi32>, %vector: memref<3xi32>, %result: memref<2xi32>) {
  linalg.matvec ins(%matrix, %vector : memref<2x3xi32>, memref<3xi32>) outs(%result : memref<2xi32>)
  return
}

func.func @sum(%values: memref<8xi32>) -> i32 {
  %zero = arith.constant 0 : i32
  %total = affine.for %i = 0 to 4 iter_args(%sum = %zero) -> i32 {
    %odd = affine.load %values[2 * %i + 1] : memref<8xi32>
    %next = arith.addi %sum, %odd : i32
    affine.yield %next : i32
  }
  return %total : i32
}

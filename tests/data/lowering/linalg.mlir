func.func @named(%a: memref<?x3xi32>, %b: memref<3x2xi32>, %c: memref<?x2xi32>, %x: i32) {
  linalg.fill ins(%x : i32) outs(%c : memref<?x2xi32>)
  linalg.matmul ins(%a, %b : memref<?x3xi32>, memref<3x2xi32>) outs(%c : memref<?x2xi32>)
  return
}

func.func @shapes(%a: memref<2x3xi32>, %b: memref<3x2xi32>, %row: memref<2xi32>, %dot: memref<i32>) {
  linalg.transpose ins(%a : memref<2x3xi32>) outs(%b : memref<3x2xi32>) permutation = [1, 0]
  linalg.reduce { arith.addi } ins(%b : memref<3x2xi32>) outs(%row : memref<2xi32>) dimensions = [0]
  linalg.broadcast ins(%row : memref<2xi32>) outs(%a : memref<2x3xi32>) dimensions = [1]
  linalg.dot ins(%row, %row : memref<2xi32>, memref<2xi32>) outs(%dot : memref<i32>)
  return
}

func.func @convolution(%signal: memref<6xi32>, %kernel: memref<3xi32>, %out: memref<4xi32>) {
  linalg.generic {
    indexing_maps = [affine_map<(i, k) -> (i + k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>],
    iterator_types = ["parallel", "reduction"]
  } ins(%signal, %kernel : memref<6xi32>, memref<3xi32>) outs(%out : memref<4xi32>) {
  ^bb0(%s: i32, %k: i32, %sum: i32):
    %at = linalg.index 1 : index
    %weight = arith.index_cast %at : index to i32
    %0 = arith.muli %s, %k : i32
    %1 = arith.addi %0, %weight : i32
    %2 = arith.addi %1, %sum : i32
    linalg.yield %2 : i32
  }
  return
}

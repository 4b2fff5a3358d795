// RUN: pyir-opt %s --mlir-print-local-scope | filecheck %s
// RUN: pyir-opt %s --mlir-print-op-generic | pyir-opt --allow-unregistered-dialect --mlir-print-local-scope | filecheck %s

#both = {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"], doc = "copy"}

// CHECK-LABEL: func.func @written_out(
// CHECK-NEXT: %0:2 = linalg.generic {doc = "copy", indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} outs(%arg1, %arg2 : tensor<4xf32>, tensor<4xi32>) attrs = {note} {
// CHECK-NEXT: ^bb0(%out: f32, %out_2: i32):
// CHECK-NEXT: %1 = linalg.index 0 : index
// CHECK-NEXT: linalg.yield %out, %out_2 : f32, i32
// CHECK-NEXT: } -> (tensor<4xf32>, tensor<4xi32>)
// CHECK-NEXT: %mapped = linalg.map { arith.addi {overflowFlags = #arith.overflow<none>} } ins(%arg2, %arg2 : tensor<4xi32>, tensor<4xi32>) outs(%arg2 : tensor<4xi32>)
// CHECK-NEXT: %mapped_0 = linalg.map ins(%arg1, %arg1 : tensor<4xf32>, tensor<4xf32>) outs(%arg1 : tensor<4xf32>) {note}
// CHECK-NEXT: (%in: f32, %in_2: f32, %init: f32) {
// CHECK-NEXT: %1 = arith.subf %in_2, %in : f32
// CHECK-NEXT: linalg.yield %1 : f32
// CHECK-NEXT: }
// CHECK-NEXT: %reduced = linalg.reduce { arith.addf {fastmath = #arith.fastmath<fast>} } ins(%arg0 : tensor<4x4xf32>) outs(%arg1 : tensor<4xf32>) dimensions = [1] {note}
// CHECK-NEXT: %reduced_1:2 = linalg.reduce ins(%arg1, %arg2 : tensor<4xf32>, tensor<4xi32>) outs(%arg4, %arg3 : tensor<f32>, tensor<i32>) dimensions = [0]
// CHECK-NEXT: (%in: f32, %in_2: i32, %init: f32, %init_3: i32) {
// CHECK-NEXT: linalg.yield %in, %init_3 : f32, i32
// CHECK-NEXT: }
// CHECK-NEXT: return
// CHECK-NEXT: }
func.func @written_out(%m: tensor<4x4xf32>, %v: tensor<4xf32>, %k: tensor<4xi32>, %n: tensor<i32>, %s: tensor<f32>) {
  %a:2 = linalg.generic #both outs(%v, %k : tensor<4xf32>, tensor<4xi32>) attrs = {note} {
  ^bb0(%x: f32, %y: i32):
    %i = linalg.index 0 : index
    linalg.yield %x, %y : f32, i32
  } -> (tensor<4xf32>, tensor<4xi32>)
  %b = linalg.map { arith.addi } ins(%k, %k : tensor<4xi32>, tensor<4xi32>) outs(%k : tensor<4xi32>)
  %c = linalg.map ins(%v, %v : tensor<4xf32>, tensor<4xf32>) outs(%v : tensor<4xf32>) {note} (%x: f32, %y: f32, %old: f32) {
    %difference = arith.subf %y, %x : f32
    linalg.yield %difference : f32
  }
  %d = linalg.reduce { arith.addf {fastmath = #arith.fastmath<fast>} } ins(%m : tensor<4x4xf32>) outs(%v : tensor<4xf32>) dimensions = [1] {note}
  %e:2 = linalg.reduce ins(%v, %k : tensor<4xf32>, tensor<4xi32>) outs(%s, %n : tensor<f32>, tensor<i32>) dimensions = [0] (%x: f32, %y: i32, %p: f32, %q: i32) {
    linalg.yield %x, %q : f32, i32
  }
  return
}

// CHECK-LABEL: func.func @named(
// CHECK-NEXT: %0 = linalg.fill ins(%arg0 : f32) outs(%arg1 : tensor<4x4xf32>) -> tensor<4x4xf32>
// CHECK-NEXT: %1 = linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%arg2 : tensor<4x4xi8>) outs(%arg1 : tensor<4x4xf32>) -> tensor<4x4xf32>
// CHECK-NEXT: %2 = linalg.matmul {note} ins(%arg2, %arg1 : tensor<4x4xi8>, tensor<4x4xf32>) outs(%arg1 : tensor<4x4xf32>) -> tensor<4x4xf32>
// CHECK-NEXT: %3 = linalg.matmul indexing_maps = [affine_map<(d0, d1, d2) -> (d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>] ins(%arg3, %arg1 : tensor<4xf32>, tensor<4x4xf32>) outs(%arg1 : tensor<4x4xf32>) -> tensor<4x4xf32>
// CHECK-NEXT: %4 = linalg.matvec ins(%arg1, %arg3 : tensor<4x4xf32>, tensor<4xf32>) outs(%arg3 : tensor<4xf32>) -> tensor<4xf32>
// CHECK-NEXT: linalg.dot ins(%arg4, %arg4 : memref<?xi1>, memref<?xi1>) outs(%arg5 : memref<i1>)
// CHECK-NEXT: linalg.dot ins(%arg8, %arg8 : memref<2xcomplex<f32>>, memref<2xcomplex<f32>>) outs(%arg9 : memref<complex<f32>>)
// CHECK-NEXT: linalg.batch_matmul ins(%arg6, %arg6 : memref<2x4x4xi32>, memref<2x4x4xi32>) outs(%arg6 : memref<2x4x4xi32>)
// CHECK-NEXT: linalg.batch_matmul indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>] ins(%arg7, %arg6 : memref<4xi32>, memref<2x4x4xi32>) outs(%arg6 : memref<2x4x4xi32>)
// CHECK-NEXT: %transposed = linalg.transpose ins(%arg1 : tensor<4x4xf32>) outs(%arg1 : tensor<4x4xf32>) permutation = [1, 0]
// CHECK-NEXT: %broadcasted = linalg.broadcast ins(%arg3 : tensor<4xf32>) outs(%arg1 : tensor<4x4xf32>) dimensions = [0] {note}
// CHECK-NEXT: return
// CHECK-NEXT: }
func.func @named(%x: f32, %m: tensor<4x4xf32>, %narrow: tensor<4x4xi8>, %v: tensor<4xf32>, %bits: memref<?xi1>, %bit: memref<i1>, %batch: memref<2x4x4xi32>, %row: memref<4xi32>, %z: memref<2xcomplex<f32>>, %sum: memref<complex<f32>>) {
  %a = linalg.fill ins(%x : f32) outs(%m : tensor<4x4xf32>) -> tensor<4x4xf32>
  %b = linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%narrow : tensor<4x4xi8>) outs(%m : tensor<4x4xf32>) -> tensor<4x4xf32>
  %c = linalg.matmul ins(%narrow, %m : tensor<4x4xi8>, tensor<4x4xf32>) outs(%m : tensor<4x4xf32>) {note} -> tensor<4x4xf32>
  %d = linalg.matmul indexing_maps = [affine_map<(i, j, k) -> (k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>] ins(%v, %m : tensor<4xf32>, tensor<4x4xf32>) outs(%m : tensor<4x4xf32>) -> tensor<4x4xf32>
  %e = linalg.matvec ins(%m, %v : tensor<4x4xf32>, tensor<4xf32>) outs(%v : tensor<4xf32>) -> tensor<4xf32>
  linalg.dot ins(%bits, %bits : memref<?xi1>, memref<?xi1>) outs(%bit : memref<i1>)
  linalg.dot ins(%z, %z : memref<2xcomplex<f32>>, memref<2xcomplex<f32>>) outs(%sum : memref<complex<f32>>)
  linalg.batch_matmul ins(%batch, %batch : memref<2x4x4xi32>, memref<2x4x4xi32>) outs(%batch : memref<2x4x4xi32>)
  linalg.batch_matmul indexing_maps = [affine_map<(b, i, j, k) -> (k)>, affine_map<(b, i, j, k) -> (b, j, k)>, affine_map<(b, i, j, k) -> (b, i, j)>] ins(%row, %batch : memref<4xi32>, memref<2x4x4xi32>) outs(%batch : memref<2x4x4xi32>)
  %f = linalg.transpose ins(%m : tensor<4x4xf32>) outs(%m : tensor<4x4xf32>) permutation = [1, 0]
  %g = linalg.broadcast ins(%v : tensor<4xf32>) outs(%m : tensor<4x4xf32>) dimensions = [0] {note}
  return
}

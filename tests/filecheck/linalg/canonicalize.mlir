// RUN: pyir-opt %s --canonicalize --mlir-print-local-scope | filecheck %s

// CHECK-LABEL: func.func @sizes_spread(
// CHECK-NEXT: %c2 = arith.constant 2 : index
// CHECK-NEXT: %cast = tensor.cast %arg1 : tensor<?x?xf32> to tensor<3x5xf32>
// CHECK-NEXT: %cast_0 = tensor.cast %arg2 : tensor<?x5xf32> to tensor<2x5xf32>
// CHECK-NEXT: %0 = linalg.matmul ins(%arg0, %cast : tensor<2x3xf32>, tensor<3x5xf32>) outs(%cast_0 : tensor<2x5xf32>) -> tensor<2x5xf32>
// CHECK-NEXT: %cast_1 = tensor.cast %0 : tensor<2x5xf32> to tensor<?x5xf32>
// CHECK-NEXT: return %cast_1, %c2 : tensor<?x5xf32>, index
// CHECK-NEXT: }
func.func @sizes_spread(%a: tensor<2x3xf32>, %b: tensor<?x?xf32>, %c: tensor<?x5xf32>) -> (tensor<?x5xf32>, index) {
  %c0 = arith.constant 0 : index
  %vague = tensor.cast %a : tensor<2x3xf32> to tensor<?x?xf32>
  %r = linalg.matmul ins(%vague, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%c : tensor<?x5xf32>) -> tensor<?x5xf32>
  %rows = tensor.dim %r, %c0 : tensor<?x5xf32>
  return %r, %rows : tensor<?x5xf32>, index
}

// CHECK-LABEL: func.func @on_memrefs(
// CHECK-NEXT: linalg.fill ins(%arg2 : f32) outs(%arg0 : memref<4xf32>)
// CHECK-NEXT: return
// CHECK-NEXT: }
func.func @on_memrefs(%m: memref<4xf32>, %none: memref<0xf32>, %x: f32) {
  %vague = memref.cast %m : memref<4xf32> to memref<?xf32>
  linalg.fill ins(%x : f32) outs(%vague : memref<?xf32>)
  linalg.fill ins(%x : f32) outs(%none : memref<0xf32>)
  linalg.copy ins(%m : memref<4xf32>) outs(%m : memref<4xf32>)
  return
}

// CHECK-LABEL: func.func @rearrangements(
// CHECK-NEXT: %broadcasted = linalg.broadcast ins(%arg2 : tensor<3xf32>) outs(%arg3 : tensor<2x4x3xf32>) dimensions = [0, 1]
// CHECK-NEXT: return %arg0, %broadcasted : tensor<2x3xf32>, tensor<2x4x3xf32>
// CHECK-NEXT: }
func.func @rearrangements(%t: tensor<2x3xf32>, %flipped: tensor<3x2xf32>, %v: tensor<3xf32>, %big: tensor<2x4x3xf32>) -> (tensor<2x3xf32>, tensor<2x4x3xf32>) {
  %a = linalg.transpose ins(%t : tensor<2x3xf32>) outs(%flipped : tensor<3x2xf32>) permutation = [1, 0]
  %b = linalg.transpose ins(%a : tensor<3x2xf32>) outs(%t : tensor<2x3xf32>) permutation = [1, 0]
  %c = linalg.broadcast ins(%v : tensor<3xf32>) outs(%t : tensor<2x3xf32>) dimensions = [0]
  %d = linalg.broadcast ins(%c : tensor<2x3xf32>) outs(%big : tensor<2x4x3xf32>) dimensions = [1]
  return %b, %d : tensor<2x3xf32>, tensor<2x4x3xf32>
}

// CHECK-LABEL: func.func @fills(
// CHECK-NEXT: %0 = tensor.empty() : tensor<8xf32>
// CHECK-NEXT: %1 = linalg.fill ins(%arg1 : f32) outs(%0 : tensor<8xf32>) -> tensor<8xf32>
// CHECK-NEXT: return %arg1, %1 : f32, tensor<8xf32>
// CHECK-NEXT: }
func.func @fills(%t: tensor<2x3xf32>, %x: f32, %i: index) -> (f32, tensor<8xf32>) {
  %a = linalg.fill ins(%x : f32) outs(%t : tensor<2x3xf32>) -> tensor<2x3xf32>
  %element = tensor.extract %a[%i, %i] : tensor<2x3xf32>
  %b = tensor.collapse_shape %a [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
  %c = tensor.pad %b low[1] high[1] {
  ^bb0(%k: index):
    tensor.yield %x : f32
  } : tensor<6xf32> to tensor<8xf32>
  return %element, %c : f32, tensor<8xf32>
}

// CHECK-LABEL: func.func @single_trip(
// CHECK-NEXT: %c0 = arith.constant 0 : index
// CHECK-NEXT: %0 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} outs(%arg0 : tensor<1xindex>) {
// CHECK-NEXT: ^bb0(%out: index):
// CHECK-NEXT: linalg.yield %c0 : index
// CHECK-NEXT: } -> tensor<1xindex>
// CHECK-NEXT: return %0 : tensor<1xindex>
// CHECK-NEXT: }
func.func @single_trip(%t: tensor<1xindex>) -> tensor<1xindex> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%t : tensor<1xindex>) {
  ^bb0(%old: index):
    %i = linalg.index 0 : index
    linalg.yield %i : index
  } -> tensor<1xindex>
  return %r : tensor<1xindex>
}

// CHECK-LABEL: func.func @contradicting_casts(
// CHECK-NEXT: %cast = tensor.cast %arg0 : tensor<2xf32> to tensor<?xf32>
// CHECK-NEXT: %cast_0 = tensor.cast %arg1 : tensor<3xf32> to tensor<?xf32>
// CHECK-NEXT: %0 = linalg.copy ins(%cast : tensor<?xf32>) outs(%cast_0 : tensor<?xf32>) -> tensor<?xf32>
// CHECK-NEXT: return %0 : tensor<?xf32>
// CHECK-NEXT: }
func.func @contradicting_casts(%a: tensor<2xf32>, %b: tensor<3xf32>) -> tensor<?xf32> {
  %x = tensor.cast %a : tensor<2xf32> to tensor<?xf32>
  %y = tensor.cast %b : tensor<3xf32> to tensor<?xf32>
  %r = linalg.copy ins(%x : tensor<?xf32>) outs(%y : tensor<?xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}

// RUN: pyir-opt %s --transform-interpreter --cse --split-input-file | filecheck %s

// CHECK: #[[RAGGED:.*]] = affine_map<(d0) -> (-d0 + 10, 4)>
// CHECK: func @tile(%[[A:.*]]: tensor<10x6xf32>, %[[B:.*]]: tensor<6x8xf32>, %[[C:.*]]: tensor<10x8xf32>)
// CHECK: scf.for %[[I:.*]] = %c0 to %c10 step %c4 iter_args(%[[OUT:.*]] = %[[C]])
// CHECK-NEXT: %[[ROWS:.*]] = affine.min #[[RAGGED]](%[[I]])
// CHECK: tensor.extract_slice %[[A]][%[[I]], 0] [%[[ROWS]], 6] [1, 1]
// CHECK: tensor.extract_slice %[[OUT]][%[[I]], 0] [%[[ROWS]], 8] [1, 1]
// CHECK-NEXT: %[[TILE:.*]] = linalg.matmul {tiled}
// CHECK: tensor.insert_slice %[[TILE]] into %[[OUT]][%[[I]], 0] [%[[ROWS]], 8] [1, 1]
module attributes {transform.with_named_sequence} {
  func.func @tile(%a: tensor<10x6xf32>, %b: tensor<6x8xf32>, %c: tensor<10x8xf32>) -> tensor<10x8xf32> {
    %0 = linalg.matmul ins(%a, %b : tensor<10x6xf32>, tensor<6x8xf32>) outs(%c : tensor<10x8xf32>) -> tensor<10x8xf32>
    return %0 : tensor<10x8xf32>
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %tile, %loop = transform.structured.tile_using_for %matmul tile_sizes [4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.annotate %tile "tiled" : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK: {{\[\[\[}} IR printer: before ]]]
// CHECK-NEXT: func.func @slices({{.*}} {...}
// CHECK: func @slices(%[[SOURCE:.*]]: tensor<16x16xf32>)
// CHECK-NEXT: tensor.extract_slice %[[SOURCE]][7, 3] [2, 1] [6, 1] : tensor<16x16xf32> to tensor<2xf32>
// CHECK-NEXT: tensor.empty() : tensor<3xf32>
// CHECK-NEXT: tensor.empty() : tensor<32xf32>
// CHECK-NEXT: return
module attributes {transform.with_named_sequence} {
  func.func @slices(%source: tensor<16x16xf32>) -> (tensor<2xf32>, tensor<3xf32>, tensor<32xf32>) {
    %column = tensor.extract_slice %source[1, 3] [7, 1] [2, 1] : tensor<16x16xf32> to tensor<7xf32>
    %pair = tensor.extract_slice %column[3] [2] [3] : tensor<7xf32> to tensor<2xf32>
    %empty = tensor.empty() : tensor<4x8xf32>
    %part = tensor.extract_slice %empty[0, 0] [1, 3] [1, 1] : tensor<4x8xf32> to tensor<3xf32>
    %flat = tensor.collapse_shape %empty [[0, 1]] : tensor<4x8xf32> into tensor<32xf32>
    return %pair, %part, %flat : tensor<2xf32>, tensor<3xf32>, tensor<32xf32>
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.print %f {name = "before", skip_regions} : !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.linalg.tiling_canonicalization
      transform.apply_patterns.tensor.fold_tensor_empty
      transform.apply_patterns.tensor.merge_consecutive_insert_extract_slice
    } : !transform.any_op
    transform.yield
  }
}

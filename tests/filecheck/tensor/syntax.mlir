// RUN: pyir-opt %s --mlir-print-local-scope | filecheck %s
// RUN: pyir-opt %s --mlir-print-op-generic | pyir-opt --allow-unregistered-dialect --mlir-print-local-scope | filecheck %s

// CHECK-LABEL: func.func @making(
// CHECK-NEXT: %0 = tensor.empty(%arg0) : tensor<?x2xf32, "tag">
// CHECK-NEXT: %splat = tensor.splat %arg1[%arg0] : tensor<2x?xf32>
// CHECK-NEXT: %splat_0 = tensor.splat %arg1 : tensor<2xf32>
// CHECK-NEXT: %from_elements = tensor.from_elements %arg1, %arg1 : tensor<1x2xf32>
// CHECK-NEXT: %from_elements_1 = tensor.from_elements : tensor<0xf32>
// CHECK-NEXT: %generated = tensor.generate %arg0 {
// CHECK-NEXT: ^bb0(%arg3: index):
// CHECK-NEXT: tensor.yield %arg3 : index
// CHECK-NEXT: } {note} : tensor<?xindex>
// CHECK-NEXT: %generated_2 = tensor.generate {
// CHECK-NEXT: tensor.yield %arg1 : f32
// CHECK-NEXT: } : tensor<f32>
// CHECK-NEXT: %concat = tensor.concat dim(0) %arg2, %splat : (tensor<3x?xf32>, tensor<2x?xf32>) -> tensor<5x?xf32>
// CHECK-NEXT: %padded = tensor.pad %arg2 nofold low[1, %arg0] high[2, 0] {
// CHECK-NEXT: ^bb0(%arg3: index, %arg4: index):
// CHECK-NEXT: tensor.yield %arg1 : f32
// CHECK-NEXT: } {note} : tensor<3x?xf32> to tensor<6x?xf32>
// CHECK-NEXT: return
// CHECK-NEXT: }
func.func @making(%n: index, %x: f32, %t: tensor<3x?xf32>) {
  %a = tensor.empty(%n) : tensor<?x2xf32, "tag">
  %b = tensor.splat %x[%n] : tensor<2x?xf32>
  %c = tensor.splat %x : tensor<2xf32>
  %d = tensor.from_elements %x, %x : tensor<1x2xf32>
  %none = tensor.from_elements : tensor<0xf32>
  %e = tensor.generate %n {
  ^bb0(%i: index):
    tensor.yield %i : index
  } {note} : tensor<?xindex>
  %fixed = tensor.generate {
    tensor.yield %x : f32
  } : tensor<f32>
  %f = tensor.concat dim(0) %t, %b : (tensor<3x?xf32>, tensor<2x?xf32>) -> tensor<5x?xf32>
  %g = tensor.pad %t nofold low[1, %n] high[2, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } {note} : tensor<3x?xf32> to tensor<6x?xf32>
  return
}

// CHECK-LABEL: func.func @elements(
// CHECK-NEXT: %extracted = tensor.extract %arg0[%arg1, %arg1] : tensor<4x5xf32>
// CHECK-NEXT: %inserted = tensor.insert %extracted into %arg0[%arg1, %arg1] : tensor<4x5xf32>
// CHECK-NEXT: %cast = tensor.cast %arg0 : tensor<4x5xf32> to tensor<*xf32>
// CHECK-NEXT: %0 = tensor.bitcast %arg0 : tensor<4x5xf32> to tensor<4x5xui32>
// CHECK-NEXT: %dim = tensor.dim %cast, %arg1 : tensor<*xf32>
// CHECK-NEXT: %rank = tensor.rank %cast : tensor<*xf32>
// CHECK-NEXT: %gather = tensor.gather %arg0[%arg2] gather_dims([1]) : (tensor<4x5xf32>, tensor<7x1xi32>) -> tensor<7x4xf32>
// CHECK-NEXT: %scatter = tensor.scatter %gather into %arg0[%arg2] scatter_dims([1]) unique : (tensor<7x4xf32>, tensor<4x5xf32>, tensor<7x1xi32>) -> tensor<4x5xf32>
// CHECK-NEXT: return
// CHECK-NEXT: }
func.func @elements(%t: tensor<4x5xf32>, %i: index, %at: tensor<7x1xi32>) {
  %a = tensor.extract %t[%i, %i] : tensor<4x5xf32>
  %b = tensor.insert %a into %t[%i, %i] : tensor<4x5xf32>
  %c = tensor.cast %t : tensor<4x5xf32> to tensor<*xf32>
  %d = tensor.bitcast %t : tensor<4x5xf32> to tensor<4x5xui32>
  %e = tensor.dim %c, %i : tensor<*xf32>
  %f = tensor.rank %c : tensor<*xf32>
  %g = tensor.gather %t[%at] gather_dims([1]) : (tensor<4x5xf32>, tensor<7x1xi32>) -> tensor<7x4xf32>
  %h = tensor.scatter %g into %t[%at] scatter_dims([1]) unique : (tensor<7x4xf32>, tensor<4x5xf32>, tensor<7x1xi32>) -> tensor<4x5xf32>
  return
}

// CHECK-LABEL: func.func @slices(
// CHECK-NEXT: %extracted_slice = tensor.extract_slice %arg0[1, %arg1] [1, %arg1] [1, 2] {note} : tensor<4x?xf32> to tensor<?xf32>
// CHECK-NEXT: %inserted_slice = tensor.insert_slice %extracted_slice into %arg0[3, 0] [1, %arg1] [1, %arg1] : tensor<?xf32> into tensor<4x?xf32>
// CHECK-NEXT: %reshape = tensor.reshape %arg0(%arg2) : (tensor<4x?xf32>, tensor<?xindex>) -> tensor<*xf32>
// CHECK-NEXT: %expanded = tensor.expand_shape %arg0 {{\[\[}}0, 1], [2]] output_shape [2, 2, %arg1] : tensor<4x?xf32> into tensor<2x2x?xf32>
// CHECK-NEXT: %collapsed = tensor.collapse_shape %expanded {{\[\[}}0], [1, 2]] : tensor<2x2x?xf32> into tensor<2x?xf32>
// CHECK-NEXT: %0 = scf.forall (%arg3) in (4) shared_outs(%arg4 = %arg0) -> (tensor<4x?xf32>) {
// CHECK-NEXT: scf.forall.in_parallel {
// CHECK-NEXT: tensor.parallel_insert_slice %extracted_slice into %arg4[%arg3, 0] [1, %arg1] [1, 1] : tensor<?xf32> into tensor<4x?xf32>
// CHECK-NEXT: }
// CHECK-NEXT: }
// CHECK-NEXT: return
// CHECK-NEXT: }
func.func @slices(%t: tensor<4x?xf32>, %i: index, %shape: tensor<?xindex>) {
  %a = tensor.extract_slice %t[1, %i] [1, %i] [1, 2] {note} : tensor<4x?xf32> to tensor<?xf32>
  %b = tensor.insert_slice %a into %t[3, 0] [1, %i] [1, %i] : tensor<?xf32> into tensor<4x?xf32>
  %c = tensor.reshape %t(%shape) : (tensor<4x?xf32>, tensor<?xindex>) -> tensor<*xf32>
  %d = tensor.expand_shape %t [[0, 1], [2]] output_shape [2, 2, %i] : tensor<4x?xf32> into tensor<2x2x?xf32>
  %e = tensor.collapse_shape %d [[0], [1, 2]] : tensor<2x2x?xf32> into tensor<2x?xf32>
  %f = scf.forall (%row) in (4) shared_outs(%out = %t) -> tensor<4x?xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %a into %out[%row, 0] [1, %i] [1, 1] : tensor<?xf32> into tensor<4x?xf32>
    }
  }
  return
}

// RUN: pyir-opt %s --canonicalize --mlir-print-local-scope | filecheck %s

// CHECK-LABEL: func.func @sizes(
// CHECK-NEXT: %c2 = arith.constant 2 : index
// CHECK-NEXT: %0 = tensor.empty(%arg0) : tensor<3x?xf32>
// CHECK-NEXT: return %0, %arg0, %c2 : tensor<3x?xf32>, index, index
// CHECK-NEXT: }
func.func @sizes(%n: index) -> (tensor<3x?xf32>, index, index) {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %t = tensor.empty(%c3, %n) : tensor<?x?xf32>
  %known = tensor.cast %t : tensor<?x?xf32> to tensor<3x?xf32>
  %columns = tensor.dim %t, %c1 : tensor<?x?xf32>
  %rank = tensor.rank %t : tensor<?x?xf32>
  return %known, %columns, %rank : tensor<3x?xf32>, index, index
}

// CHECK-LABEL: func.func @cast_that_asserts(
// CHECK-NEXT: %cast = tensor.cast %arg0 : tensor<?x?xf32> to tensor<2x?xf32>
// CHECK-NEXT: %cast_0 = tensor.cast %cast : tensor<2x?xf32> to tensor<?x?xf32>
// CHECK-NEXT: return %cast_0 : tensor<?x?xf32>
// CHECK-NEXT: }
func.func @cast_that_asserts(%t: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %a = tensor.cast %t : tensor<?x?xf32> to tensor<2x?xf32>
  %b = tensor.cast %a : tensor<2x?xf32> to tensor<?x?xf32>
  return %b : tensor<?x?xf32>
}

// CHECK-LABEL: func.func @elements(
// CHECK-NEXT: %cst = arith.constant dense<[1, 0]> : tensor<2xindex>
// CHECK-NEXT: %c3_i32 = arith.constant 3 : i32
// CHECK-NEXT: %0 = arith.muli %arg3, %arg3 : index
// CHECK-NEXT: return %c3_i32, %arg1, %arg0, %0, %cst : i32, i32, i32, index, tensor<2xindex>
// CHECK-NEXT: }
func.func @elements(%x: i32, %y: i32, %t: tensor<4xi32>, %i: index) -> (i32, i32, i32, index, tensor<2xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %table = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>
  %a = tensor.extract %table[%c1, %c0] : tensor<2x2xi32>
  %listed = tensor.from_elements %x, %x, %y, %x : tensor<2x2xi32>
  %b = tensor.extract %listed[%c1, %c0] : tensor<2x2xi32>
  %changed = tensor.insert %x into %t[%c1] : tensor<4xi32>
  %c = tensor.extract %changed[%c1] : tensor<4xi32>
  %squares = tensor.generate {
  ^bb0(%k: index):
    %square = arith.muli %k, %k : index
    tensor.yield %square : index
  } : tensor<9xindex>
  %d = tensor.extract %squares[%i] : tensor<9xindex>
  %e = tensor.from_elements %c1, %c0 : tensor<2xindex>
  return %a, %b, %c, %d, %e : i32, i32, i32, index, tensor<2xindex>
}

// CHECK-LABEL: func.func @zero_of_the_other_sign(
// CHECK-NEXT: %cst = arith.constant dense<0.000000e+00> : tensor<2xf32>
// CHECK-NEXT: %cst_0 = arith.constant -0.000000e+00 : f32
// CHECK-NEXT: %inserted = tensor.insert %cst_0 into %cst[%arg0] : tensor<2xf32>
// CHECK-NEXT: return %inserted : tensor<2xf32>
// CHECK-NEXT: }
func.func @zero_of_the_other_sign(%i: index) -> tensor<2xf32> {
  %zeros = arith.constant dense<0.0> : tensor<2xf32>
  %negative = arith.constant -0.0 : f32
  %t = tensor.insert %negative into %zeros[%i] : tensor<2xf32>
  return %t : tensor<2xf32>
}

// CHECK-LABEL: func.func @constant_window(
// CHECK-NEXT: %extracted_slice = tensor.extract_slice %arg0[%arg2, 2] [1, 2] [1, 1] : tensor<8x8xf32> to tensor<2xf32>
// CHECK-NEXT: %inserted_slice = tensor.insert_slice %extracted_slice into %arg1[2, %arg2] [2, 1] [1, 1] : tensor<2xf32> into tensor<?x?xf32>
// CHECK-NEXT: return %inserted_slice : tensor<?x?xf32>
// CHECK-NEXT: }
func.func @constant_window(%t: tensor<8x8xf32>, %dest: tensor<?x?xf32>, %i: index) -> tensor<?x?xf32> {
  %c2 = arith.constant 2 : index
  %a = tensor.cast %t : tensor<8x8xf32> to tensor<?x?xf32>
  %part = tensor.extract_slice %a[%i, %c2] [1, %c2] [1, 1] : tensor<?x?xf32> to tensor<?xf32>
  %r = tensor.insert_slice %part into %dest[%c2, %i] [%c2, 1] [1, 1] : tensor<?xf32> into tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

// CHECK-LABEL: func.func @round_trips(
// CHECK-NEXT: return %arg0, %arg1 : tensor<8xf32>, tensor<2xf32>
// CHECK-NEXT: }
func.func @round_trips(%t: tensor<8xf32>, %part: tensor<2xf32>, %i: index) -> (tensor<8xf32>, tensor<2xf32>) {
  %a = tensor.extract_slice %t[%i] [2] [1] : tensor<8xf32> to tensor<2xf32>
  %b = tensor.insert_slice %a into %t[%i] [2] [1] : tensor<2xf32> into tensor<8xf32>
  %c = tensor.insert_slice %part into %t[%i] [2] [1] : tensor<2xf32> into tensor<8xf32>
  %d = tensor.extract_slice %c[%i] [2] [1] : tensor<8xf32> to tensor<2xf32>
  return %b, %d : tensor<8xf32>, tensor<2xf32>
}

// CHECK-LABEL: func.func @reshapes(
// CHECK-NEXT: %collapsed = tensor.collapse_shape %arg0 {{\[\[}}0, 1], [2]] : tensor<2x3x?xf32> into tensor<6x?xf32>
// CHECK-NEXT: return %collapsed : tensor<6x?xf32>
// CHECK-NEXT: }
func.func @reshapes(%t: tensor<2x3x?xf32>, %n: index) -> tensor<6x?xf32> {
  %a = tensor.collapse_shape %t [[0, 1, 2]] : tensor<2x3x?xf32> into tensor<?xf32>
  %b = tensor.expand_shape %a [[0, 1]] output_shape [6, %n] : tensor<?xf32> into tensor<6x?xf32>
  return %b : tensor<6x?xf32>
}

// CHECK-LABEL: func.func @other_split(
// CHECK-NEXT: %collapsed = tensor.collapse_shape %arg0 {{\[\[}}0, 1]] : tensor<?x?xf32> into tensor<?xf32>
// CHECK-NEXT: %expanded = tensor.expand_shape %collapsed {{\[\[}}0, 1]] output_shape [%arg1, %arg2] : tensor<?xf32> into tensor<?x?xf32>
// CHECK-NEXT: return %expanded : tensor<?x?xf32>
// CHECK-NEXT: }
func.func @other_split(%t: tensor<?x?xf32>, %m: index, %n: index) -> tensor<?x?xf32> {
  %a = tensor.collapse_shape %t [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
  %b = tensor.expand_shape %a [[0, 1]] output_shape [%m, %n] : tensor<?xf32> into tensor<?x?xf32>
  return %b : tensor<?x?xf32>
}

// CHECK-LABEL: func.func @paddings(
// CHECK-NEXT: %padded = tensor.pad %arg0 low[3] high[3] {
// CHECK-NEXT: ^bb0(%arg2: index):
// CHECK-NEXT: tensor.yield %arg1 : f32
// CHECK-NEXT: } : tensor<4xf32> to tensor<10xf32>
// CHECK-NEXT: %cast = tensor.cast %padded : tensor<10xf32> to tensor<?xf32>
// CHECK-NEXT: return %cast : tensor<?xf32>
// CHECK-NEXT: }
func.func @paddings(%t: tensor<4xf32>, %x: f32) -> tensor<?xf32> {
  %c2 = arith.constant 2 : index
  %a = tensor.pad %t low[1] high[0] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<4xf32> to tensor<5xf32>
  %b = tensor.pad %a low[%c2] high[3] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<5xf32> to tensor<?xf32>
  return %b : tensor<?xf32>
}

// CHECK-LABEL: func.func @concat(
// CHECK-NEXT: %cast = tensor.cast %arg0 : tensor<2x?xf32> to tensor<2x4xf32>
// CHECK-NEXT: %concat = tensor.concat dim(0) %cast, %arg1 : (tensor<2x4xf32>, tensor<3x4xf32>) -> tensor<5x4xf32>
// CHECK-NEXT: %cast_0 = tensor.cast %concat : tensor<5x4xf32> to tensor<?x?xf32>
// CHECK-NEXT: return %cast_0 : tensor<?x?xf32>
// CHECK-NEXT: }
func.func @concat(%a: tensor<2x?xf32>, %b: tensor<3x4xf32>) -> tensor<?x?xf32> {
  %r = tensor.concat dim(0) %a, %b : (tensor<2x?xf32>, tensor<3x4xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

// CHECK-LABEL: func.func @shift_by_padding(
// CHECK-NEXT: %padded = tensor.pad %arg0 low[1] high[-1] {
// CHECK-NEXT: ^bb0(%arg2: index):
// CHECK-NEXT: tensor.yield %arg1 : f32
// CHECK-NEXT: } : tensor<4xf32> to tensor<4xf32>
// CHECK-NEXT: return %padded : tensor<4xf32>
// CHECK-NEXT: }
func.func @shift_by_padding(%t: tensor<4xf32>, %x: f32) -> tensor<4xf32> {
  %r = tensor.pad %t low[1] high[-1] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<4xf32> to tensor<4xf32>
  return %r : tensor<4xf32>
}

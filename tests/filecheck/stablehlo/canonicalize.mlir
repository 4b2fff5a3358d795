// RUN: pyir-opt %s --canonicalize | filecheck %s --check-prefixes=CHECK,EXACT
// RUN: pyir-opt %s --stablehlo-target-independent-optimization | filecheck %s --check-prefixes=CHECK,LOOSE

// CHECK-LABEL: @zeros
// EXACT: %[[SUM:.*]] = stablehlo.add %arg0
// EXACT: return %[[SUM]], %arg0, %arg0
// LOOSE-NEXT: return %arg0, %arg0, %arg0
func.func @zeros(%x: tensor<f32>) -> (tensor<f32>, tensor<f32>, tensor<f32>) {
  %plus = stablehlo.constant dense<0.0> : tensor<f32>
  %minus = stablehlo.constant dense<-0.0> : tensor<f32>
  %0 = stablehlo.add %plus, %x : tensor<f32>
  %1 = stablehlo.add %x, %minus : tensor<f32>
  %2 = stablehlo.subtract %x, %plus : tensor<f32>
  return %0, %1, %2 : tensor<f32>, tensor<f32>, tensor<f32>
}

// CHECK-LABEL: @approximate
// EXACT: stablehlo.exponential
// LOOSE: dense<7.389056{{[0-9]*}}>
func.func @approximate() -> tensor<f32> {
  %two = stablehlo.constant dense<2.0> : tensor<f32>
  %0 = stablehlo.exponential %two : tensor<f32>
  return %0 : tensor<f32>
}

// CHECK-LABEL: @splats
// CHECK-DAG: dense<6> : tensor<1000000x1000000xi32>
// EXACT-DAG: stablehlo.concatenate
// LOOSE-DAG: dense<[3, 3, 4, 4]>
func.func @splats() -> (tensor<1000000x1000000xi32>, tensor<4xi32>) {
  %three = stablehlo.constant dense<3> : tensor<2xi32>
  %four = stablehlo.constant dense<4> : tensor<2xi32>
  %one = stablehlo.slice %three [0:1] : (tensor<2xi32>) -> tensor<1xi32>
  %wide = stablehlo.broadcast_in_dim %one, dims = [0] : (tensor<1xi32>) -> tensor<1000000x1000000xi32>
  %0 = stablehlo.add %wide, %wide : tensor<1000000x1000000xi32>
  %1 = stablehlo.concatenate %three, %four, dim = 0 : (tensor<2xi32>, tensor<2xi32>) -> tensor<4xi32>
  return %0, %1 : tensor<1000000x1000000xi32>, tensor<4xi32>
}

// CHECK-LABEL: @corner_values
// CHECK-DAG: %[[TRUE:.*]] = stablehlo.constant dense<true>
// CHECK-DAG: %[[MINUS:.*]] = stablehlo.constant dense<-0.0
// CHECK: %[[LAST:.*]] = stablehlo.slice %arg0 [7:8]
// CHECK: return %[[TRUE]], %[[TRUE]], %[[MINUS]], %[[LAST]]
func.func @corner_values(%x: tensor<8xf32>) -> (tensor<i1>, tensor<i1>, tensor<f32>, tensor<1xf32>) {
  %true = stablehlo.constant dense<true> : tensor<i1>
  %plus = stablehlo.constant dense<0.0> : tensor<f32>
  %minus = stablehlo.constant dense<-0.0> : tensor<f32>
  %far = stablehlo.constant dense<200> : tensor<ui8>
  %0 = stablehlo.add %true, %true : tensor<i1>
  %1 = stablehlo.compare LT, %minus, %plus, TOTALORDER : (tensor<f32>, tensor<f32>) -> tensor<i1>
  %2 = stablehlo.sign %minus : tensor<f32>
  %3 = stablehlo.dynamic_slice %x, %far, sizes = [1] : (tensor<8xf32>, tensor<ui8>) -> tensor<1xf32>
  return %0, %1, %2, %3 : tensor<i1>, tensor<i1>, tensor<f32>, tensor<1xf32>
}

// A stored 1 does not mean one.
// CHECK-LABEL: @quantized
// CHECK: stablehlo.multiply
!q = tensor<!quant.uniform<i8:f32, 0.5>>
func.func @quantized(%x: !q) -> !q {
  %half = stablehlo.constant() <{value = dense<1> : tensor<i8>}> : () -> !q
  %0 = stablehlo.multiply %x, %half : !q
  return %0 : !q
}

// CHECK-LABEL: @annotations
// CHECK-NEXT: stablehlo.abs %arg0 {mhlo.frontend_attributes = {a = "1", b = "2"}, mhlo.sharding = "{replicated}"}
// CHECK-NEXT: return
func.func @annotations(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = stablehlo.abs %x {mhlo.frontend_attributes = {a = "1"}} : tensor<2xf32>
  %1 = stablehlo.convert %0 {mhlo.frontend_attributes = {b = "2"}, mhlo.sharding = "{replicated}"} : tensor<2xf32>
  return %1 : tensor<2xf32>
}

// CHECK-LABEL: @known_shapes
// CHECK-NEXT: %[[WIDE:.*]] = stablehlo.broadcast_in_dim %arg0, dims = [] : (tensor<f32>) -> tensor<2x3xf32>
// CHECK-NEXT: %[[OLD:.*]] = stablehlo.convert %[[WIDE]] : (tensor<2x3xf32>) -> tensor<?x3xf32>
// CHECK-NEXT: %[[PAD:.*]] = stablehlo.pad %[[WIDE]], %arg0, low = [2, 3], high = [2, 3], interior = [2, 3]
// CHECK-NEXT: return %[[OLD]], %[[WIDE]], %[[PAD]]
func.func @known_shapes(%x: tensor<f32>) -> (tensor<?x3xf32>, tensor<2x3xf32>, tensor<?x?xf32>) {
  %shape = stablehlo.constant dense<[2, 3]> : tensor<2xi32>
  %0 = stablehlo.dynamic_broadcast_in_dim %x, %shape, dims = [] : (tensor<f32>, tensor<2xi32>) -> tensor<?x3xf32>
  %1 = stablehlo.dynamic_reshape %0, %shape : (tensor<?x3xf32>, tensor<2xi32>) -> tensor<2x3xf32>
  %2 = stablehlo.dynamic_pad %1, %x, %shape, %shape, %shape : (tensor<2x3xf32>, tensor<f32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<?x?xf32>
  return %0, %1, %2 : tensor<?x3xf32>, tensor<2x3xf32>, tensor<?x?xf32>
}

// CHECK-LABEL: @same_shapes
// CHECK-NEXT: %[[FLAT:.*]] = stablehlo.dynamic_reshape %arg0, %arg1
// CHECK-NEXT: %[[ABS:.*]] = stablehlo.abs %[[FLAT]]
// CHECK-NEXT: return %[[ABS]], %arg1
func.func @same_shapes(%x: tensor<?x?xf32>, %n: tensor<1xindex>) -> (tensor<?xf32>, tensor<1xindex>) {
  %own = shape.shape_of %x : tensor<?x?xf32> -> tensor<2xindex>
  %0 = stablehlo.dynamic_broadcast_in_dim %x, %own, dims = [0, 1] : (tensor<?x?xf32>, tensor<2xindex>) -> tensor<?x?xf32>
  %1 = stablehlo.dynamic_reshape %0, %n : (tensor<?x?xf32>, tensor<1xindex>) -> tensor<?xf32>
  %2 = stablehlo.abs %1 : tensor<?xf32>
  %3 = stablehlo.dynamic_reshape %2, %n : (tensor<?xf32>, tensor<1xindex>) -> tensor<?xf32>
  %4 = shape.shape_of %1 : tensor<?xf32> -> tensor<1xindex>
  return %3, %4 : tensor<?xf32>, tensor<1xindex>
}

// CHECK-LABEL: @extents
// CHECK: shape.const_shape [1, 3] : tensor<2xindex>
// CHECK: shape.broadcast %arg0, %0 : tensor<?xindex>, tensor<2xindex> -> tensor<?xindex>
// CHECK: shape.num_elements %1 : tensor<?xindex> -> index
func.func @extents(%a: tensor<?xindex>) -> index {
  %0 = shape.const_shape [1, 3] : tensor<2xindex>
  %1 = shape.broadcast %a, %0 : tensor<?xindex>, tensor<2xindex> -> tensor<?xindex>
  %2 = shape.num_elements %1 : tensor<?xindex> -> index
  return %2 : index
}

// CHECK-LABEL: @unused_reduction
// CHECK-NEXT: stablehlo.reduce(%arg1 init: %arg2) applies stablehlo.maximum
func.func @unused_reduction(%x: tensor<4xi8>, %y: tensor<4xi8>, %z: tensor<i8>) -> tensor<i8> {
  %0:2 = stablehlo.reduce(%x init: %z), (%y init: %z) across dimensions = [0] : (tensor<4xi8>, tensor<4xi8>, tensor<i8>, tensor<i8>) -> (tensor<i8>, tensor<i8>)
   reducer(%a: tensor<i8>, %b: tensor<i8>) (%c: tensor<i8>, %d: tensor<i8>) {
    %sum = stablehlo.add %a, %b : tensor<i8>
    %top = stablehlo.maximum %c, %d : tensor<i8>
    stablehlo.return %sum, %top : tensor<i8>, tensor<i8>
  }
  return %0#1 : tensor<i8>
}

// The maximum is of running minima, so it is not that of the elements.
// CHECK-LABEL: @crossed_reduction
// CHECK-NEXT: :2 = stablehlo.reduce
func.func @crossed_reduction(%x: tensor<4xi8>, %z: tensor<i8>) -> tensor<i8> {
  %0:2 = stablehlo.reduce(%x init: %z), (%x init: %z) across dimensions = [0] : (tensor<4xi8>, tensor<4xi8>, tensor<i8>, tensor<i8>) -> (tensor<i8>, tensor<i8>)
   reducer(%a: tensor<i8>, %b: tensor<i8>) (%c: tensor<i8>, %d: tensor<i8>) {
    %low = stablehlo.minimum %a, %b : tensor<i8>
    %top = stablehlo.maximum %a, %b : tensor<i8>
    stablehlo.return %low, %top : tensor<i8>, tensor<i8>
  }
  return %0#1 : tensor<i8>
}

// With no elements, the result is the initial value and not what the body returns.
// CHECK-LABEL: @possibly_empty_reduction
// CHECK-NEXT: %[[R:.*]] = stablehlo.reduce
// CHECK: return %[[R]], %arg3
func.func @possibly_empty_reduction(%x: tensor<?xi8>, %y: tensor<2xi8>, %z: tensor<i8>, %k: tensor<i8>) -> (tensor<i8>, tensor<i8>) {
  %0 = stablehlo.reduce(%x init: %z) across dimensions = [0] : (tensor<?xi8>, tensor<i8>) -> tensor<i8>
   reducer(%a: tensor<i8>, %b: tensor<i8>) { stablehlo.return %k : tensor<i8> }
  %1 = stablehlo.reduce(%y init: %z) across dimensions = [0] : (tensor<2xi8>, tensor<i8>) -> tensor<i8>
   reducer(%a: tensor<i8>, %b: tensor<i8>) { stablehlo.return %k : tensor<i8> }
  return %0, %1 : tensor<i8>, tensor<i8>
}

// CHECK-LABEL: @uniform_reductions
// CHECK: %[[ALL:.*]] = stablehlo.constant dense<true> : tensor<3xi1>
// CHECK: %[[NONE:.*]] = stablehlo.dynamic_broadcast_in_dim %arg1
// CHECK: return %[[ALL]], %[[NONE]]
func.func @uniform_reductions(%x: tensor<0x?xi8>, %z: tensor<i8>) -> (tensor<3xi1>, tensor<?xi8>) {
  %yes = stablehlo.constant dense<true> : tensor<3x5xi1>
  %no = stablehlo.constant dense<false> : tensor<i1>
  %0 = stablehlo.reduce(%yes init: %no) applies stablehlo.or across dimensions = [1] : (tensor<3x5xi1>, tensor<i1>) -> tensor<3xi1>
  %1 = stablehlo.reduce(%x init: %z) applies stablehlo.add across dimensions = [0] : (tensor<0x?xi8>, tensor<i8>) -> tensor<?xi8>
  return %0, %1 : tensor<3xi1>, tensor<?xi8>
}

// CHECK-LABEL: @taken_branch
// CHECK: stablehlo.custom_call @last
// EXACT-NOT: @first
// LOOSE: stablehlo.custom_call @first
// CHECK: return %arg1
func.func @taken_branch(%x: tensor<f32>, %y: tensor<f32>) -> tensor<f32> {
  %beyond = stablehlo.constant dense<5> : tensor<i32>
  %0 = "stablehlo.case"(%beyond) ({
    stablehlo.custom_call @first() {has_side_effect = true} : () -> ()
    stablehlo.return %x : tensor<f32>
  }, {
    stablehlo.custom_call @last() {has_side_effect = true} : () -> ()
    stablehlo.return %y : tensor<f32>
  }) : (tensor<i32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// CHECK-LABEL: @condition_with_effect
// CHECK: stablehlo.while(%iterArg = %arg0) : tensor<f32>
// CHECK: stablehlo.custom_call @tick
// CHECK: stablehlo.add %iterArg, %arg1
func.func @condition_with_effect(%x: tensor<f32>, %y: tensor<f32>) -> tensor<f32> {
  %0:2 = stablehlo.while(%a = %x, %b = %y) : tensor<f32>, tensor<f32>
  cond {
    stablehlo.custom_call @tick() {has_side_effect = true} : () -> ()
    %no = stablehlo.constant dense<false> : tensor<i1>
    stablehlo.return %no : tensor<i1>
  } do {
    %sum = stablehlo.add %a, %b : tensor<f32>
    stablehlo.return %sum, %b : tensor<f32>, tensor<f32>
  }
  return %0#0 : tensor<f32>
}

// CHECK-LABEL: @tuples_and_parts
// CHECK-NEXT: return %arg0, %arg1
func.func @tuples_and_parts(%t: tuple<tensor<f32>, tensor<f32>>, %x: tensor<f32>) -> (tuple<tensor<f32>, tensor<f32>>, tensor<f32>) {
  %a = stablehlo.get_tuple_element %t[0] : (tuple<tensor<f32>, tensor<f32>>) -> tensor<f32>
  %b = stablehlo.get_tuple_element %t[1] : (tuple<tensor<f32>, tensor<f32>>) -> tensor<f32>
  %0 = stablehlo.tuple %a, %b : tuple<tensor<f32>, tensor<f32>>
  %z = stablehlo.complex %a, %x : tensor<complex<f32>>
  %1 = stablehlo.imag %z : (tensor<complex<f32>>) -> tensor<f32>
  return %0, %1 : tuple<tensor<f32>, tensor<f32>>, tensor<f32>
}

// XLA makes NaN of the zero that this type lacks, and StableHLO's interpreter the least value.
// CHECK-LABEL: @no_zero
// CHECK: stablehlo.subtract
// CHECK: stablehlo.convert
func.func @no_zero() -> (tensor<f8E8M0FNU>, tensor<f8E8M0FNU>) {
  %four = stablehlo.constant dense<4.0> : tensor<f8E8M0FNU>
  %zero = stablehlo.constant dense<0> : tensor<i16>
  %0 = stablehlo.subtract %four, %four : tensor<f8E8M0FNU>
  %1 = stablehlo.convert %zero : (tensor<i16>) -> tensor<f8E8M0FNU>
  return %0, %1 : tensor<f8E8M0FNU>, tensor<f8E8M0FNU>
}

// CHECK-LABEL: @taken_apart
// CHECK-DAG: %[[HEAD:.*]] = stablehlo.concatenate %arg0, %arg1, dim
// CHECK-DAG: %[[TAIL:.*]] = stablehlo.slice %arg2 [1:3]
// CHECK-DAG: %[[ACROSS:.*]] = stablehlo.slice %[[HEAD]] [2:4]
// CHECK: return %arg1, %[[TAIL]], %[[ACROSS]]
func.func @taken_apart(%a: tensor<3xf32>, %b: tensor<2xf32>, %c: tensor<3xf32>) -> (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) {
  %all = stablehlo.concatenate %a, %b, %c, dim = 0 : (tensor<3xf32>, tensor<2xf32>, tensor<3xf32>) -> tensor<8xf32>
  %0 = stablehlo.slice %all [3:5] : (tensor<8xf32>) -> tensor<2xf32>
  %1 = stablehlo.slice %all [6:8] : (tensor<8xf32>) -> tensor<2xf32>
  %2 = stablehlo.slice %all [2:4] : (tensor<8xf32>) -> tensor<2xf32>
  return %0, %1, %2 : tensor<2xf32>, tensor<2xf32>, tensor<2xf32>
}

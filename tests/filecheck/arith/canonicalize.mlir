// RUN: pyir-opt %s --canonicalize | filecheck %s

// CHECK-LABEL: @identities
// CHECK-NEXT: return %arg0, %arg1
func.func @identities(%n: vector<2xi8>, %x: f32) -> (vector<2xi8>, f32) {
  %ones = arith.constant dense<255> : vector<2xi8>
  %lowest = arith.constant dense<-128> : vector<2xi8>
  %0 = arith.andi %ones, %n : vector<2xi8>
  %1 = arith.maxsi %0, %lowest : vector<2xi8>
  %negative_zero = arith.constant -0.0 : f32
  %nan = arith.constant 0x7FC00000 : f32
  %2 = arith.addf %x, %negative_zero : f32
  %3 = arith.minnumf %nan, %2 : f32
  return %1, %3 : vector<2xi8>, f32
}

// CHECK-LABEL: @signed_zeros
// CHECK: arith.addf
// CHECK-NEXT: arith.mulf %arg0, %cst fastmath<nnan> : f32
// CHECK-NEXT: return %0, %1, %cst
func.func @signed_zeros(%x: f32) -> (f32, f32, f32) {
  %zero = arith.constant 0.0 : f32
  %0 = arith.addf %x, %zero : f32
  %1 = arith.mulf %x, %zero fastmath<nnan> : f32
  %2 = arith.mulf %x, %zero fastmath<nnan,nsz> : f32
  return %0, %1, %2 : f32, f32, f32
}

// CHECK-LABEL: @nearly_one
// CHECK: arith.mulf
func.func @nearly_one(%x: f128) -> f128 {
  %factor = arith.constant 0x3FFF0000000000000000000000000001 : f128
  %0 = arith.mulf %x, %factor : f128
  return %0 : f128
}

// CHECK-LABEL: @poison_spreads
// CHECK-NEXT: %0 = ub.poison : f32
// CHECK-NEXT: return %0, %arg0
func.func @poison_spreads(%n: i8, %c: i1) -> (f32, i8) {
  %poison = ub.poison : i8
  %0 = arith.addi %n, %poison : i8
  %1 = arith.sitofp %0 : i8 to f32
  %2 = arith.select %c, %poison, %n : i8
  return %1, %2 : f32, i8
}

// CHECK-LABEL: @undefined_results_stay
// CHECK: arith.divsi
// CHECK-NEXT: arith.shli
// CHECK-NEXT: arith.divf
// CHECK-NEXT: arith.truncf
func.func @undefined_results_stay() -> (i8, i8, f4E2M1FN, f4E2M1FN) {
  %lowest = arith.constant -128 : i8
  %minus_one = arith.constant -1 : i8
  %zero = arith.constant 0.0 : f4E2M1FN
  %infinity = arith.constant 0x7F800000 : f32
  %0 = arith.divsi %lowest, %minus_one : i8
  %1 = arith.shli %lowest, %minus_one : i8
  %2 = arith.divf %zero, %zero : f4E2M1FN
  %3 = arith.truncf %infinity : f32 to f4E2M1FN
  return %0, %1, %2, %3 : i8, i8, f4E2M1FN, f4E2M1FN
}

// CHECK-LABEL: @no_constant_has_a_dynamic_shape
// CHECK-NEXT: arith.xori
// CHECK-NEXT: arith.cmpi
func.func @no_constant_has_a_dynamic_shape(%t: tensor<?xi8>) -> (tensor<?xi8>, tensor<?xi1>) {
  %0 = arith.xori %t, %t : tensor<?xi8>
  %1 = arith.cmpi eq, %t, %t : tensor<?xi8>
  return %0, %1 : tensor<?xi8>, tensor<?xi1>
}

// -100 + 100 + 80 fits, but 180 wraps to -76, and -100 + -76 overflows.
// CHECK-LABEL: @merged_offsets
// CHECK: arith.addi %arg0, %c-76_i8 overflow<nuw> : i8
func.func @merged_offsets(%n: i8) -> i8 {
  %a = arith.constant 100 : i8
  %b = arith.constant 80 : i8
  %0 = arith.addi %n, %a overflow<nsw, nuw> : i8
  %1 = arith.addi %0, %b overflow<nsw, nuw> : i8
  return %1 : i8
}

// CHECK-LABEL: @index_round_trips
// CHECK-NEXT: arith.index_cast %arg0 : index to i8
// CHECK-NEXT: %1 = arith.index_cast %0 : i8 to index
// CHECK-NEXT: return %1, %arg1
func.func @index_round_trips(%i: index, %n: i8) -> (index, i8) {
  %0 = arith.index_cast %i : index to i8
  %1 = arith.index_cast %0 : i8 to index
  %2 = arith.index_castui %n : i8 to index
  %3 = arith.index_castui %2 : index to i8
  return %1, %3 : index, i8
}

// CHECK-LABEL: @extended
// CHECK: %0 = arith.addi %arg0, %arg0 : index
// CHECK-NEXT: %1 = arith.cmpi slt, %arg0, %c0 : index
// CHECK-NEXT: %2 = arith.index_cast %1 : i1 to index
// CHECK-NEXT: return %0, %2, %c1_i8, %c-2_i8
func.func @extended(%i: index) -> (index, index, i8, i8) {
  %one = arith.constant 1 : index
  %most = arith.constant 255 : i8
  %0:2 = arith.addui_extended %i, %i : index, i1
  %1:2 = arith.mulsi_extended %one, %i : index
  %2:2 = arith.mului_extended %most, %most : i8
  return %0#0, %1#1, %2#0, %2#1 : index, index, i8, i8
}

// CHECK-LABEL: @compare_as_integers
// CHECK: arith.cmpi slt, %arg0, %c-2_i16 : i16
func.func @compare_as_integers(%n: i16) -> i1 {
  %bound = arith.constant -2.25 : f32
  %0 = arith.sitofp %n : i16 to f32
  %1 = arith.cmpf ole, %0, %bound : f32
  return %1 : i1
}

// CHECK-LABEL: @float_casts
// CHECK-NEXT: %0 = arith.uitofp %arg0 : i16 to bf16
// CHECK-NEXT: %1 = arith.bitcast %arg0 : i16 to bf16
// CHECK-NEXT: return %0, %1, %arg1
func.func @float_casts(%n: i16, %x: f32) -> (bf16, bf16, f32) {
  %0 = arith.uitofp %n : i16 to f32
  %1 = arith.truncf %0 : f32 to bf16
  %2 = arith.bitcast %n : i16 to f16
  %3 = arith.bitcast %2 : f16 to bf16
  %4 = arith.truncf %x fastmath<contract> : f32 to f16
  %5 = arith.extf %4 fastmath<contract> : f16 to f32
  return %1, %3, %5 : bf16, bf16, f32
}

// In a module, a value may feed itself.
// CHECK: %[[LOOP:.*]] = arith.addi %[[LOOP]], %c1_i8
module {
  %step = arith.constant 1 : i8
  %loop = arith.addi %loop, %step : i8
}

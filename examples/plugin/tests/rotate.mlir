// RUN: pyir-opt %s --canonicalize | filecheck %s
// RUN: pyir-opt %s --canonicalize --lower-bits | filecheck %s --check-prefix=LOWERED

// CHECK-LABEL: @merged
// CHECK-NEXT: bits.rotate %arg0 by 3 : i8
// CHECK-NEXT: return
// LOWERED-LABEL: @merged
// LOWERED: %[[HIGH:.*]] = arith.shli %arg0, %c3_i8
// LOWERED: %[[LOW:.*]] = arith.shrui %arg0, %c5_i8
// LOWERED: arith.ori %[[HIGH]], %[[LOW]]
func.func @merged(%x: i8) -> i8 {
  %0 = bits.rotate %x by 1 : i8
  %1 = bits.rotate %0 by 2 : i8
  return %1 : i8
}

// CHECK-LABEL: @full_turn
// CHECK-NEXT: return %arg0
func.func @full_turn(%x: i8) -> i8 {
  %0 = bits.rotate %x by 5 : i8
  %1 = bits.rotate %0 by 3 : i8
  return %1 : i8
}

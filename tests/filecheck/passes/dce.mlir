// RUN: pyir-opt %s --dce | filecheck %s

// CHECK-LABEL: @f
// CHECK-NEXT: arith.constant 0
// CHECK-NEXT: arith.addi
// CHECK-NEXT: cf.br ^bb1
// CHECK-NEXT: ^bb1:
// CHECK-NEXT: cf.cond_br %arg1, ^bb1, ^bb2
// CHECK-NEXT: ^bb2:
// CHECK-NEXT: return
// CHECK-NEXT: }
func.func @f(%a: i32, %c: i1) -> i32 {
  %zero = arith.constant 0 : i32
  %not_folded = arith.addi %a, %zero : i32
  %0 = arith.muli %a, %a : i32
  %1 = arith.muli %0, %0 : i32
  cf.br ^loop(%a : i32)
^loop(%count: i32):
  %next = arith.addi %count, %a : i32
  cf.cond_br %c, ^loop(%next : i32), ^done
^done:
  return %not_folded : i32
^unreachable:
  return %a : i32
}

// RUN: pyir-opt %s --loop-invariant-code-motion | filecheck %s

// CHECK-LABEL: @nest
// CHECK-NEXT: arith.muli %arg1, %arg1
// CHECK-NEXT: arith.addi
// CHECK-NEXT: scf.for
// CHECK-NEXT: arith.subi
// CHECK-NEXT: scf.for
// CHECK-NEXT: arith.divui
// CHECK-NEXT: memref.load
// CHECK-NEXT: memref.store
func.func @nest(%m: memref<?xindex>, %n: index) {
  scf.for %i = %n to %n step %n {
    scf.for %j = %n to %n step %n {
      %square = arith.muli %n, %n : index
      %sum = arith.addi %square, %n : index
      %outer = arith.subi %sum, %i : index
      %may_trap = arith.divui %outer, %n : index
      %may_change = memref.load %m[%n] : memref<?xindex>
      memref.store %may_trap, %m[%may_change] : memref<?xindex>
    }
  }
  return
}

// CHECK-LABEL: @regions
// CHECK-NEXT: scf.if
// CHECK: scf.for
// CHECK-NEXT: scf.if
func.func @regions(%m: memref<?xindex>, %n: index, %c: i1) {
  scf.for %i = %n to %n step %n {
    %fixed = scf.if %c -> index {
      %0 = arith.muli %n, %n : index
      scf.yield %0 : index
    } else {
      scf.yield %n : index
    }
    %varying = scf.if %c -> index {
      scf.yield %i : index
    } else {
      scf.yield %n : index
    }
    memref.store %fixed, %m[%varying] : memref<?xindex>
  }
  return
}

// RUN: pyir-opt %s --cse --allow-unregistered-dialect | filecheck %s

// CHECK-LABEL: @commutative
// CHECK-NEXT: %[[SUM:.*]] = arith.addi %arg0, %arg1
// CHECK-NEXT: %[[AB:.*]] = arith.subi %arg0, %arg1
// CHECK-NEXT: %[[BA:.*]] = arith.subi %arg1, %arg0
// CHECK-NEXT: return %[[SUM]], %[[SUM]], %[[AB]], %[[BA]]
func.func @commutative(%a: i32, %b: i32) -> (i32, i32, i32, i32) {
  %0 = arith.addi %a, %b : i32
  %1 = arith.addi %b, %a : i32
  %2 = arith.subi %a, %b : i32
  %3 = arith.subi %b, %a : i32
  %unused = arith.muli %a, %a : i32
  return %0, %1, %2, %3 : i32, i32, i32, i32
}

// CHECK-LABEL: @only_equal_properties
// CHECK-NEXT: arith.constant 0.0
// CHECK-NEXT: arith.constant -0.0
// CHECK-NEXT: arith.addi %arg0, %arg0 : i32
// CHECK-NEXT: arith.addi %arg0, %arg0 overflow<nsw>
// CHECK-NEXT: arith.addi %arg0, %arg0 {my.tag}
func.func @only_equal_properties(%a: i32) -> (f32, f32, i32, i32, i32) {
  %0 = arith.constant 0.0 : f32
  %1 = arith.constant -0.0 : f32
  %2 = arith.addi %a, %a : i32
  %3 = arith.addi %a, %a overflow<nsw> : i32
  %4 = arith.addi %a, %a {my.tag} : i32
  return %0, %1, %2, %3, %4 : f32, f32, i32, i32, i32
}

// CHECK-LABEL: @dominance
// CHECK-NEXT: %[[TOP:.*]] = arith.muli
// CHECK: ^bb1:
// CHECK-NEXT: arith.xori %[[TOP]], %arg0
// CHECK: ^bb2:
// CHECK-NEXT: arith.xori %[[TOP]], %arg0
func.func @dominance(%a: i32, %c: i1) -> i32 {
  %0 = arith.muli %a, %a : i32
  cf.cond_br %c, ^left, ^right
^left:
  %1 = arith.muli %a, %a : i32
  %2 = arith.xori %1, %a : i32
  return %2 : i32
^right:
  %3 = arith.xori %0, %a : i32
  return %3 : i32
}

// CHECK-LABEL: @reads
// CHECK-NEXT: %[[OLD:.*]] = memref.load
// CHECK-NEXT: scf.if
// CHECK-NEXT: memref.store %[[OLD]]
// CHECK-NEXT: }
// CHECK-NEXT: %[[NEW:.*]] = memref.load
// CHECK-NEXT: "my.unknown"
// CHECK-NEXT: %[[LAST:.*]] = memref.load
// CHECK-NEXT: return %[[OLD]], %[[NEW]], %[[LAST]]
func.func @reads(%m: memref<i32>, %c: i1) -> (i32, i32, i32) {
  %0 = memref.load %m[] : memref<i32>
  %1 = memref.load %m[] : memref<i32>
  scf.if %c {
    memref.store %1, %m[] : memref<i32>
  }
  %2 = memref.load %m[] : memref<i32>
  "my.unknown"() : () -> ()
  %3 = memref.load %m[] : memref<i32>
  return %0, %2, %3 : i32, i32, i32
}

// CHECK-LABEL: @regions
// CHECK: %[[FIRST:.*]] = scf.if
// CHECK: %[[OTHER:.*]] = scf.if
// CHECK-NOT: scf.if
// CHECK: return %[[FIRST]], %[[FIRST]], %[[OTHER]]
func.func @regions(%a: i32, %b: i32, %c: i1) -> (i32, i32, i32) {
  %0 = scf.if %c -> i32 {
    %x = arith.muli %a, %b : i32
    scf.yield %x : i32
  } else {
    scf.yield %a : i32
  }
  %1 = scf.if %c -> i32 {
    %x = arith.muli %a, %b : i32
    scf.yield %x : i32
  } else {
    scf.yield %a : i32
  }
  %2 = scf.if %c -> i32 {
    %x = arith.muli %a, %b : i32
    scf.yield %x : i32
  } else {
    scf.yield %b : i32
  }
  return %0, %1, %2 : i32, i32, i32
}

// An unknown op may be isolated from above.
// CHECK-LABEL: @unknown_region
// CHECK-NEXT: arith.constant 1
// CHECK-NEXT: "my.region"
// CHECK-NEXT: arith.constant 1
func.func @unknown_region() -> i32 {
  %0 = arith.constant 1 : i32
  "my.region"() ({
    %1 = arith.constant 1 : i32
    "my.yield"(%1) : (i32) -> ()
  }) : () -> ()
  return %0 : i32
}

// Conditionals of one size are merged only if they have the same contents.
// CHECK-LABEL: @same_outline
// CHECK: %[[SUM:.*]] = scf.if
// CHECK: %[[PRODUCT:.*]] = scf.if
// CHECK-NOT: scf.if
// CHECK: return %[[SUM]], %[[PRODUCT]], %[[PRODUCT]], %[[SUM]]
func.func @same_outline(%c: i1, %a: i32) -> (i32, i32, i32, i32) {
  %0 = scf.if %c -> i32 { %x = arith.addi %a, %a : i32  scf.yield %x : i32 } else { scf.yield %a : i32 }
  %1 = scf.if %c -> i32 { %x = arith.muli %a, %a : i32  scf.yield %x : i32 } else { scf.yield %a : i32 }
  %2 = scf.if %c -> i32 { %x = arith.muli %a, %a : i32  scf.yield %x : i32 } else { scf.yield %a : i32 }
  %3 = scf.if %c -> i32 { %x = arith.addi %a, %a : i32  scf.yield %x : i32 } else { scf.yield %a : i32 }
  return %0, %1, %2, %3 : i32, i32, i32, i32
}

// CHECK-LABEL: @write_deep_within
// CHECK: %[[BEFORE:.*]] = memref.load
// CHECK: memref.store
// CHECK: %[[AFTER:.*]] = memref.load
// CHECK: return %[[BEFORE]], %[[AFTER]]
func.func @write_deep_within(%c: i1, %m: memref<i32>, %a: i32) -> (i32, i32) {
  %0 = memref.load %m[] : memref<i32>
  scf.if %c { scf.if %c { scf.if %c { memref.store %a, %m[] : memref<i32> } } }
  %1 = memref.load %m[] : memref<i32>
  return %0, %1 : i32, i32
}

// RUN: pyir-opt %s --inline --split-input-file --allow-unregistered-dialect | filecheck %s

// CHECK-NOT: @double
// CHECK-LABEL: @folds_after_inlining
// CHECK-NEXT: %[[C:.*]] = arith.constant 12
// CHECK-NEXT: return %[[C]]
func.func private @double(%a: i32) -> i32 {
  %0 = arith.addi %a, %a : i32
  return %0 : i32
}
func.func @folds_after_inlining() -> i32 {
  %0 = arith.constant 3 : i32
  %1 = call @double(%0) : (i32) -> i32
  %2 = call @double(%1) : (i32) -> i32
  return %2 : i32
}

// -----

// CHECK-LABEL: func.func private @choose
// CHECK-LABEL: @several_blocks
// CHECK-NEXT: cf.cond_br
// CHECK: call @effect
// CHECK: scf.for
// CHECK-NEXT: func.call @choose
func.func private @effect()
func.func private @choose(%c: i1) {
  cf.cond_br %c, ^yes, ^no
^yes:
  call @effect() : () -> ()
  return
^no:
  return
}
func.func @several_blocks(%c: i1, %low: index, %high: index, %step: index) {
  call @choose(%c) : (i1) -> ()
  scf.for %i = %low to %high step %step {
    func.call @choose(%c) : (i1) -> ()
  }
  return
}

// -----

// CHECK-LABEL: @left_alone
// CHECK-NEXT: call @recursive
// CHECK-NEXT: call @marked
// CHECK-NEXT: call @plain() {no_inline}
// CHECK-NEXT: call @unknown
func.func @left_alone() {
  call @recursive() : () -> ()
  call @marked() : () -> ()
  call @plain() {no_inline} : () -> ()
  call @unknown() : () -> ()
  return
}
func.func private @recursive() {
  call @recursive() : () -> ()
  return
}
func.func private @marked() attributes {no_inline} { return }
func.func private @plain() { return }
func.func private @unknown() {
  "my.op"() : () -> ()
  return
}

// -----

// A function that is still mentioned stays.
// CHECK-LABEL: func.func private @target
// CHECK-LABEL: @through_a_value
// CHECK-NEXT: constant @target
// CHECK-NEXT: return
func.func private @target() { return }
func.func @through_a_value() -> (() -> ()) {
  %f = constant @target : () -> ()
  call_indirect %f() : () -> ()
  return %f : () -> ()
}

// -----

// A loaded value is no affine symbol, except at the top level of a function.
// CHECK-LABEL: @needs_top_level
// CHECK: scf.for
// CHECK-NEXT: func.call @indirect
func.func private @indirect(%m: memref<?xindex>) {
  %i = affine.load %m[0] : memref<?xindex>
  affine.store %i, %m[symbol(%i)] : memref<?xindex>
  return
}
func.func @needs_top_level(%m: memref<?xindex>, %low: index, %high: index, %step: index) {
  scf.for %i = %low to %high step %step {
    func.call @indirect(%m) : (memref<?xindex>) -> ()
  }
  return
}

// RUN: pyir-opt %s --inline --mlir-print-debuginfo --mlir-print-local-scope | filecheck %s
// RUN: pyir-opt %s --strip-debuginfo --mlir-print-debuginfo --mlir-print-local-scope | filecheck %s --check-prefix=STRIP

// CHECK: arith.muli {{.*}} loc(callsite("square" at "caller"))
// STRIP: @square(%arg0: i32 loc(unknown))
// STRIP-NOT: loc("
func.func private @square(%a: i32) -> i32 {
  %0 = arith.muli %a, %a : i32 loc("square")
  return %0 : i32
}
func.func @main(%a: i32) -> i32 {
  %0 = call @square(%a) : (i32) -> i32 loc("caller")
  return %0 : i32
}

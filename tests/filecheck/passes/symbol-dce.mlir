// RUN: pyir-opt %s --symbol-dce --allow-unregistered-dialect --split-input-file --verify-diagnostics | filecheck %s

// CHECK: module {
// CHECK-NEXT: func.func private @called
// CHECK-NEXT: func.func private @in_attribute
// CHECK-NEXT: func.func @main
// CHECK: module @inner
// CHECK-NEXT: func.func nested @reached
// CHECK-NEXT: }
// CHECK-NEXT: }
func.func private @unused()
func.func private @called()
func.func private @in_attribute()
func.func private @cycle() {
  call @cycle() : () -> ()
  call @unused() : () -> ()
  return
}
func.func @main() attributes {my.refs = [{deep = @in_attribute}, @inner::@reached]} {
  call @called() : () -> ()
  return
}
module @inner attributes {sym_visibility = "private"} {
  func.func nested @reached()
  func.func nested @unreached()
}
module @dead attributes {sym_visibility = "private"} {
  func.func @public_in_a_dead_table() { return }
}

// -----

// expected-error @below {{potentially unknown symbol table}}
func.func @unsure() {
  "my.scope"() ({}) : () -> ()
  return
}

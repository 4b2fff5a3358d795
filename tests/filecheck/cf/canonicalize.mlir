// RUN: pyir-opt %s --canonicalize --allow-unregistered-dialect | filecheck %s
// RUN: pyir-opt %s --mlir-print-op-generic --allow-unregistered-dialect \
// RUN:   | pyir-opt --canonicalize --allow-unregistered-dialect | filecheck %s

// CHECK-LABEL: @diamond
// CHECK-NEXT: cf.assert %arg0, "may fail"
// CHECK-NEXT: %0 = arith.select %arg0, %arg1, %arg2 : i8
// CHECK-NEXT: return %0
func.func @diamond(%c: i1, %a: i8, %b: i8) -> i8 {
  %true = arith.constant true
  cf.assert %true, "cannot fail"
  cf.assert %c, "may fail"
  cf.cond_br %c, ^left, ^right(%b : i8)
^left:
  cf.br ^join(%a : i8)
^right(%passed: i8):
  cf.br ^join(%passed : i8)
^join(%result: i8):
  return %result : i8
}

// CHECK-LABEL: @condition_is_known
// CHECK: cf.cond_br %arg0 weights([9, 1]), ^bb1, ^bb2
// CHECK: "t.use"(%true)
// CHECK-NEXT: return
// CHECK: "t.use"(%false)
func.func @condition_is_known(%c: i1) {
  cf.cond_br %c weights([9, 1]), ^yes, ^hop
^yes:
  "t.use"(%c) : (i1) -> ()
  cf.cond_br %c, ^end, ^yes_again
^yes_again:
  "t.never"() : () -> ()
  return
^end:
  return
^hop:
  cf.br ^no
^no:
  "t.use"(%c) : (i1) -> ()
  return
}

// CHECK-LABEL: @unreachable_side
// CHECK-NEXT: return
func.func @unreachable_side(%c: i1) {
  cf.cond_br %c, ^doomed, ^end
^doomed:
  ub.unreachable
^end:
  return
}

// CHECK-LABEL: @endless_ring
// CHECK: cf.cond_br
// CHECK: cf.br
func.func @endless_ring(%c: i1) {
  cf.cond_br %c, ^ping, ^pong
^ping:
  cf.br ^pong
^pong:
  cf.br ^ping
}

// CHECK-LABEL: @nested_switches
// CHECK-NEXT: cf.switch %arg0 : i8, [
// CHECK-NEXT:   default: ^bb1,
// CHECK-NEXT:   255: ^bb2
// CHECK-NEXT: ]
// CHECK: cf.switch %arg0 : i8, [
// CHECK-NEXT:   default: ^bb3(%arg0 : i8),
// CHECK-NEXT:   2: ^bb3(%arg1 : i8)
// CHECK-NEXT: ]
// CHECK: "t.minus_one"
// CHECK-NEXT: cf.br ^bb3(%arg2 : i8)
func.func @nested_switches(%n: i8, %a: i8, %b: i8) -> i8 {
  cf.switch %n : i8, [default: ^other, 7: ^other, -1: ^minus_one]
^other:
  cf.switch %n : i8, [default: ^end(%n : i8), -1: ^end(%b : i8), 2: ^end(%a : i8)]
^minus_one:
  "t.minus_one"() : () -> ()
  cf.switch %n : i8, [default: ^end(%a : i8), 255: ^end(%b : i8)]
^end(%result: i8):
  return %result : i8
}

// Dropping only the first case would uncover the second.
// CHECK-LABEL: @repeated_case
// CHECK-NEXT: return %arg1
func.func @repeated_case(%n: i8, %a: i8, %b: i8) -> i8 {
  cf.switch %n : i8, [default: ^end(%a : i8), 1: ^end(%a : i8), 1: ^end(%b : i8)]
^end(%result: i8):
  return %result : i8
}

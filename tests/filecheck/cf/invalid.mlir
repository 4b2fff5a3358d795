// RUN: pyir-opt %s --split-input-file --verify-diagnostics

func.func @f(%c: i1) {
  // expected-error @below {{expects 2 branch weights}}
  cf.cond_br %c weights([1]), ^end, ^end
^end:
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error @below {{cannot all be zero}}
  cf.cond_br %c weights([0, 0]), ^end, ^end
^end:
  return
}

// -----

func.func @f(%n: f32) {
  // expected-error @below {{expected IntegerType, not 'f32'}}
  cf.switch %n : f32, [default: ^end]
^end:
  return
}

// -----

func.func @f(%n: i8) {
  // expected-error @below {{passes 1 operands to successor #1}}
  cf.switch %n : i8, [default: ^end, 1: ^end(%n : i8)]
^end:
  return
}

// -----

func.func @f(%n: i8) {
  // expected-error @below {{has 0 case values for 1 destinations}}
  "cf.switch"(%n)[^end, ^end] <{case_operand_segments = array<i32: 0>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i8) -> ()
^end:
  return
}

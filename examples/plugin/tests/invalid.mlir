// RUN: pyir-opt %s --verify-diagnostics

func.func @too_far(%x: i8) -> i8 {
  // expected-error @below {{must rotate by less than the width}}
  %0 = bits.rotate %x by 8 : i8
  return %0 : i8
}

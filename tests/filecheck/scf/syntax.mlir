// RUN: pyir-opt %s | filecheck %s
// RUN: pyir-opt %s --mlir-print-op-generic | pyir-opt | filecheck %s

// CHECK-LABEL: func @sequential
func.func @sequential(%n: index, %c: i1, %x: f32, %k: i8) {
  // CHECK: %0 = scf.for unsigned %arg4 = %arg3 to %arg3 step %arg3 iter_args(%arg5 = %arg2) -> (f32) : i8 {
  // CHECK-NEXT: scf.if %arg1 -> (f32) {
  // CHECK: } else {
  // CHECK: } {inner}
  // CHECK: } {outer}
  %r = scf.for unsigned %i = %k to %k step %k iter_args(%y = %x) -> f32 : i8 {
    %z = scf.if %c -> f32 { scf.yield %y : f32 } else { scf.yield %x : f32 } {inner}
    scf.yield %z : f32
  } {outer}
  // CHECK-NEXT: scf.for %arg4 = %arg0 to %arg0 step %arg0 {
  // CHECK-NEXT: scf.if %arg1 {
  // CHECK-NEXT: {{^ *}}}{{$}}
  scf.for %i = %n to %n step %n : index { scf.if %c {} scf.yield }
  // CHECK: scf.while (%arg4 = %arg2) : (f32) -> i8 {
  // CHECK-NEXT: scf.condition(%arg1) %arg3 : i8
  // CHECK-NEXT: } do {
  // CHECK-NEXT: ^bb0(%arg4: i8):
  // CHECK: } attributes {note}
  %w = scf.while (%p = %x) : (f32) -> i8 {
    scf.condition(%c) %k : i8
  } do {
  ^body(%q: i8):
    scf.yield %x : f32
  } attributes {note}
  // CHECK-NEXT: scf.execute_region -> f32 no_inline {
  %e = scf.execute_region -> f32 no_inline { scf.yield %x : f32 }
  // CHECK: scf.index_switch %arg0
  // CHECK-NEXT: case -1 {
  // CHECK-NEXT: scf.yield
  // CHECK: default {
  // CHECK-NEXT: }
  scf.index_switch %n case -1 { scf.yield } default {}
  return
}

// CHECK-LABEL: func @parallel
func.func @parallel(%n: index, %x: f32, %t: tensor<4xf32>) {
  // CHECK: scf.parallel (%arg3) = (%arg0) to (%arg0) step (%arg0) init (%arg1) -> f32 {
  // CHECK-NEXT: scf.reduce(%arg1 : f32) {
  // CHECK: scf.reduce.return %arg4 : f32
  %p = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {
    scf.reduce(%x : f32) { ^bb0(%a: f32, %b: f32): scf.reduce.return %a : f32 }
  }
  // CHECK: scf.forall (%arg3, %arg4) in (%arg0, 3) {
  // CHECK-NEXT: }
  scf.forall (%i, %j) = (0, 0) to (%n, 3) step (1, 1) {}
  // CHECK: scf.forall (%arg3) = (1) to (%arg0) step (2) shared_outs(%arg4 = %arg2) -> (tensor<4xf32>) {
  // CHECK-NEXT: scf.forall.in_parallel {
  %o = scf.forall (%i) = (1) to (%n) step (2) shared_outs(%u = %t) -> tensor<4xf32> {}
  return
}

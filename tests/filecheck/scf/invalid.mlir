// RUN: pyir-opt %s --split-input-file --verify-diagnostics

func.func @yield_type(%n: index, %x: f32) {
  // expected-error @+1 {{expects yielded values of types (f32), not (index)}}
  %r = scf.for %i = %n to %n step %n iter_args(%y = %x) -> f32 {
    scf.yield %i : index
  }
  return
}

// -----

func.func @no_else(%c: i1) {
  // expected-error @+1 {{must have an else block}}
  %r = scf.if %c -> i1 { scf.yield %c : i1 }
  return
}

// -----

func.func @wrong_terminator(%c: i1) {
  // expected-error @+1 {{to terminate with 'scf.condition'}}
  scf.while : () -> () { scf.yield } do { scf.yield }
  return
}

// -----

func.func @forwarded_count(%c: i1) {
  // expected-error @+1 {{expects forwarded values of types (), not (i1)}}
  scf.while : () -> () { scf.condition(%c) %c : i1 } do { scf.yield }
  return
}

// -----

func.func @repeated_case(%n: index) {
  // expected-error @+1 {{duplicate case value}}
  scf.index_switch %n case 1 { scf.yield } case 1 { scf.yield } default {}
  return
}

// -----

func.func @zero_step(%n: index) {
  %zero = arith.constant 0 : index
  // expected-error @+1 {{step operand must be positive}}
  scf.parallel (%i) = (%n) to (%n) step (%zero) {}
  return
}

// -----

func.func @foreign_destination(%part: tensor<1xf32>, %t: tensor<4xf32>) {
  %r = scf.forall (%i) in (4) shared_outs(%o = %t) -> tensor<4xf32> {
    scf.forall.in_parallel {
      // expected-error @+1 {{may only insert into an output block argument}}
      tensor.parallel_insert_slice %part into %t[%i] [1] [1] : tensor<1xf32> into tensor<4xf32>
    }
  }
  return
}

// -----

func.func @stray_yield() {
  // expected-error @+1 {{expects parent op}}
  scf.yield
}

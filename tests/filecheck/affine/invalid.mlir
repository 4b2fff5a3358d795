// RUN: pyir-opt %s --split-input-file --verify-diagnostics

func.func @counter_as_symbol(%m: memref<8xf32>) {
  affine.for %i = 0 to 8 {
    // expected-error @+1 {{operand cannot be used as a symbol}}
    %x = affine.load %m[symbol(%i)] : memref<8xf32>
  }
  return
}

// -----

func.func @loaded_subscript(%m: memref<8xindex>) {
  affine.for %i = 0 to 8 {
    %j = affine.load %m[%i] : memref<8xindex>
    // expected-error @+1 {{operand cannot be used as a dimension id}}
    affine.store %i, %m[%j] : memref<8xindex>
  }
  return
}

// -----

func.func @sizes_within_a_loop(%n: index) {
  %zero = arith.constant 0 : index
  affine.for %i = 0 to 8 {
    %twice = arith.addi %n, %n : index
    %fixed = memref.alloc(%twice) : memref<?xf32>
    %same = memref.dim %fixed, %zero : memref<?xf32>
    affine.for %j = 0 to %same {}
    %growing = memref.alloc(%i) : memref<?xf32>
    %more = memref.dim %growing, %zero : memref<?xf32>
    // expected-error @+1 {{operand cannot be used as a symbol}}
    affine.for %j = 0 to %more {}
  }
  return
}

// -----

func.func @missing_prefix(%n: index) {
  // expected-error @+1 {{requires the prefix 'min'}}
  affine.for %i = 0 to affine_map<()[n] -> (n, 8)>()[%n] {}
  return
}

// -----

func.func @subscript_count(%m: memref<8xf32>) {
  // expected-error @+1 {{needs one subscript for each dimension}}
  %x = affine.load %m[0, 0] : memref<8xf32>
  return
}

// -----

func.func @reduction_kind(%x: f32) {
  // expected-error @+1 {{cannot reduce 'f32' by 'addi'}}
  %r = affine.parallel (%i) = (0) to (8) reduce ("addi") -> f32 { affine.yield %x : f32 }
  return
}

// -----

func.func @empty_digit(%i: index) {
  // expected-error @+1 {{statically non-positive}}
  %d:2 = affine.delinearize_index %i into (2, 0) : index, index
  return
}

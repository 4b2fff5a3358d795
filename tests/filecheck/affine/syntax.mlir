// RUN: pyir-opt %s --mlir-print-local-scope | filecheck %s
// RUN: pyir-opt %s --mlir-print-op-generic | pyir-opt --mlir-print-local-scope | filecheck %s

// CHECK-LABEL: func @control
func.func @control(%n: index, %x: f32) {
  // CHECK: affine.for %arg2 = max affine_map<()[s0] -> (0, s0)>()[%arg0] to %arg0 step 4 iter_args(%arg3 = %arg1) -> (f32) {
  // CHECK-NEXT: affine.if affine_set<(d0) : (d0 - 2 >= 0)>(%arg2) -> f32 {
  %r = affine.for %i = max affine_map<()[n] -> (0, n)>()[%n] to %n step 4 iter_args(%y = %x) -> f32 {
    %z = affine.if affine_set<(i) : (i >= 2)>(%i) -> f32 { affine.yield %y : f32 } else { affine.yield %x : f32 }
    affine.yield %z : f32
  }
  // CHECK: affine.parallel (%arg2, %arg3) = (0, max(1, symbol(%arg0))) to (min(%arg0, 8), %arg0 * 2) step (1, 2) reduce ("addf") -> (f32) {
  %s = affine.parallel (%i, %j) = (0, max(1, symbol(%n))) to (min(%n, 8), 2 * %n) step (1, 2) reduce ("addf") -> f32 {
    affine.yield %x : f32
  }
  return
}

// CHECK-LABEL: func @memory
func.func @memory(%m: memref<8x8xf32>, %tag: memref<1xi32>, %i: index) {
  // CHECK-NEXT: %0 = affine.load %arg0[%arg2 + 1, 3] : memref<8x8xf32>
  %x = affine.load %m[1 + %i, 3] : memref<8x8xf32>
  // CHECK-NEXT: affine.store %0, %arg0[symbol(%arg2) mod 8, 0] {note} : memref<8x8xf32>
  affine.store %x, %m[symbol(%i) mod 8, 0] {note} : memref<8x8xf32>
  // CHECK-NEXT: %1 = affine.vector_load %arg0[0, 0] : memref<8x8xf32>, vector<4xf32>
  %v = affine.vector_load %m[0, 0] : memref<8x8xf32>, vector<4xf32>
  // CHECK-NEXT: affine.vector_store %1, %arg0[%arg2, %arg2] : memref<8x8xf32>, vector<4xf32>
  affine.vector_store %v, %m[%i, %i] : memref<8x8xf32>, vector<4xf32>
  // CHECK-NEXT: affine.prefetch %arg0[%arg2, 0], write, locality<2>, instr : memref<8x8xf32>
  affine.prefetch %m[%i, 0], write, locality<2>, instr : memref<8x8xf32>
  // CHECK-NEXT: affine.dma_start %arg0[0, 0], %arg0[%arg2, 0], %arg1[0], %arg2, %arg2, %arg2 : memref<8x8xf32>, memref<8x8xf32>, memref<1xi32>
  affine.dma_start %m[0, 0], %m[%i, 0], %tag[0], %i, %i, %i : memref<8x8xf32>, memref<8x8xf32>, memref<1xi32>
  // CHECK-NEXT: affine.dma_wait %arg1[0], %arg2 : memref<1xi32>
  affine.dma_wait %tag[0], %i : memref<1xi32>
  return
}

// CHECK-LABEL: func @digits
func.func @digits(%i: index) {
  // CHECK-NEXT: %0:3 = affine.delinearize_index %arg0 into (%arg0, 4) : index, index, index
  %d:3 = affine.delinearize_index %i into (%i, 4) : index, index, index
  // CHECK-NEXT: affine.linearize_index disjoint [%0#1, %0#2] by (2, 4) : index
  %a = affine.linearize_index disjoint [%d#1, %d#2] by (2, 4) : index
  // CHECK-NEXT: affine.linearize_index [%0#1, %0#2] by (4) : index
  %b = affine.linearize_index [%d#1, %d#2] by (4) : index
  return
}

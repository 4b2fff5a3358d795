// RUN: pyir-opt %s --mlir-print-local-scope | filecheck %s
// RUN: pyir-opt %s --mlir-print-op-generic | pyir-opt --allow-unregistered-dialect --mlir-print-local-scope | filecheck %s

// CHECK: memref.global "private" constant @table : memref<2xi32> = dense<[3, 5]> {alignment = 16 : i64}
// CHECK: memref.global @scratch : memref<3xf32> = uninitialized
// CHECK: memref.global "private" @external : memref<f32> {note}
memref.global "private" constant @table : memref<2xi32> = dense<[3, 5]> {alignment = 16 : i64}
memref.global @scratch : memref<3xf32> = uninitialized
memref.global "private" @external : memref<f32> {note}

// CHECK-LABEL: func.func @storage(
// CHECK-NEXT: %alloc = memref.alloc(%arg0) {alignment = 64 : i64} : memref<?xf32>
// CHECK-NEXT: %alloca = memref.alloca()[%arg0] : memref<4xf32, strided<[1], offset: ?>>
// CHECK-NEXT: %0 = memref.realloc %alloc(%arg0) {alignment = 8 : i64} : memref<?xf32> to memref<?xf32>
// CHECK-NEXT: %1 = memref.realloc %0 : memref<?xf32> to memref<8xf32>
// CHECK-NEXT: memref.dealloc %1 : memref<8xf32>
// CHECK-NEXT: %2 = memref.alloca_scope -> (f32) {
// CHECK-NEXT: memref.alloca_scope.return %arg1 : f32
// CHECK-NEXT: }
// CHECK-NEXT: memref.alloca_scope {
// CHECK-NEXT: } {note}
// CHECK-NEXT: %3 = memref.get_global @table : memref<2xi32> {note}
// CHECK-NEXT: return %3 : memref<2xi32>
// CHECK-NEXT: }
func.func @storage(%n: index, %x: f32) -> memref<2xi32> {
  %a = memref.alloc(%n) {alignment = 64 : i64} : memref<?xf32>
  %b = memref.alloca()[%n] : memref<4xf32, strided<[1], offset: ?>>
  %c = memref.realloc %a(%n) {alignment = 8 : i64} : memref<?xf32> to memref<?xf32>
  %d = memref.realloc %c : memref<?xf32> to memref<8xf32>
  memref.dealloc %d : memref<8xf32>
  %r = memref.alloca_scope -> (f32) {
    memref.alloca_scope.return %x : f32
  }
  memref.alloca_scope {
  } {note}
  %g = memref.get_global @table : memref<2xi32> {note}
  return %g : memref<2xi32>
}

// CHECK-LABEL: func.func @access(
// CHECK-NEXT: %0 = memref.load %arg0[%arg3, %arg3] {alignment = 4 : i64, nontemporal = true} : memref<4x?xf32>
// CHECK-NEXT: memref.store %0, %arg0[%arg3, %arg3] : memref<4x?xf32>
// CHECK-NEXT: memref.copy %arg0, %arg0 {note} : memref<4x?xf32> to memref<4x?xf32>
// CHECK-NEXT: %1 = memref.atomic_rmw maxnumf %arg4, %arg0[%arg3, %arg3] : (f32, memref<4x?xf32>) -> f32
// CHECK-NEXT: %2 = memref.generic_atomic_rmw %arg0[%arg3, %arg3] : memref<4x?xf32> {
// CHECK-NEXT: ^bb0(%arg5: f32):
// CHECK-NEXT: %3 = arith.mulf %arg5, %arg4 : f32
// CHECK-NEXT: memref.atomic_yield %3 : f32
// CHECK-NEXT: } {note}
// CHECK-NEXT: memref.prefetch %arg0[%arg3, %arg3], write, locality<2>, instr : memref<4x?xf32>
// CHECK-NEXT: memref.dma_start %arg0[%arg3, %arg3], %arg1[%arg3], %arg3, %arg2[%arg3] : memref<4x?xf32>, memref<8xf32, 1>, memref<1xi32>
// CHECK-NEXT: memref.dma_start %arg0[%arg3, %arg3], %arg1[%arg3], %arg3, %arg2[%arg3], %arg3, %arg3 : memref<4x?xf32>, memref<8xf32, 1>, memref<1xi32>
// CHECK-NEXT: memref.dma_wait %arg2[%arg3], %arg3 : memref<1xi32>
// CHECK-NEXT: return
// CHECK-NEXT: }
func.func @access(%m: memref<4x?xf32>, %far: memref<8xf32, 1>, %tag: memref<1xi32>, %i: index, %x: f32) {
  %a = memref.load %m[%i, %i] {alignment = 4 : i64, nontemporal = true} : memref<4x?xf32>
  memref.store %a, %m[%i, %i] {nontemporal = false} : memref<4x?xf32>
  memref.copy %m, %m {note} : memref<4x?xf32> to memref<4x?xf32>
  %b = memref.atomic_rmw maxnumf %x, %m[%i, %i] : (f32, memref<4x?xf32>) -> f32
  %c = memref.generic_atomic_rmw %m[%i, %i] : memref<4x?xf32> {
  ^bb0(%old: f32):
    %new = arith.mulf %old, %x : f32
    memref.atomic_yield %new : f32
  } {note}
  memref.prefetch %m[%i, %i], write, locality<2>, instr : memref<4x?xf32>
  memref.dma_start %m[%i, %i], %far[%i], %i, %tag[%i] : memref<4x?xf32>, memref<8xf32, 1>, memref<1xi32>
  memref.dma_start %m[%i, %i], %far[%i], %i, %tag[%i], %i, %i : memref<4x?xf32>, memref<8xf32, 1>, memref<1xi32>
  memref.dma_wait %tag[%i], %i : memref<1xi32>
  return
}

// CHECK-LABEL: func.func @views(
// CHECK-NEXT: %cast = memref.cast %arg0 : memref<6x8xf32> to memref<*xf32>
// CHECK-NEXT: %memspacecast = memref.memory_space_cast %cast : memref<*xf32> to memref<*xf32, 3>
// CHECK-NEXT: %assume_align = memref.assume_alignment %arg0, 32 : memref<6x8xf32>
// CHECK-NEXT: %0:2 = memref.distinct_objects %arg0, %arg1 : memref<6x8xf32>, memref<?xi8>
// CHECK-NEXT: %subview = memref.subview %arg0[2, %arg4] [1, 4] [1, 2] : memref<6x8xf32> to memref<4xf32, strided<[2], offset: ?>>
// CHECK-NEXT: %subview_0 = memref.subview %arg3[] [] [] : memref<f32> to memref<f32>
// CHECK-NEXT: %reinterpret_cast = memref.reinterpret_cast %cast to offset: [%arg4], sizes: [3, %arg4], strides: [8, 1] : memref<*xf32> to memref<3x?xf32, strided<[8, 1], offset: ?>>
// CHECK-NEXT: %view = memref.view %arg1[%arg4][%arg4] : memref<?xi8> to memref<?x2xf64>
// CHECK-NEXT: %reshape = memref.reshape %arg0(%arg2) : (memref<6x8xf32>, memref<1xi32>) -> memref<48xf32>
// CHECK-NEXT: %expand_shape = memref.expand_shape %subview {{\[\[}}0, 1]] output_shape [2, 2] : memref<4xf32, strided<[2], offset: ?>> into memref<2x2xf32, strided<[4, 2], offset: ?>>
// CHECK-NEXT: %collapse_shape = memref.collapse_shape %arg0 {{\[\[}}0, 1]] : memref<6x8xf32> into memref<48xf32>
// CHECK-NEXT: %transpose = memref.transpose %arg0 (d0, d1) -> (d1, d0) {note} : memref<6x8xf32> to memref<8x6xf32, strided<[1, 8]>>
// CHECK-NEXT: %dim = memref.dim {note} %cast, %arg4 : memref<*xf32>
// CHECK-NEXT: %1 = memref.rank %cast : memref<*xf32>
// CHECK-NEXT: %intptr = memref.extract_aligned_pointer_as_index %arg0 : memref<6x8xf32> -> index
// CHECK-NEXT: %base_buffer, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %arg0 : memref<6x8xf32> -> memref<f32>, index, index, index, index, index
// CHECK-NEXT: %base_buffer_1, %offset_2 = memref.extract_strided_metadata %arg3 : memref<f32> -> memref<f32>, index
// CHECK-NEXT: return
// CHECK-NEXT: }
func.func @views(%m: memref<6x8xf32>, %bytes: memref<?xi8>, %shape: memref<1xi32>, %point: memref<f32>, %i: index) {
  %a = memref.cast %m : memref<6x8xf32> to memref<*xf32>
  %b = memref.memory_space_cast %a : memref<*xf32> to memref<*xf32, 3>
  %c = memref.assume_alignment %m, 32 : memref<6x8xf32>
  %d:2 = memref.distinct_objects %m, %bytes : memref<6x8xf32>, memref<?xi8>
  %e = memref.subview %m[2, %i] [1, 4] [1, 2] : memref<6x8xf32> to memref<4xf32, strided<[2], offset: ?>>
  %f = memref.subview %point[] [] [] : memref<f32> to memref<f32>
  %g = memref.reinterpret_cast %a to offset: [%i], sizes: [3, %i], strides: [8, 1] : memref<*xf32> to memref<3x?xf32, strided<[8, 1], offset: ?>>
  %h = memref.view %bytes[%i][%i] : memref<?xi8> to memref<?x2xf64>
  %j = memref.reshape %m(%shape) : (memref<6x8xf32>, memref<1xi32>) -> memref<48xf32>
  %k = memref.expand_shape %e [[0, 1]] output_shape [2, 2] : memref<4xf32, strided<[2], offset: ?>> into memref<2x2xf32, strided<[4, 2], offset: ?>>
  %l = memref.collapse_shape %m [[0, 1]] : memref<6x8xf32> into memref<48xf32>
  %n = memref.transpose %m (row, col) -> (col, row) {note} : memref<6x8xf32> to memref<8x6xf32, strided<[1, 8]>>
  %o = memref.dim {note} %a, %i : memref<*xf32>
  %p = memref.rank %a : memref<*xf32>
  %q = memref.extract_aligned_pointer_as_index %m : memref<6x8xf32> -> index
  %r:6 = memref.extract_strided_metadata %m : memref<6x8xf32> -> memref<f32>, index, index, index, index, index
  %s:2 = memref.extract_strided_metadata %point : memref<f32> -> memref<f32>, index
  return
}

// RUN: pyir-opt %s --canonicalize --mlir-print-local-scope | filecheck %s

// CHECK-LABEL: func.func @constant_sizes(
// CHECK-NEXT: %c6 = arith.constant 6 : index
// CHECK-NEXT: %alloc = memref.alloc(%arg0) {alignment = 8 : i64} : memref<6x?xf32>
// CHECK-NEXT: %cast = memref.cast %alloc : memref<6x?xf32> to memref<?x?xf32>
// CHECK-NEXT: return %cast, %c6, %arg0 : memref<?x?xf32>, index, index
// CHECK-NEXT: }
func.func @constant_sizes(%n: index) -> (memref<?x?xf32>, index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  %m = memref.alloc(%c6, %n) {alignment = 8 : i64} : memref<?x?xf32>
  %rows = memref.dim %m, %c0 : memref<?x?xf32>
  %columns = memref.dim %m, %c1 : memref<?x?xf32>
  return %m, %rows, %columns : memref<?x?xf32>, index, index
}

// CHECK-LABEL: func.func @never_read(
// CHECK-NEXT: return
// CHECK-NEXT: }
func.func @never_read(%x: f32, %kept: memref<3xf32>) {
  %m = memref.alloc() : memref<f32>
  memref.store %x, %m[] : memref<f32>
  memref.dealloc %m : memref<f32>
  memref.copy %kept, %kept : memref<3xf32> to memref<3xf32>
  return
}

// CHECK-LABEL: func.func @escapes_through_a_store(
// CHECK-NEXT: %alloc = memref.alloc() : memref<f32>
// CHECK-NEXT: memref.store %alloc, %arg0[] : memref<memref<f32>>
// CHECK-NEXT: return
// CHECK-NEXT: }
func.func @escapes_through_a_store(%cell: memref<memref<f32>>) {
  %m = memref.alloc() : memref<f32>
  memref.store %m, %cell[] : memref<memref<f32>>
  return
}

// CHECK-LABEL: func.func @casts_into_users(
// CHECK-NEXT: memref.copy %arg0, %arg1 : memref<5xf32> to memref<?xf32>
// CHECK-NEXT: %0 = memref.load %arg0[%arg2] : memref<5xf32>
// CHECK-NEXT: return %0 : f32
// CHECK-NEXT: }
func.func @casts_into_users(%m: memref<5xf32>, %other: memref<?xf32>, %i: index) -> f32 {
  %a = memref.cast %m : memref<5xf32> to memref<?xf32>
  %b = memref.cast %a : memref<?xf32> to memref<?xf32, strided<[?]>>
  memref.copy %b, %other : memref<?xf32, strided<[?]>> to memref<?xf32>
  %x = memref.load %b[%i] : memref<?xf32, strided<[?]>>
  return %x : f32
}

// CHECK-LABEL: func.func @constant_window(
// CHECK-NEXT: %subview = memref.subview %arg0[2, 1] [1, %arg1] [1, 2] : memref<6x8xf32> to memref<?xf32, strided<[2], offset: 17>>
// CHECK-NEXT: %cast = memref.cast %subview : memref<?xf32, strided<[2], offset: 17>> to memref<?xf32, strided<[?], offset: ?>>
// CHECK-NEXT: return %cast, %arg1 : memref<?xf32, strided<[?], offset: ?>>, index
// CHECK-NEXT: }
func.func @constant_window(%m: memref<6x8xf32>, %n: index) -> (memref<?xf32, strided<[?], offset: ?>>, index) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %a = memref.cast %m : memref<6x8xf32> to memref<?x?xf32>
  %v = memref.subview %a[%c2, 1] [1, %n] [1, %c2] : memref<?x?xf32> to memref<?xf32, strided<[?], offset: ?>>
  %size = memref.dim %v, %c0 : memref<?xf32, strided<[?], offset: ?>>
  return %v, %size : memref<?xf32, strided<[?], offset: ?>>, index
}

// CHECK-LABEL: func.func @constant_out_of_bounds(
// CHECK-NEXT: %c3 = arith.constant 3 : index
// CHECK-NEXT: %subview = memref.subview %arg0[%c3] [2] [1] : memref<4xf32> to memref<2xf32, strided<[1], offset: ?>>
// CHECK-NEXT: return %subview : memref<2xf32, strided<[1], offset: ?>>
// CHECK-NEXT: }
func.func @constant_out_of_bounds(%m: memref<4xf32>) -> memref<2xf32, strided<[1], offset: ?>> {
  %c3 = arith.constant 3 : index
  %v = memref.subview %m[%c3] [2] [1] : memref<4xf32> to memref<2xf32, strided<[1], offset: ?>>
  return %v : memref<2xf32, strided<[1], offset: ?>>
}

// CHECK-LABEL: func.func @idle_views(
// CHECK-NEXT: %cast = memref.cast %arg0 : memref<2x3xf32> to memref<2x3xf32, strided<[3, 1]>>
// CHECK-NEXT: return %cast : memref<2x3xf32, strided<[3, 1]>>
// CHECK-NEXT: }
func.func @idle_views(%m: memref<2x3xf32>) -> memref<2x3xf32, strided<[3, 1]>> {
  %a = memref.collapse_shape %m [[0, 1]] : memref<2x3xf32> into memref<6xf32>
  %b = memref.expand_shape %a [[0, 1]] output_shape [2, 3] : memref<6xf32> into memref<2x3xf32>
  %c = memref.subview %b[0, 0] [2, 3] [1, 1] : memref<2x3xf32> to memref<2x3xf32, strided<[3, 1]>>
  %d = memref.transpose %c (i, j) -> (j, i) : memref<2x3xf32, strided<[3, 1]>> to memref<3x2xf32, strided<[1, 3]>>
  %e = memref.transpose %d (i, j) -> (j, i) : memref<3x2xf32, strided<[1, 3]>> to memref<2x3xf32, strided<[3, 1]>>
  return %e : memref<2x3xf32, strided<[3, 1]>>
}

// CHECK-LABEL: func.func @metadata(
// CHECK-NEXT: %c4 = arith.constant 4 : index
// CHECK-NEXT: return %arg0, %c4 : memref<?x4xf32>, index
// CHECK-NEXT: }
func.func @metadata(%m: memref<?x4xf32>) -> (memref<?x4xf32>, index) {
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %m : memref<?x4xf32> -> memref<f32>, index, index, index, index, index
  %same = memref.reinterpret_cast %base to offset: [0], sizes: [%sizes#0, 4], strides: [4, 1] : memref<f32> to memref<?x4xf32>
  return %same, %strides#0 : memref<?x4xf32>, index
}

// CHECK-LABEL: func.func @scope_without_stack(
// CHECK-NEXT: %0 = memref.load %arg0[] : memref<f32>
// CHECK-NEXT: memref.store %0, %arg0[] : memref<f32>
// CHECK-NEXT: return %0 : f32
// CHECK-NEXT: }
func.func @scope_without_stack(%m: memref<f32>) -> f32 {
  %x = memref.alloca_scope -> f32 {
    %y = memref.load %m[] : memref<f32>
    memref.alloca_scope.return %y : f32
  }
  memref.store %x, %m[] : memref<f32>
  return %x : f32
}

// CHECK-LABEL: func.func @new_stride_of_the_same_type(
// CHECK-NEXT: %reinterpret_cast = memref.reinterpret_cast %arg0 to offset: [0], sizes: [4], strides: [%arg1] : memref<4xf32, strided<[?]>> to memref<4xf32, strided<[?]>>
// CHECK-NEXT: return %reinterpret_cast : memref<4xf32, strided<[?]>>
// CHECK-NEXT: }
func.func @new_stride_of_the_same_type(%m: memref<4xf32, strided<[?]>>, %step: index) -> memref<4xf32, strided<[?]>> {
  %v = memref.reinterpret_cast %m to offset: [0], sizes: [4], strides: [%step] : memref<4xf32, strided<[?]>> to memref<4xf32, strided<[?]>>
  return %v : memref<4xf32, strided<[?]>>
}

// CHECK-LABEL: func.func @view_of_another_length(
// CHECK-NEXT: %c0 = arith.constant 0 : index
// CHECK-NEXT: %view = memref.view %arg0[%c0][%arg1] : memref<?xi8> to memref<?xi8>
// CHECK-NEXT: return %view : memref<?xi8>
// CHECK-NEXT: }
func.func @view_of_another_length(%m: memref<?xi8>, %n: index) -> memref<?xi8> {
  %c0 = arith.constant 0 : index
  %v = memref.view %m[%c0][%n] : memref<?xi8> to memref<?xi8>
  return %v : memref<?xi8>
}

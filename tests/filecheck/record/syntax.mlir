// RUN: pyir-opt %s | pyir-opt --mlir-print-op-generic | pyir-opt | filecheck %s
// RUN: pyir-opt %s --canonicalize | filecheck %s --check-prefix FOLD

!s = !record.struct<tag: i8, value: f64, xs: tensor<3xf32>>
!u = !record.union<bits: i32, real: f32>

// CHECK: (!record.struct<>, !record.struct<packed, packed: i3, "a b": tuple<index, complex<f32>>>, tensor<?x!record.union<bits: i32, real: f32>>)
func.func private @types(!record.struct<>, !record.struct<packed, packed: i3, "a b": tuple<index, complex<f32>>>, tensor<?x!u>)

// CHECK-LABEL: @fields
// CHECK: record.field %arg0[%arg1]["value"] : memref<4x!record.struct<tag: i8, value: f64, xs: tensor<3xf32>>> -> memref<f64>
// CHECK: record.field %arg2[]["xs"] : memref<!record.struct<{{.*}}>, 3> -> memref<3xf32, 3>
func.func @fields(%m: memref<4x!s>, %i: index, %far: memref<!s, 3>) {
  %0 = record.field %m[%i]["value"] : memref<4x!s> -> memref<f64>
  %1 = record.field %far[]["xs"] : memref<!s, 3> -> memref<3xf32, 3>
  return
}

// CHECK-LABEL: @values
// CHECK: %0 = record.build %arg0, %arg1, %arg2 : !record.struct<
// CHECK: %1 = record.set %arg3 into %0["value"] : !record.struct<
// CHECK: %2 = record.get %1["tag"] : !record.struct<
// FOLD-LABEL: @values
// FOLD-NEXT: %0 = record.build %arg0, %arg3, %arg2
// FOLD-NEXT: return %arg0, %arg3, %0
func.func @values(%tag: i8, %x: f64, %xs: tensor<3xf32>, %y: f64) -> (i8, f64, !s) {
  %0 = record.build %tag, %x, %xs : !s
  %1 = record.set %y into %0["value"] : !s
  %2 = record.get %1["tag"] : !s
  %3 = record.get %1["value"] : !s
  return %2, %3, %1 : i8, f64, !s
}

// CHECK-LABEL: @unions
// CHECK: record.build %arg0 as "real" : !record.union<bits: i32, real: f32>
// FOLD-LABEL: @unions
// FOLD-NEXT: %0 = record.build %arg0 as "real"
// FOLD-NEXT: %1 = record.set %arg1 into %0["bits"]
// FOLD-NEXT: %2 = record.get %1["real"]
// FOLD-NEXT: return %arg0, %2
func.func @unions(%x: f32, %n: i32) -> (f32, f32) {
  %0 = record.build %x as "real" : !u
  %1 = record.get %0["real"] : !u
  %2 = record.set %n into %0["bits"] : !u
  %3 = record.get %2["real"] : !u
  return %1, %3 : f32, f32
}

// CHECK-LABEL: @unchanged
// CHECK: record.get %arg0[0] : tuple<i32, i32>
// FOLD-LABEL: @unchanged
// FOLD: %2 = record.build %1, %0
// FOLD-NEXT: %3 = record.set %0 into %arg0[1]
// FOLD-NEXT: return %arg0, %2, %arg0, %3
!t = tuple<i32, i32>
func.func @unchanged(%t: !t, %n: i32) -> (!t, !t, !t, !t) {
  %a = record.get %t[0] : !t
  %b = record.get %t[1] : !t
  %same = record.build %a, %b : !t
  %swapped = record.build %b, %a : !t
  %idle = record.set %a into %t[0] : !t
  %first = record.set %n into %t[1] : !t
  %second = record.set %a into %first[1] : !t
  return %same, %swapped, %idle, %second : !t, !t, !t, !t
}

// RUN: pyir-opt %s --lower-records | filecheck %s

!s = !record.struct<tag: i8, value: f64>
!tight = !record.struct<packed, tag: i8, value: f64>
!u = !record.union<bits: i32, real: f32>

// CHECK: memref.global @big : memref<4000000000xi8> = uninitialized {alignment = 4 : i64}
memref.global @big : memref<!record.struct<xs: tensor<1000000000xf32>>> = uninitialized

// A tuple that never gets near memory or a record is not ours.
// CHECK: @signatures(i8 {a.b}, f64 {a.b}, memref<?xi8, 2>, index, index, tuple<i32>) -> (tensor<?xi8>, tensor<?xf64>)
func.func private @signatures(!s {a.b}, memref<?x4x!s, strided<[4, 1], offset: ?>, 2>, tuple<i32>) -> tensor<?x!s>

// CHECK-LABEL: @alignment
// CHECK: memref.alloc() {alignment = 8 : i64} : memref<48xi8>
// CHECK: memref.alloca() {alignment = 64 : i64} : memref<27xi8>
// CHECK: memref.load %{{.*}}[] : memref<f64>
// CHECK: memref.load %{{.*}}[] {alignment = 1 : i64} : memref<f64>
// CHECK: memref.load %arg1[] {alignment = 1 : i64} : memref<f64>
// CHECK: memref.load %{{.*}}[] {alignment = 1 : i64} : memref<f64>
func.func @alignment(%i: index, %unknown: memref<f64>) {
  %a = memref.alloc() : memref<3x!s>
  %b = memref.alloca() {alignment = 64} : memref<3x!tight>
  %0 = record.field %a[%i]["value"] : memref<3x!s> -> memref<f64>
  %1 = record.field %b[%i]["value"] : memref<3x!tight> -> memref<f64>
  memref.load %0[] : memref<f64>
  memref.load %1[] : memref<f64>
  memref.load %unknown[] : memref<f64>
  memref.load %b[%i] : memref<3x!tight>
  return
}

// CHECK-LABEL: @punning
// CHECK-NEXT: memref.alloca() {alignment = 4 : i64} : memref<4xi8>
// CHECK: scf.for
// CHECK-NOT: memref.alloc
// CHECK: scf.forall
// CHECK: %[[HEAP:.*]] = memref.alloc()
// CHECK: memref.dealloc %[[HEAP]]
func.func @punning(%u: !u, %n: index) {
  scf.for %i = %n to %n step %n {
    %0 = record.get %u["real"] : !u
  }
  scf.forall (%i) in (%n) {
    %0 = record.get %u["real"] : !u
  }
  return
}

// CHECK-LABEL: @indirect(%arg0: (i8, f64) -> (i8, f64), %arg1: i32)
// CHECK: call_indirect %arg0(%0, %1) : (i8, f64) -> (i8, f64)
// CHECK: default: ^bb1(%2#0, %2#1 : i8, f64)
func.func @indirect(%f: (!s) -> !s, %flag: i32) -> !s {
  %0 = ub.poison : !s
  %1 = func.call_indirect %f(%0) : (!s) -> !s
  cf.switch %flag : i32, [default: ^end(%1 : !s), 1: ^end(%0 : !s)]
^end(%r: !s):
  %2 = scf.while (%x = %r) : (!s) -> !s {
    %false = arith.constant false
    scf.condition(%false) %x : !s
  } do {
  ^bb0(%y: !s):
    scf.yield %y : !s
  }
  return %2 : !s
}

// CHECK-LABEL: @in_parallel
// CHECK: tensor.parallel_insert_slice {{.*}} : tensor<1xi8> into tensor<4xi8>
// CHECK-NEXT: tensor.parallel_insert_slice {{.*}} : tensor<1xf64> into tensor<4xf64>
func.func @in_parallel(%t: tensor<4x!s>, %s: !s) -> tensor<4x!s> {
  %0 = scf.forall (%i) in (4) shared_outs(%out = %t) -> tensor<4x!s> {
    %one = tensor.splat %s : tensor<1x!s>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %one into %out[%i] [1] [1] : tensor<1x!s> into tensor<4x!s>
    }
  }
  return %0 : tensor<4x!s>
}

// CHECK-LABEL: module @narrow
// CHECK: memref<12xi8>
module @narrow attributes {dlti.dl_spec = #dlti.dl_spec<f64 = dense<32> : vector<2xi64>>} {
  memref.global @g : memref<!s>
}

// RUN: pyir-opt %s --canonicalize | filecheck %s
// RUN: pyir-opt %s --mlir-print-op-generic | pyir-opt --canonicalize | filecheck %s

// CHECK-LABEL: @floats
// CHECK-DAG: arith.constant dense<[3.000000e+00, 5.000000e-01]> : vector<2xf32>
// CHECK-DAG: arith.constant 3.1415926535897931 : f64
// CHECK-DAG: arith.constant 2.000000e+00 : f16
// CHECK-DAG: arith.constant false
// CHECK-NOT: math.
func.func @floats() -> (vector<2xf32>, f64, f16, i1) {
  %squares = arith.constant dense<[9.0, 0.25]> : vector<2xf32>
  %zero = arith.constant 0.0 : f64
  %negative_zero = arith.constant -0.0 : f64
  %tie = arith.constant 2.5 : f16
  %0 = math.sqrt %squares : vector<2xf32>
  %1 = math.atan2 %zero, %negative_zero : f64
  %2 = math.roundeven %tie : f16
  %3 = math.isnormal %zero : f64
  return %0, %1, %2, %3 : vector<2xf32>, f64, f16, i1
}

// CHECK-LABEL: @integers
// CHECK: return %c4_i8, %c2_i8, %c100_i8
func.func @integers() -> (i8, i8, i8) {
  %ten = arith.constant 10 : i8
  %0 = math.ctlz %ten : i8
  %1 = math.ctpop %ten : i8
  %2 = math.ipowi %ten, %1 : i8
  return %0, %1, %2 : i8, i8, i8
}

// CHECK-LABEL: @left_to_the_target
// CHECK: math.log %{{.*}} : f32
// CHECK-NEXT: math.exp %{{.*}} fastmath<afn> : f16
// CHECK-NEXT: %sin, %cos = math.sincos %{{.*}} : f32
// CHECK-NEXT: math.clampf %0 to [%sin, %cos] : f32
// CHECK-NEXT: math.fpowi %2, %arg0 : f32, i8
func.func @left_to_the_target(%n: i8) -> (f32, f16) {
  %negative = arith.constant -1.0 : f32
  %half = arith.constant 1.0 : f16
  %0 = math.log %negative : f32
  %1 = math.exp %half fastmath<afn> : f16
  %2:2 = math.sincos %negative : f32
  %3 = math.clampf %0 to [%2#0, %2#1] : f32
  %4 = math.fpowi %3, %n : f32, i8
  return %4, %1 : f32, f16
}

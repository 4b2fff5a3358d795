// RUN: pyir-opt %s --canonicalize --mlir-print-local-scope --allow-unregistered-dialect | filecheck %s

// CHECK-LABEL: func @compose
// CHECK-NEXT: affine.for %[[I:.*]] = 0 to affine_map<()[s0] -> (s0 * 2 + 3)>()[%arg1] {
// CHECK-NEXT: affine.store %[[I]], %arg0[%[[I]] * 2 + 3] : memref<64xindex>
func.func @compose(%m: memref<64xindex>, %n: index) {
  %three = arith.constant 3 : index
  %loose = memref.cast %m : memref<64xindex> to memref<?xindex>
  %stop = affine.apply affine_map<(a, b) -> (2 * a + b)>(%n, %three)
  affine.for %i = 0 to %stop {
    %j = affine.apply affine_map<(a)[b] -> (a + b)>(%i)[%three]
    affine.store %i, %loose[%i + %j] : memref<?xindex>
  }
  return
}

// CHECK-LABEL: func @extremes
// CHECK-NEXT: affine.min affine_map<()[s0, s1] -> (16, s1, s0)>()[%arg0, %arg1]
// CHECK-NEXT: return
func.func @extremes(%a: index, %b: index) -> index {
  %inner = affine.min affine_map<(a) -> (a, 16, a)>(%a)
  %outer = affine.min affine_map<(a, b) -> (a, b)>(%inner, %b)
  return %outer : index
}

// CHECK-LABEL: func @loop_ranges
// CHECK: affine.for %[[I:.*]] = 0 to 32 step 8
// CHECK-NEXT: affine.for %[[J:.*]] = 0 to 8
// CHECK-NEXT: affine.store %[[I]], %arg0[%[[I]] floordiv 8, %[[J]]]
func.func @loop_ranges(%m: memref<4x8xindex>) {
  affine.for %i = 0 to 32 step 8 {
    affine.for %j = 0 to min affine_map<(i) -> (8, 32 - i)>(%i) {
      affine.store %i, %m[(%i + %j) floordiv 8, (%i + %j) mod 8] : memref<4x8xindex>
    }
  }
  return
}

// CHECK-LABEL: func @idle_loops
// CHECK-NEXT: affine.for %{{.*}} = 0 to 2
// CHECK: return %arg1, %arg0, %0#0
func.func @idle_loops(%x: f32, %y: f32) -> (f32, f32, f32) {
  %once:2 = affine.for %i = 0 to 1 iter_args(%a = %x, %b = %y) -> (f32, f32) { affine.yield %b, %a : f32, f32 }
  %never = affine.for %i = 4 to 2 iter_args(%a = %x) -> f32 { affine.yield %y : f32 }
  %twice:2 = affine.for %i = 0 to 2 iter_args(%a = %x, %b = %y) -> (f32, f32) { affine.yield %b, %a : f32, f32 }
  return %once#0, %never, %twice#0 : f32, f32, f32
}

// CHECK-LABEL: func @known_condition
// CHECK-NEXT: "t.otherwise"
// CHECK-NEXT: return
func.func @known_condition() {
  %one = arith.constant 1 : index
  affine.if affine_set<(a) : (a == 0)>(%one) { "t.then"() : () -> () } else { "t.otherwise"() : () -> () }
  return
}

memref.global constant @table : memref<2xf32> = dense<[1.5, 2.5]>

// CHECK-LABEL: func @constants
// CHECK-DAG: %[[ELEMENT:.*]] = arith.constant 2.5
// CHECK-DAG: %[[POISON:.*]] = ub.poison : index
// CHECK: return %[[ELEMENT]], %[[POISON]], %c-1, %c2
func.func @constants() -> (f32, index, index, index) {
  %table = memref.get_global @table : memref<2xf32>
  %element = affine.load %table[1] : memref<2xf32>
  %n = arith.constant -2 : index
  %undefined = affine.apply affine_map<()[n] -> (7 mod n)>()[%n]
  %d:2 = affine.delinearize_index %n into (4) : index, index
  return %element, %undefined, %d#0, %d#1 : f32, index, index, index
}

// CHECK-LABEL: func @digits_and_back
// CHECK-NEXT: affine.apply affine_map<()[s0, s1] -> (s0 + s1)>()[%arg1, %arg0]
// CHECK-NEXT: return %arg0, %0, %arg1
func.func @digits_and_back(%i: index, %j: index) -> (index, index, index) {
  %d:3 = affine.delinearize_index %i into (2, 3, 4) : index, index, index
  %same = affine.linearize_index [%d#0, %d#1, %d#2] by (2, 3, 4) : index
  %sum = affine.apply affine_map<()[a, b, c, j] -> (12 * a + 4 * b + c + j)>()[%d#0, %d#1, %d#2, %j]
  %joined = affine.linearize_index disjoint [%i, %j] by (5, 7) : index
  %parts:2 = affine.delinearize_index %joined into (5, 7) : index, index
  return %same, %sum, %parts#1 : index, index, index
}

// RUN: pyir-opt %s --canonicalize --allow-unregistered-dialect | filecheck %s

// CHECK-LABEL: func @one_trip
// CHECK-NEXT: %[[R:.*]] = "t.next"(%arg0, %arg1)
// CHECK-NEXT: return %[[R]]
func.func @one_trip(%start: i32, %x: f32) -> f32 {
  %three = arith.constant 3 : i32
  %stop = arith.addi %start, %three overflow<nsw> : i32
  %r = scf.for %i = %start to %stop step %three iter_args(%y = %x) -> f32 : i32 {
    %z = "t.next"(%i, %y) : (i32, f32) -> f32
    scf.yield %z : f32
  }
  return %r : f32
}

// CHECK-LABEL: func @carried_values
// CHECK-NEXT: %[[R:.*]] = scf.for {{.*}} iter_args(%[[A:.*]] = %arg1) -> (f32)
// CHECK-NEXT: "t.next"(%[[A]], %[[A]], %arg1)
// CHECK: return %[[R]], %[[R]], %arg1
func.func @carried_values(%n: index, %m: f32, %s: index) -> (f32, f32, f32) {
  %r:4 = scf.for %i = %s to %n step %s iter_args(%a = %m, %b = %m, %same = %m, %dead = %m) -> (f32, f32, f32, f32) {
    %z = "t.next"(%a, %b, %same) : (f32, f32, f32) -> f32
    scf.yield %z, %z, %same, %a : f32, f32, f32, f32
  }
  return %r#0, %r#1, %r#2 : f32, f32, f32
}

// CHECK-LABEL: func @carried_cast
// CHECK-NEXT: scf.for {{.*}} iter_args(%[[A:.*]] = %arg0) -> (tensor<4xf32>)
// CHECK: tensor.insert
// CHECK: scf.yield {{.*}} : tensor<4xf32>
func.func @carried_cast(%t: tensor<4xf32>, %m: index, %n: index) -> tensor<?xf32> {
  %loose = tensor.cast %t : tensor<4xf32> to tensor<?xf32>
  %r = scf.for %i = %m to %n step %n iter_args(%a = %loose) -> tensor<?xf32> {
    %x = "t.next"() : () -> f32
    %z = tensor.insert %x into %a[%i] : tensor<?xf32>
    scf.yield %z : tensor<?xf32>
  }
  return %r : tensor<?xf32>
}

// CHECK-LABEL: func @run_of_conditionals
// CHECK: scf.if %arg0 -> (i32) {
// CHECK-NEXT: %[[A:.*]] = "t.a"
// CHECK-NEXT: "t.c"(%[[A]], %true)
// CHECK: } else {
// CHECK-NEXT: "t.b"(%arg1)
// CHECK-NOT: scf.if
func.func @run_of_conditionals(%c: i1, %x: i32) -> i32 {
  %true = arith.constant true
  %not = arith.xori %c, %true : i1
  %r = scf.if %c -> i32 {
    %a = "t.a"() : () -> i32
    scf.yield %a : i32
  } else {
    scf.yield %x : i32
  }
  scf.if %not { "t.b"(%r) : (i32) -> () }
  scf.if %c { "t.c"(%r, %c) : (i32, i1) -> () }
  return %r : i32
}

// CHECK-LABEL: func @nested_conditionals
// CHECK-NEXT: %[[BOTH:.*]] = arith.andi %arg0, %arg1
// CHECK-NEXT: scf.if %[[BOTH]] {
// CHECK-NEXT: "t.a"
func.func @nested_conditionals(%a: i1, %b: i1) {
  scf.if %a { scf.if %b { "t.a"() : () -> () } }
  return
}

// CHECK-LABEL: func @plain_choice
// CHECK-NEXT: arith.select %arg0, %arg1, %arg2
// CHECK-NEXT: return
func.func @plain_choice(%c: i1, %x: f32, %y: f32) -> f32 {
  %r = scf.if %c -> f32 { scf.yield %x : f32 } else { scf.yield %y : f32 }
  return %r : f32
}

// CHECK-LABEL: func @known_case
// CHECK-NEXT: return %arg1
func.func @known_case(%x: f32, %y: f32) -> f32 {
  %n = arith.constant 7 : index
  %r = scf.index_switch %n -> f32 case 2 { scf.yield %x : f32 } default { scf.yield %y : f32 }
  return %r : f32
}

// CHECK-LABEL: func @several_blocks
// CHECK-NOT: scf.
// CHECK: cf.cond_br
// CHECK-NOT: scf.
// CHECK: return
func.func @several_blocks(%c: i1, %x: f32) -> f32 {
  %r = scf.execute_region -> f32 {
    cf.cond_br %c, ^made, ^given
  ^made:
    %y = "t.a"() : () -> f32
    scf.yield %y : f32
  ^given:
    scf.yield %x : f32
  }
  return %r : f32
}

// CHECK-LABEL: func @repeated_comparison
// CHECK: } do {
// CHECK: "t.next"(%false)
func.func @repeated_comparison(%start: i32, %stop: i32) {
  %r = scf.while (%i = %start) : (i32) -> i32 {
    %more = arith.cmpi slt, %i, %stop : i32
    scf.condition(%more) %i : i32
  } do {
  ^body(%i: i32):
    %done = arith.cmpi sge, %i, %stop : i32
    %next = "t.next"(%done) : (i1) -> i32
    scf.yield %next : i32
  }
  return
}

// CHECK-LABEL: func @forwarded_in_order
// CHECK: %[[R:.*]]:2 = scf.while (%[[A:.*]] = %arg0, %[[B:.*]] = %arg1)
// CHECK: scf.condition({{.*}}) %[[A]], %[[B]] : i32, f32
// CHECK: return %[[R]]#1, %[[R]]#0
func.func @forwarded_in_order(%x: i32, %y: f32) -> (f32, i32) {
  %r:2 = scf.while (%a = %x, %b = %y) : (i32, f32) -> (f32, i32) {
    %more = "t.more"() : () -> i1
    scf.condition(%more) %b, %a : f32, i32
  } do {
  ^body(%b: f32, %a: i32):
    %next:2 = "t.next"(%b, %a) : (f32, i32) -> (i32, f32)
    scf.yield %next#0, %next#1 : i32, f32
  }
  return %r#0, %r#1 : f32, i32
}

// CHECK-LABEL: func @single_trip_reduction
// CHECK-NEXT: %[[R:.*]] = arith.subf %arg0, %arg1
// CHECK-NEXT: return %[[R]]
func.func @single_trip_reduction(%x: f32, %y: f32) -> f32 {
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %r = scf.parallel (%i) = (%one) to (%two) step (%two) init (%x) -> f32 {
    scf.reduce(%y : f32) {
    ^bb0(%a: f32, %b: f32):
      %d = arith.subf %a, %b : f32
      scf.reduce.return %d : f32
    }
  }
  return %r : f32
}

// CHECK-LABEL: func @nested_parallel
// CHECK-NEXT: scf.parallel (%{{.*}}, %{{.*}}) = (%arg0, %arg1) to (%arg1, %arg0)
// CHECK-NEXT: "t.a"
func.func @nested_parallel(%m: index, %n: index) {
  scf.parallel (%i) = (%m) to (%n) step (%n) {
    scf.parallel (%j) = (%n) to (%m) step (%n) { "t.a"(%i, %j) : (index, index) -> () }
  }
  return
}

// CHECK-LABEL: func @idle_threads_and_outputs
// CHECK: %[[R:.*]] = scf.forall (%{{[^,]*}}) in (4) shared_outs(%{{[^,]*}} = %arg1) -> (tensor<4xf32>)
// CHECK: return %[[R]], %arg1
func.func @idle_threads_and_outputs(%part: tensor<1xf32>, %t: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %four = arith.constant 4 : index
  %r:2 = scf.forall (%i, %j) in (%four, 1) shared_outs(%a = %t, %b = %t) -> (tensor<4xf32>, tensor<4xf32>) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %part into %a[%i] [1] [1] : tensor<1xf32> into tensor<4xf32>
    }
  }
  return %r#0, %r#1 : tensor<4xf32>, tensor<4xf32>
}

// RUN: pyir-opt %s --canonicalize --allow-unregistered-dialect | filecheck %s
// mlir-opt 22 changes the meaning of each of these.

// CHECK-LABEL: func @distance_past_the_signed_range
// CHECK: scf.for
func.func @distance_past_the_signed_range() {
  %low = arith.constant -100 : i8
  %high = arith.constant 100 : i8
  scf.for %i = %low to %high step %high : i8 { "t.visit"(%i) : (i8) -> () }
  return
}

// CHECK-LABEL: func @large_unsigned_step
// CHECK: "t.visit"(%c0_i8)
func.func @large_unsigned_step() {
  %zero = arith.constant 0 : i8
  %large = arith.constant 200 : i8
  scf.for unsigned %i = %zero to %large step %large : i8 { "t.visit"(%i) : (i8) -> () }
  return
}

// CHECK-LABEL: func @large_unsigned_offset
// CHECK: scf.for unsigned
func.func @large_unsigned_offset(%start: i8, %step: i8) {
  %large = arith.constant 200 : i8
  %stop = arith.addi %start, %large overflow<nuw> : i8
  scf.for unsigned %i = %start to %stop step %step : i8 { "t.visit"(%i) : (i8) -> () }
  return
}

// CHECK-LABEL: func @guarded_value_forwarded_twice
// CHECK: } do {
// CHECK: %[[V:.*]] = "t.next"
// CHECK-NEXT: "t.visit"(%[[V]], %[[V]])
func.func @guarded_value_forwarded_twice(%x: i32) {
  %r:2 = scf.while : () -> (i32, i32) {
    %more = "t.more"() : () -> i1
    %v = scf.if %more -> i32 {
      %next = "t.next"() : () -> i32
      scf.yield %next : i32
    } else {
      scf.yield %x : i32
    }
    scf.condition(%more) %v, %v : i32, i32
  } do {
  ^body(%a: i32, %b: i32):
    "t.visit"(%a, %b) : (i32, i32) -> ()
    scf.yield
  }
  return
}

// CHECK-LABEL: func @sole_thread_writes_out_of_order
// CHECK-NEXT: %[[B:.*]] = tensor.insert_slice %arg0 into %arg2[0]
// CHECK-NEXT: %[[A:.*]] = tensor.insert_slice %arg0 into %arg1[1]
// CHECK-NEXT: return %[[A]], %[[B]]
func.func @sole_thread_writes_out_of_order(%part: tensor<1xf32>, %s: tensor<4xf32>, %t: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %r:2 = scf.forall (%i) in (1) shared_outs(%a = %s, %b = %t) -> (tensor<4xf32>, tensor<4xf32>) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %part into %b[0] [1] [1] : tensor<1xf32> into tensor<4xf32>
      tensor.parallel_insert_slice %part into %a[1] [1] [1] : tensor<1xf32> into tensor<4xf32>
    }
  }
  return %r#0, %r#1 : tensor<4xf32>, tensor<4xf32>
}

// CHECK-LABEL: func @carried_tensor_may_change_size
// CHECK: scf.for {{.*}} -> (tensor<?xf32>)
// CHECK-NOT: tensor.cast
func.func @carried_tensor_may_change_size(%t: tensor<4xf32>, %m: index, %n: index) -> tensor<?xf32> {
  %loose = tensor.cast %t : tensor<4xf32> to tensor<?xf32>
  %r = scf.for %i = %m to %n step %n iter_args(%a = %loose) -> tensor<?xf32> {
    %z = "t.next"(%a) : (tensor<?xf32>) -> tensor<?xf32>
    scf.yield %z : tensor<?xf32>
  }
  return %r : tensor<?xf32>
}

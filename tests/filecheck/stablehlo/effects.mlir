// RUN: pyir-opt %s --cse | filecheck %s
// RUN: pyir-opt %s --canonicalize | filecheck %s

// CHECK-LABEL: @unused_effects
// CHECK-COUNT-2: stablehlo.custom_call @log
// CHECK-NEXT: stablehlo.custom_call @ordered
// CHECK-COUNT-2: stablehlo.rng
// CHECK-COUNT-2: stablehlo.collective_permute
// CHECK-NEXT: stablehlo.infeed
// CHECK-NEXT: stablehlo.outfeed
// CHECK-NEXT: stablehlo.send
// CHECK-NEXT: stablehlo.recv
// CHECK-NEXT: return
func.func @unused_effects(%x: tensor<f32>, %shape: tensor<1xi32>, %t: !stablehlo.token) {
  %0 = stablehlo.custom_call @log(%x) {has_side_effect = true} : (tensor<f32>) -> tensor<f32>
  %1 = stablehlo.custom_call @log(%x) {has_side_effect = true} : (tensor<f32>) -> tensor<f32>
  %2 = stablehlo.custom_call @ordered(%t) : (!stablehlo.token) -> !stablehlo.token
  %3 = stablehlo.rng %x, %x, %shape, distribution = NORMAL : (tensor<f32>, tensor<f32>, tensor<1xi32>) -> tensor<?xf32>
  %4 = stablehlo.rng %x, %x, %shape, distribution = NORMAL : (tensor<f32>, tensor<f32>, tensor<1xi32>) -> tensor<?xf32>
  %5 = "stablehlo.collective_permute"(%x) {source_target_pairs = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<f32>) -> tensor<f32>
  %6 = "stablehlo.collective_permute"(%x) {source_target_pairs = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<f32>) -> tensor<f32>
  %7:2 = "stablehlo.infeed"(%t) : (!stablehlo.token) -> (tensor<f32>, !stablehlo.token)
  %8 = "stablehlo.outfeed"(%x, %t) : (tensor<f32>, !stablehlo.token) -> !stablehlo.token
  %9 = "stablehlo.send"(%x, %t) {channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>} : (tensor<f32>, !stablehlo.token) -> !stablehlo.token
  %10:2 = "stablehlo.recv"(%t) {channel_handle = #stablehlo.channel_handle<handle = 2, type = 1>} : (!stablehlo.token) -> (tensor<f32>, !stablehlo.token)
  return
}

// CHECK-LABEL: @unused_pure_ops
// CHECK-NEXT: return
func.func @unused_pure_ops(%x: tensor<4xf32>, %zero: tensor<f32>, %state: tensor<2xui64>) {
  %0 = stablehlo.custom_call @pure(%x) : (tensor<4xf32>) -> tensor<f32>
  %1 = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [0] : (tensor<4xf32>, tensor<f32>) -> tensor<f32>
  %2:2 = stablehlo.rng_bit_generator %state, algorithm = PHILOX : (tensor<2xui64>) -> (tensor<2xui64>, tensor<4xui32>)
  %3 = chlo.erf %x : tensor<4xf32> -> tensor<4xf32>
  return
}

// A loop stays for the effects in its body.
// CHECK-LABEL: @loops
// CHECK-NEXT: stablehlo.while
// CHECK: stablehlo.custom_call @tick
// CHECK-NOT: stablehlo.while
func.func @loops(%go: tensor<i1>) {
  %0 = stablehlo.while(%on = %go) : tensor<i1>
  cond {
    stablehlo.return %on : tensor<i1>
  } do {
    %next = stablehlo.custom_call @tick() {has_side_effect = true} : () -> tensor<i1>
    stablehlo.return %next : tensor<i1>
  }
  %1 = stablehlo.while(%on = %go) : tensor<i1>
  cond {
    stablehlo.return %on : tensor<i1>
  } do {
    %next = stablehlo.not %on : tensor<i1>
    stablehlo.return %next : tensor<i1>
  }
  return
}

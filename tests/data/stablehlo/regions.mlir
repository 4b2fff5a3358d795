module {
  func.func @regions(%arg0: tensor<3x5xf32>, %arg1: tensor<f32>, %arg2: tensor<3x5xi32>, %arg3: tensor<i32>, %arg4: tensor<3x2xf32>, %arg5: tensor<3x5xf32>, %arg6: tensor<i1>, %arg7: !stablehlo.token, %arg8: tuple<tensor<3x5xf32>, !stablehlo.token>) {
    %0 = stablehlo.reduce(%arg0 init: %arg1) applies stablehlo.maximum across dimensions = [0] : (tensor<3x5xf32>, tensor<f32>) -> tensor<5xf32>
    %1:2 = stablehlo.reduce(%arg0 init: %arg1), (%arg2 init: %arg3) across dimensions = [1] : (tensor<3x5xf32>, tensor<3x5xi32>, tensor<f32>, tensor<i32>) -> (tensor<3xf32>, tensor<3xi32>)
     reducer(%arg9: tensor<f32>, %arg11: tensor<f32>) (%arg10: tensor<i32>, %arg12: tensor<i32>)  {
      %12 = stablehlo.maximum %arg9, %arg11 : tensor<f32>
      %13 = stablehlo.minimum %arg10, %arg12 : tensor<i32>
      stablehlo.return %12, %13 : tensor<f32>, tensor<i32>
    }
    %2 = "stablehlo.reduce_window"(%arg0, %arg1) <{padding = dense<[[0, 1], [1, 0]]> : tensor<2x2xi64>, window_dimensions = array<i64: 2, 3>, window_strides = array<i64: 1, 2>}> ({
    ^bb0(%arg9: tensor<f32>, %arg10: tensor<f32>):
      %12 = stablehlo.add %arg9, %arg10 : tensor<f32>
      stablehlo.return %12 : tensor<f32>
    }) : (tensor<3x5xf32>, tensor<f32>) -> tensor<3x2xf32>
    %3 = "stablehlo.select_and_scatter"(%arg0, %arg4, %arg1) <{padding = dense<[[0, 1], [1, 0]]> : tensor<2x2xi64>, window_dimensions = array<i64: 2, 3>, window_strides = array<i64: 1, 2>}> ({
    ^bb0(%arg9: tensor<f32>, %arg10: tensor<f32>):
      %12 = stablehlo.compare GE, %arg9, %arg10 : (tensor<f32>, tensor<f32>) -> tensor<i1>
      stablehlo.return %12 : tensor<i1>
    }, {
    ^bb0(%arg9: tensor<f32>, %arg10: tensor<f32>):
      %12 = stablehlo.add %arg9, %arg10 : tensor<f32>
      stablehlo.return %12 : tensor<f32>
    }) : (tensor<3x5xf32>, tensor<3x2xf32>, tensor<f32>) -> tensor<3x5xf32>
    %4 = "stablehlo.map"(%arg0, %arg5) <{dimensions = array<i64: 0, 1>}> ({
    ^bb0(%arg9: tensor<f32>, %arg10: tensor<f32>):
      %12 = stablehlo.power %arg9, %arg10 : tensor<f32>
      stablehlo.return %12 : tensor<f32>
    }) : (tensor<3x5xf32>, tensor<3x5xf32>) -> tensor<3x5xf32>
    %5 = "stablehlo.sort"(%arg0) <{dimension = -1 : i64, is_stable = true}> ({
    ^bb0(%arg9: tensor<f32>, %arg10: tensor<f32>):
      %12 = stablehlo.compare GE, %arg9, %arg10 : (tensor<f32>, tensor<f32>) -> tensor<i1>
      stablehlo.return %12 : tensor<i1>
    }) : (tensor<3x5xf32>) -> tensor<3x5xf32>
    %6 = "stablehlo.if"(%arg6) ({
      %12 = stablehlo.iota dim = 0 : tensor<2xf32>
      stablehlo.return %12 : tensor<2xf32>
    }, {
      %12 = stablehlo.custom_call @any() : () -> tensor<?xf32>
      stablehlo.return %12 : tensor<?xf32>
    }) : (tensor<i1>) -> tensor<?xf32>
    %7 = "stablehlo.case"(%arg3) ({
      %12 = stablehlo.create_token : !stablehlo.token
      stablehlo.return %12 : !stablehlo.token
    }, {
      %12 = stablehlo.create_token : !stablehlo.token
      stablehlo.return %12 : !stablehlo.token
    }) : (tensor<i32>) -> !stablehlo.token
    %8:2 = stablehlo.while(%iterArg = %arg6, %iterArg_0 = %arg0) : tensor<i1>, tensor<3x5xf32>
    cond {
      stablehlo.return %iterArg : tensor<i1>
    } do {
      %12 = stablehlo.not %iterArg : tensor<i1>
      stablehlo.return %12, %iterArg_0 : tensor<i1>, tensor<3x5xf32>
    }
    %9 = stablehlo.tuple %arg0, %arg7 : tuple<tensor<3x5xf32>, !stablehlo.token>
    %10 = stablehlo.get_tuple_element %arg8[1] : (tuple<tensor<3x5xf32>, !stablehlo.token>) -> !stablehlo.token
    %11:2 = stablehlo.optimization_barrier %arg0, %arg7 : tensor<3x5xf32>, !stablehlo.token
    return
  }
}

module {
  func.func @shaping(%arg0: tensor<f32>, %arg1: tensor<f32>, %arg2: tensor<2xui64>, %arg3: tensor<3x5xf32>, %arg4: tensor<?x5xf32, #stablehlo.bounds<7, ?>>, %arg5: tensor<1x5xf32>, %arg6: tensor<3xindex>, %arg7: tensor<i32>, %arg8: tensor<i32>, %arg9: tensor<1x4xf32>, %arg10: tensor<2xi32>, %arg11: tensor<2xi32>, %arg12: tensor<2xi32>, %arg13: tensor<2x9x5xf32>, %arg14: tensor<2x6x1xi32>, %arg15: tensor<2x6x4xf32>) {
    %cst = stablehlo.constant dense<[5.000000e-01, 2.000000e+00]> : tensor<2xf32>
    %0 = stablehlo.iota dim = 1 : tensor<3x5xi32>
    %c = stablehlo.constant dense<[3, 5]> : tensor<2xi64>
    %1 = stablehlo.dynamic_iota %c, dim = 0 : (tensor<2xi64>) -> tensor<3x5xi32>
    %c_0 = stablehlo.constant dense<[3, 5]> : tensor<2xi64>
    %2 = stablehlo.rng %arg0, %arg1, %c_0, distribution = NORMAL : (tensor<f32>, tensor<f32>, tensor<2xi64>) -> tensor<3x5xf32>
    %output_state, %output = stablehlo.rng_bit_generator %arg2, algorithm = PHILOX : (tensor<2xui64>) -> (tensor<2xui64>, tensor<3xui32>)
    %3 = stablehlo.reshape %arg3 : (tensor<3x5xf32>) -> tensor<15xf32>
    %4 = stablehlo.reshape %arg4 : (tensor<?x5xf32, #stablehlo.bounds<7, ?>>) -> tensor<?x5x1xf32, #stablehlo.bounds<7, ?, ?>>
    %c_1 = stablehlo.constant dense<[5, 3]> : tensor<2xi32>
    %5 = stablehlo.dynamic_reshape %arg3, %c_1 : (tensor<3x5xf32>, tensor<2xi32>) -> tensor<?x3xf32>
    %6 = stablehlo.broadcast %arg3, sizes = [2] : (tensor<3x5xf32>) -> tensor<2x3x5xf32>
    %7 = stablehlo.broadcast_in_dim %arg5, dims = [2, 0] : (tensor<1x5xf32>) -> tensor<5x2x3xf32>
    %8 = stablehlo.dynamic_broadcast_in_dim %arg5, %arg6, dims = [1, 2] {known_nonexpanding_dimensions = array<i64: 1>} : (tensor<1x5xf32>, tensor<3xindex>) -> tensor<?x?x5xf32>
    %9 = stablehlo.transpose %arg4, dims = [1, 0] : (tensor<?x5xf32, #stablehlo.bounds<7, ?>>) -> tensor<5x?xf32, #stablehlo.bounds<?, 7>>
    %10 = stablehlo.reverse %arg3, dims = [1] : tensor<3x5xf32>
    %11 = stablehlo.concatenate %arg3, %arg4, dim = 0 : (tensor<3x5xf32>, tensor<?x5xf32, #stablehlo.bounds<7, ?>>) -> tensor<?x5xf32, #stablehlo.bounds<10, ?>>
    %12 = stablehlo.bitcast_convert %arg3 : (tensor<3x5xf32>) -> tensor<3x5x4xi8>
    %13 = stablehlo.get_dimension_size %arg3, dim = 1 : (tensor<3x5xf32>) -> tensor<i32>
    %14 = stablehlo.set_dimension_size %arg3, %arg7, dim = 0 : (tensor<3x5xf32>, tensor<i32>) -> tensor<?x5xf32, #stablehlo.bounds<3, ?>>
    %15 = stablehlo.slice %arg3 [1:3, 0:5:2] : (tensor<3x5xf32>) -> tensor<2x3xf32>
    %16 = stablehlo.dynamic_slice %arg3, %arg7, %arg8, sizes = [1, 4] : (tensor<3x5xf32>, tensor<i32>, tensor<i32>) -> tensor<1x4xf32>
    %17 = stablehlo.dynamic_update_slice %arg3, %arg9, %arg7, %arg8 : (tensor<3x5xf32>, tensor<1x4xf32>, tensor<i32>, tensor<i32>) -> tensor<3x5xf32>
    %18 = stablehlo.real_dynamic_slice %arg3, %arg10, %arg11, %arg12 : (tensor<3x5xf32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<?x?xf32>
    %19 = stablehlo.pad %arg3, %arg0, low = [1, -1], high = [0, 2], interior = [1, 0] : (tensor<3x5xf32>, tensor<f32>) -> tensor<6x6xf32>
    %c_2 = stablehlo.constant dense<[1, 0]> : tensor<2xi32>
    %c_3 = stablehlo.constant dense<[0, 2]> : tensor<2xi32>
    %c_4 = stablehlo.constant dense<[1, 0]> : tensor<2xi32>
    %20 = stablehlo.dynamic_pad %arg3, %arg0, %c_2, %c_3, %c_4 : (tensor<3x5xf32>, tensor<f32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<6x7xf32>
    %21 = "stablehlo.gather"(%arg13, %arg14) <{dimension_numbers = #stablehlo.gather<offset_dims = [2], collapsed_slice_dims = [1], operand_batching_dims = [0], start_indices_batching_dims = [0], start_index_map = [1], index_vector_dim = 2>, indices_are_sorted = false, slice_sizes = array<i64: 1, 1, 4>}> : (tensor<2x9x5xf32>, tensor<2x6x1xi32>) -> tensor<2x6x4xf32>
    %c_5 = stablehlo.constant dense<[1, 1, 4]> : tensor<3xi64>
    %22 = "stablehlo.dynamic_gather"(%arg13, %arg14, %c_5) <{dimension_numbers = #stablehlo.gather<offset_dims = [2], collapsed_slice_dims = [1], operand_batching_dims = [0], start_indices_batching_dims = [0], start_index_map = [1], index_vector_dim = 2>}> : (tensor<2x9x5xf32>, tensor<2x6x1xi32>, tensor<3xi64>) -> tensor<2x6x4xf32>
    %23 = "stablehlo.scatter"(%arg13, %arg14, %arg15) <{scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [2], inserted_window_dims = [1], input_batching_dims = [0], scatter_indices_batching_dims = [0], scatter_dims_to_operand_dims = [1], index_vector_dim = 2>, unique_indices = true}> ({
    ^bb0(%arg16: tensor<f32>, %arg17: tensor<f32>):
      %25 = stablehlo.add %arg16, %arg17 : tensor<f32>
      stablehlo.return %25 : tensor<f32>
    }) : (tensor<2x9x5xf32>, tensor<2x6x1xi32>, tensor<2x6x4xf32>) -> tensor<2x9x5xf32>
    %24 = "stablehlo.torch_index_select"(%arg3, %arg10) <{batch_dims = 0 : i64, dim = 0 : i64}> : (tensor<3x5xf32>, tensor<2xi32>) -> tensor<2x5xf32>
    return
  }
}

module {
  func.func @numerics(%arg0: tensor<3x5xf32>, %arg1: tensor<5xf32>, %arg2: tensor<2x3x5xbf16>, %arg3: tensor<5x2x7xbf16>, %arg4: tensor<2x4x9x7xf32>, %arg5: tensor<6x2x3x2xf32>, %arg6: tensor<6x4x3x2xf32>, %arg7: tensor<2x2xi32>, %arg8: tensor<5xf32>, %arg9: tensor<5xf32>, %arg10: tensor<5xf32>, %arg11: tensor<3x5xf32>, %arg12: tensor<2x3x3xf32>, %arg13: tensor<3x3xf32>, %arg14: tensor<3x3xcomplex<f32>>) {
    %0 = stablehlo.dot %arg0, %arg1, precision = [HIGH, HIGHEST] : (tensor<3x5xf32>, tensor<5xf32>) -> tensor<3xf32>
    %1 = stablehlo.dot_general %arg2, %arg3, batching_dims = [0] x [1], contracting_dims = [2] x [0], precision = [DEFAULT, DEFAULT], algorithm = <lhs_precision_type = bf16, rhs_precision_type = bf16, accumulation_type = f32, lhs_component_count = 1, rhs_component_count = 1, num_primitive_operations = 3, allow_imprecise_accumulation = false> : (tensor<2x3x5xbf16>, tensor<5x2x7xbf16>) -> tensor<2x3x7xf32>
    %2 = stablehlo.einsum %arg0, %arg1, config = "ab,b->a" : (tensor<3x5xf32>, tensor<5xf32>) -> tensor<3xf32>
    %3 = stablehlo.unary_einsum %arg0, config = "ab->b" : (tensor<3x5xf32>) -> tensor<5xf32>
    %4 = stablehlo.convolution(%arg4, %arg5) dim_numbers = [b, f, 0, 1]x[o, i, 0, 1]->[b, 0, 1, f], window = {stride = [2, 1], pad = [[0, 1], [1, 0]], lhs_dilate = [1, 2], rhs_dilate = [1, 2], reverse = [false, true]} {batch_group_count = 1 : i64, feature_group_count = 2 : i64} : (tensor<2x4x9x7xf32>, tensor<6x2x3x2xf32>) -> tensor<2x4x12x6xf32>
    %5 = "stablehlo.dynamic_conv"(%arg4, %arg6, %arg7) <{batch_group_count = 1 : i64, dimension_numbers = #stablehlo.conv<[b, f, 0, 1]x[o, i, 0, 1]->[b, 0, 1, f]>, feature_group_count = 1 : i64}> : (tensor<2x4x9x7xf32>, tensor<6x4x3x2xf32>, tensor<2x2xi32>) -> tensor<2x?x?x6xf32>
    %6 = "stablehlo.batch_norm_inference"(%arg0, %arg1, %arg8, %arg9, %arg10) <{epsilon = 1.250000e-01 : f32, feature_index = 1 : i64}> : (tensor<3x5xf32>, tensor<5xf32>, tensor<5xf32>, tensor<5xf32>, tensor<5xf32>) -> tensor<3x5xf32>
    %output, %batch_mean, %batch_var = "stablehlo.batch_norm_training"(%arg0, %arg1, %arg8) <{epsilon = 1.250000e-01 : f32, feature_index = 1 : i64}> : (tensor<3x5xf32>, tensor<5xf32>, tensor<5xf32>) -> (tensor<3x5xf32>, tensor<5xf32>, tensor<5xf32>)
    %grad_operand, %grad_scale, %grad_offset = "stablehlo.batch_norm_grad"(%arg0, %arg1, %arg8, %arg9, %arg11) <{epsilon = 1.250000e-01 : f32, feature_index = 1 : i64}> : (tensor<3x5xf32>, tensor<5xf32>, tensor<5xf32>, tensor<5xf32>, tensor<3x5xf32>) -> (tensor<3x5xf32>, tensor<5xf32>, tensor<5xf32>)
    %7 = stablehlo.cholesky %arg12, lower = true : tensor<2x3x3xf32>
    %8 = "stablehlo.triangular_solve"(%arg13, %arg0) <{left_side = true, lower = false, transpose_a = #stablehlo<transpose ADJOINT>, unit_diagonal = false}> : (tensor<3x3xf32>, tensor<3x5xf32>) -> tensor<3x5xf32>
    %9 = stablehlo.fft %arg0, type = RFFT, length = [3, 5] : (tensor<3x5xf32>) -> tensor<3x3xcomplex<f32>>
    %10 = stablehlo.fft %arg14, type = IRFFT, length = [5] : (tensor<3x3xcomplex<f32>>) -> tensor<3x5xf32>
    return
  }
}

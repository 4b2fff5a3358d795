module {
  func.func @quantized(%arg0: tensor<3x5xf32>, %arg1: tensor<3x5x!quant.uniform<i8:f32:0, {5.000000e-01,2.000000e+00,1.500000e+00}>>, %arg2: tensor<3x5x!quant.uniform<i8:f32, 5.000000e-01:3>>, %arg3: tensor<3x5x!quant.uniform<i8:f32, 2.500000e-01>>, %arg4: tensor<3x5x!quant.uniform<i8:f32:0, {5.000000e-01,2.000000e+00,1.500000e+00}>>, %arg5: tensor<3x4x!quant.uniform<i8:f32:0, {5.000000e-01,2.000000e+00,1.500000e+00}>>, %arg6: tensor<3x!quant.uniform<i8:f32:0, {5.000000e-01,2.000000e+00,1.500000e+00}>>, %arg7: tensor<2x5x!quant.uniform<i8:f32, 5.000000e-01:3>>, %arg8: tensor<5x3x!quant.uniform<i8:f32:1, {5.000000e-01,2.000000e+00,1.500000e+00}>>, %arg9: tensor<2x4x9x7xf32>, %arg10: tensor<3x4x3x2x!quant.uniform<i8:f32:0, {5.000000e-01,2.000000e+00,1.500000e+00}>>) {
    %0 = stablehlo.uniform_quantize %arg0 : (tensor<3x5xf32>) -> tensor<3x5x!quant.uniform<i8:f32, 5.000000e-01:3>>
    %1 = stablehlo.uniform_dequantize %arg1 : (tensor<3x5x!quant.uniform<i8:f32:0, {5.000000e-01,2.000000e+00,1.500000e+00}>>) -> tensor<3x5xf32>
    %cst = stablehlo.constant() <{value = dense<[1, 2]> : tensor<2xi8>}> : () -> tensor<2x!quant.uniform<i8:f32, 5.000000e-01:3>>
    %2 = stablehlo.add %arg2, %arg3 : (tensor<3x5x!quant.uniform<i8:f32, 5.000000e-01:3>>, tensor<3x5x!quant.uniform<i8:f32, 2.500000e-01>>) -> tensor<3x5x!quant.uniform<i8:f32, 5.000000e-01:3>>
    %3 = stablehlo.add %arg1, %arg4 : tensor<3x5x!quant.uniform<i8:f32:0, {5.000000e-01,2.000000e+00,1.500000e+00}>>
    %4 = stablehlo.multiply %arg2, %arg3 : (tensor<3x5x!quant.uniform<i8:f32, 5.000000e-01:3>>, tensor<3x5x!quant.uniform<i8:f32, 2.500000e-01>>) -> tensor<3x5x!quant.uniform<i8:f32, 5.000000e-01:3>>
    %5 = stablehlo.reshape %arg5 : (tensor<3x4x!quant.uniform<i8:f32:0, {5.000000e-01,2.000000e+00,1.500000e+00}>>) -> tensor<1x3x2x2x!quant.uniform<i8:f32:1, {5.000000e-01,2.000000e+00,1.500000e+00}>>
    %6 = stablehlo.transpose %arg1, dims = [1, 0] : (tensor<3x5x!quant.uniform<i8:f32:0, {5.000000e-01,2.000000e+00,1.500000e+00}>>) -> tensor<5x3x!quant.uniform<i8:f32:1, {5.000000e-01,2.000000e+00,1.500000e+00}>>
    %7 = stablehlo.broadcast_in_dim %arg6, dims = [1] : (tensor<3x!quant.uniform<i8:f32:0, {5.000000e-01,2.000000e+00,1.500000e+00}>>) -> tensor<2x3x!quant.uniform<i8:f32:1, {5.000000e-01,2.000000e+00,1.500000e+00}>>
    %8 = stablehlo.dot_general %arg7, %arg8, contracting_dims = [1] x [0] : (tensor<2x5x!quant.uniform<i8:f32, 5.000000e-01:3>>, tensor<5x3x!quant.uniform<i8:f32:1, {5.000000e-01,2.000000e+00,1.500000e+00}>>) -> tensor<2x3x!quant.uniform<i32<-100:100>:f32, 5.000000e-01>>
    %9 = stablehlo.convolution(%arg9, %arg10) dim_numbers = [b, f, 0, 1]x[o, i, 0, 1]->[b, 0, 1, f], window = {} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<2x4x9x7xf32>, tensor<3x4x3x2x!quant.uniform<i8:f32:0, {5.000000e-01,2.000000e+00,1.500000e+00}>>) -> tensor<2x7x6x3xf32>
    return
  }
}

module {
  func.func @elementwise(%arg0: tensor<3x5xf32>, %arg1: tensor<3x5xi32>, %arg2: tensor<3x5xcomplex<f32>>, %arg3: tensor<3x5xf32>, %arg4: tensor<3x5xi32>, %arg5: tensor<?x5xf32, #stablehlo.bounds<7, ?>>, %arg6: tensor<3x?xf32>, %arg7: tensor<3x5xi1>, %arg8: tensor<f32>) {
    %0 = stablehlo.abs %arg0 : tensor<3x5xf32>
    %1 = stablehlo.cbrt %arg0 : tensor<3x5xf32>
    %2 = stablehlo.ceil %arg0 : tensor<3x5xf32>
    %3 = stablehlo.cosine %arg0 : tensor<3x5xf32>
    %4 = stablehlo.exponential %arg0 : tensor<3x5xf32>
    %5 = stablehlo.exponential_minus_one %arg0 : tensor<3x5xf32>
    %6 = stablehlo.floor %arg0 : tensor<3x5xf32>
    %7 = stablehlo.log %arg0 : tensor<3x5xf32>
    %8 = stablehlo.log_plus_one %arg0 : tensor<3x5xf32>
    %9 = stablehlo.logistic %arg0 : tensor<3x5xf32>
    %10 = stablehlo.negate %arg0 : tensor<3x5xf32>
    %11 = stablehlo.round_nearest_afz %arg0 : tensor<3x5xf32>
    %12 = stablehlo.round_nearest_even %arg0 : tensor<3x5xf32>
    %13 = stablehlo.rsqrt %arg0 : tensor<3x5xf32>
    %14 = stablehlo.sign %arg0 : tensor<3x5xf32>
    %15 = stablehlo.sine %arg0 : tensor<3x5xf32>
    %16 = stablehlo.sqrt %arg0 : tensor<3x5xf32>
    %17 = stablehlo.tan %arg0 : tensor<3x5xf32>
    %18 = stablehlo.tanh %arg0 {result_accuracy = #stablehlo.result_accuracy<rtol = 1.250000e-01, ulps = 2, mode = #stablehlo.result_accuracy_mode<TOLERANCE>>} : tensor<3x5xf32>
    %19 = stablehlo.count_leading_zeros %arg1 : tensor<3x5xi32>
    %20 = stablehlo.not %arg1 : tensor<3x5xi32>
    %21 = stablehlo.popcnt %arg1 : tensor<3x5xi32>
    %22 = stablehlo.abs %arg2 : (tensor<3x5xcomplex<f32>>) -> tensor<3x5xf32>
    %23 = stablehlo.real %arg2 : (tensor<3x5xcomplex<f32>>) -> tensor<3x5xf32>
    %24 = stablehlo.imag %arg2 : (tensor<3x5xcomplex<f32>>) -> tensor<3x5xf32>
    %25 = stablehlo.is_finite %arg0 : (tensor<3x5xf32>) -> tensor<3x5xi1>
    %26 = stablehlo.convert %arg0 : (tensor<3x5xf32>) -> tensor<3x5xi32>
    %27 = stablehlo.reduce_precision %arg0, format = e5m7 : tensor<3x5xf32>
    %28 = stablehlo.add %arg0, %arg3 : tensor<3x5xf32>
    %29 = stablehlo.atan2 %arg0, %arg3 : tensor<3x5xf32>
    %30 = stablehlo.divide %arg0, %arg3 : tensor<3x5xf32>
    %31 = stablehlo.maximum %arg0, %arg3 : tensor<3x5xf32>
    %32 = stablehlo.minimum %arg0, %arg3 : tensor<3x5xf32>
    %33 = stablehlo.multiply %arg0, %arg3 : tensor<3x5xf32>
    %34 = stablehlo.power %arg0, %arg3 : tensor<3x5xf32>
    %35 = stablehlo.remainder %arg0, %arg3 : tensor<3x5xf32>
    %36 = stablehlo.subtract %arg0, %arg3 : tensor<3x5xf32>
    %37 = stablehlo.and %arg1, %arg4 : tensor<3x5xi32>
    %38 = stablehlo.or %arg1, %arg4 : tensor<3x5xi32>
    %39 = stablehlo.xor %arg1, %arg4 : tensor<3x5xi32>
    %40 = stablehlo.shift_left %arg1, %arg4 : tensor<3x5xi32>
    %41 = stablehlo.shift_right_arithmetic %arg1, %arg4 : tensor<3x5xi32>
    %42 = stablehlo.shift_right_logical %arg1, %arg4 : tensor<3x5xi32>
    %43 = stablehlo.add %arg5, %arg6 : (tensor<?x5xf32, #stablehlo.bounds<7, ?>>, tensor<3x?xf32>) -> tensor<3x5xf32>
    %44 = stablehlo.complex %arg0, %arg3 : tensor<3x5xcomplex<f32>>
    %45 = stablehlo.compare NE, %arg0, %arg3, TOTALORDER : (tensor<3x5xf32>, tensor<3x5xf32>) -> tensor<3x5xi1>
    %46 = stablehlo.select %arg7, %arg0, %arg3 : tensor<3x5xi1>, tensor<3x5xf32>
    %47 = stablehlo.clamp %arg8, %arg0, %arg3 : (tensor<f32>, tensor<3x5xf32>, tensor<3x5xf32>) -> tensor<3x5xf32>
    return
  }
}

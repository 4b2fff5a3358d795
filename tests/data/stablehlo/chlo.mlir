module {
  func.func @chlo(%arg0: tensor<3x5xf32>, %arg1: tensor<3x5xcomplex<f32>>, %arg2: tensor<3x5xf32>, %arg3: tensor<3x5xi32>, %arg4: tensor<3x5xi32>, %arg5: tensor<5xf32>, %arg6: tensor<3xf32>, %arg7: tensor<3x1xi32>, %arg8: tensor<1x5xi32>, %arg9: tensor<*xf32>, %arg10: tensor<5xi1>, %arg11: tensor<f32>, %arg12: tensor<2x9x5xf32>, %arg13: tensor<4x2x5x7xf32>, %arg14: tensor<2x4xi32>, %arg15: tensor<9x5xf32>, %arg16: tensor<5x7xf32>, %arg17: tensor<4xi32>) {
    %0 = chlo.acos %arg0 : tensor<3x5xf32> -> tensor<3x5xf32>
    %1 = chlo.acosh %arg0 : tensor<3x5xf32> -> tensor<3x5xf32>
    %2 = chlo.asin %arg0 : tensor<3x5xf32> -> tensor<3x5xf32>
    %3 = chlo.asinh %arg0 : tensor<3x5xf32> -> tensor<3x5xf32>
    %4 = chlo.atan %arg0 : tensor<3x5xf32> -> tensor<3x5xf32>
    %5 = chlo.atanh %arg0 : tensor<3x5xf32> -> tensor<3x5xf32>
    %6 = chlo.bessel_i1e %arg0 : tensor<3x5xf32> -> tensor<3x5xf32>
    %7 = chlo.conj %arg0 : tensor<3x5xf32> -> tensor<3x5xf32>
    %8 = chlo.cosh %arg0 : tensor<3x5xf32> -> tensor<3x5xf32>
    %9 = chlo.digamma %arg0 : tensor<3x5xf32> -> tensor<3x5xf32>
    %10 = chlo.erf %arg0 : tensor<3x5xf32> -> tensor<3x5xf32>
    %11 = chlo.erf_inv %arg0 : tensor<3x5xf32> -> tensor<3x5xf32>
    %12 = chlo.erfc %arg0 : tensor<3x5xf32> -> tensor<3x5xf32>
    %13 = chlo.lgamma %arg0 : tensor<3x5xf32> -> tensor<3x5xf32>
    %14 = chlo.sinh %arg0 : tensor<3x5xf32> -> tensor<3x5xf32>
    %15 = chlo.square %arg0 : tensor<3x5xf32> -> tensor<3x5xf32>
    %16 = chlo.tan %arg0 : tensor<3x5xf32> -> tensor<3x5xf32>
    %17 = chlo._asin_acos_kernel %arg1 : tensor<3x5xcomplex<f32>> -> tensor<3x5xcomplex<f32>>
    %18 = chlo.is_inf %arg0 : tensor<3x5xf32> -> tensor<3x5xi1>
    %19 = chlo.is_neg_inf %arg0 : tensor<3x5xf32> -> tensor<3x5xi1>
    %20 = chlo.is_pos_inf %arg0 : tensor<3x5xf32> -> tensor<3x5xi1>
    %21 = chlo.next_after %arg0, %arg2 : tensor<3x5xf32>, tensor<3x5xf32> -> tensor<3x5xf32>
    %22 = chlo.polygamma %arg0, %arg2 : tensor<3x5xf32>, tensor<3x5xf32> -> tensor<3x5xf32>
    %23 = chlo.zeta %arg0, %arg2 : tensor<3x5xf32>, tensor<3x5xf32> -> tensor<3x5xf32>
    %24 = chlo.mulhi %arg3, %arg4 : tensor<3x5xi32>, tensor<3x5xi32> -> tensor<3x5xi32>
    %25 = chlo.broadcast_atan2 %arg0, %arg5 : (tensor<3x5xf32>, tensor<5xf32>) -> tensor<3x5xf32>
    %26 = chlo.broadcast_divide %arg0, %arg5 : (tensor<3x5xf32>, tensor<5xf32>) -> tensor<3x5xf32>
    %27 = chlo.broadcast_maximum %arg0, %arg5 : (tensor<3x5xf32>, tensor<5xf32>) -> tensor<3x5xf32>
    %28 = chlo.broadcast_minimum %arg0, %arg5 : (tensor<3x5xf32>, tensor<5xf32>) -> tensor<3x5xf32>
    %29 = chlo.broadcast_multiply %arg0, %arg5 : (tensor<3x5xf32>, tensor<5xf32>) -> tensor<3x5xf32>
    %30 = chlo.broadcast_next_after %arg0, %arg5 : (tensor<3x5xf32>, tensor<5xf32>) -> tensor<3x5xf32>
    %31 = chlo.broadcast_polygamma %arg0, %arg5 : (tensor<3x5xf32>, tensor<5xf32>) -> tensor<3x5xf32>
    %32 = chlo.broadcast_power %arg0, %arg5 : (tensor<3x5xf32>, tensor<5xf32>) -> tensor<3x5xf32>
    %33 = chlo.broadcast_remainder %arg0, %arg5 : (tensor<3x5xf32>, tensor<5xf32>) -> tensor<3x5xf32>
    %34 = chlo.broadcast_subtract %arg0, %arg5 : (tensor<3x5xf32>, tensor<5xf32>) -> tensor<3x5xf32>
    %35 = chlo.broadcast_zeta %arg0, %arg5 : (tensor<3x5xf32>, tensor<5xf32>) -> tensor<3x5xf32>
    %36 = chlo.broadcast_add %arg6, %arg0 {broadcast_dimensions = array<i64: 0>} : (tensor<3xf32>, tensor<3x5xf32>) -> tensor<3x5xf32>
    %37 = chlo.broadcast_and %arg7, %arg8 : (tensor<3x1xi32>, tensor<1x5xi32>) -> tensor<3x5xi32>
    %38 = chlo.broadcast_or %arg7, %arg8 : (tensor<3x1xi32>, tensor<1x5xi32>) -> tensor<3x5xi32>
    %39 = chlo.broadcast_xor %arg7, %arg8 : (tensor<3x1xi32>, tensor<1x5xi32>) -> tensor<3x5xi32>
    %40 = chlo.broadcast_shift_left %arg7, %arg8 : (tensor<3x1xi32>, tensor<1x5xi32>) -> tensor<3x5xi32>
    %41 = chlo.broadcast_shift_right_arithmetic %arg7, %arg8 : (tensor<3x1xi32>, tensor<1x5xi32>) -> tensor<3x5xi32>
    %42 = chlo.broadcast_shift_right_logical %arg7, %arg8 : (tensor<3x1xi32>, tensor<1x5xi32>) -> tensor<3x5xi32>
    %43 = chlo.broadcast_complex %arg0, %arg5 : (tensor<3x5xf32>, tensor<5xf32>) -> tensor<3x5xcomplex<f32>>
    %44 = chlo.broadcast_compare %arg0, %arg9 {comparison_direction = #chlo<comparison_direction LE>} : (tensor<3x5xf32>, tensor<*xf32>) -> tensor<*xi1>
    %45 = chlo.broadcast_select %arg10, %arg0, %arg11 : (tensor<5xi1>, tensor<3x5xf32>, tensor<f32>) -> tensor<3x5xf32>
    %46 = chlo.constant dense<7> : tensor<2xi32>
    %47 = "chlo.constant_like"(%arg3) <{value = 5.000000e-01 : f32}> : (tensor<3x5xi32>) -> tensor<3x5xf32>
    %values, %indices = chlo.top_k(%arg0, k = 2) : tensor<3x5xf32> -> (tensor<3x2xf32>, tensor<3x2xi32>)
    %48 = "chlo.ragged_dot"(%arg12, %arg13, %arg14) <{ragged_dot_dimension_numbers = #chlo.ragged_dot<lhs_batching_dimensions = [0], rhs_batching_dimensions = [1], lhs_contracting_dimensions = [2], rhs_contracting_dimensions = [2], lhs_ragged_dimensions = [1], rhs_group_dimensions = [0]>}> : (tensor<2x9x5xf32>, tensor<4x2x5x7xf32>, tensor<2x4xi32>) -> tensor<2x9x7xf32>
    %49 = "chlo.ragged_dot"(%arg15, %arg16, %arg17) <{precision_config = [#chlo<precision HIGH>, #chlo<precision HIGH>], ragged_dot_dimension_numbers = #chlo.ragged_dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [0], lhs_ragged_dimensions = [1]>}> : (tensor<9x5xf32>, tensor<5x7xf32>, tensor<4xi32>) -> tensor<4x9x7xf32>
    %50:2 = chlo.scan(%arg0) inits (%arg6) dimension=1  attributes {is_reverse = true} {
    ^bb0(%input: tensor<3xf32>, %carry: tensor<3xf32>):
      %51 = stablehlo.add %input, %carry : tensor<3xf32>
      stablehlo.return %51, %51 : tensor<3xf32>, tensor<3xf32>
    } : (tensor<3x5xf32>, tensor<3xf32>) -> (tensor<3x5xf32>, tensor<3xf32>)
    return
  }
}

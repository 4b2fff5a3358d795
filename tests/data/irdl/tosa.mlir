func.func @all(%f: tensor<2x3xf32>, %i: tensor<2x3xi32>, %b: tensor<2x3xi1>, %any: tensor<*xf32>,
               %img: tensor<1x4x4x2xf32>, %w: tensor<2x1x1x2xf32>, %bias: tensor<2xf32>,
               %cube: tensor<1x4x4xf32>, %at: tensor<1x4xi32>, %bytes: tensor<4xi8>,
               %table: tensor<256xi8>, %m: tensor<1xi32>, %p: tensor<i1>,
               %q: tensor<2x!quant.uniform<i8:f32, 0.5>>) {
  %z = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %two = tosa.const_shape {values = dense<[3, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %zero = tosa.const_shape {values = dense<0> : tensor<2xindex>} : () -> !tosa.shape<2>
  %four = tosa.const_shape {values = dense<1> : tensor<4xindex>} : () -> !tosa.shape<4>
  %scale = tosa.const_shape {values = dense<1> : tensor<4xindex>} : () -> !tosa.shape<4>
  %0 = tosa.abs %f : (tensor<2x3xf32>) -> tensor<2x3xf32>
  %1 = tosa.ceil %f : (tensor<2x3xf32>) -> tensor<2x3xf32>
  %2 = tosa.cos %f : (tensor<2x3xf32>) -> tensor<2x3xf32>
  %3 = tosa.erf %f : (tensor<2x3xf32>) -> tensor<2x3xf32>
  %4 = tosa.exp %f : (tensor<2x3xf32>) -> tensor<2x3xf32>
  %5 = tosa.floor %f : (tensor<2x3xf32>) -> tensor<2x3xf32>
  %6 = tosa.identity %f : (tensor<2x3xf32>) -> tensor<2x3xf32>
  %7 = tosa.log %f : (tensor<2x3xf32>) -> tensor<2x3xf32>
  %8 = tosa.reciprocal %f : (tensor<2x3xf32>) -> tensor<2x3xf32>
  %9 = tosa.rsqrt %f : (tensor<2x3xf32>) -> tensor<2x3xf32>
  %10 = tosa.sigmoid %f : (tensor<2x3xf32>) -> tensor<2x3xf32>
  %11 = tosa.sin %f : (tensor<2x3xf32>) -> tensor<2x3xf32>
  %12 = tosa.tanh %f : (tensor<2x3xf32>) -> tensor<2x3xf32>
  %13 = tosa.add %f, %f : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  %14 = tosa.sub %f, %f : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  %15 = tosa.pow %f, %f : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  %16 = tosa.maximum %f, %f : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  %17 = tosa.minimum %f, %f : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  %18 = tosa.bitwise_and %i, %i : (tensor<2x3xi32>, tensor<2x3xi32>) -> tensor<2x3xi32>
  %19 = tosa.bitwise_or %i, %i : (tensor<2x3xi32>, tensor<2x3xi32>) -> tensor<2x3xi32>
  %20 = tosa.bitwise_xor %i, %i : (tensor<2x3xi32>, tensor<2x3xi32>) -> tensor<2x3xi32>
  %21 = tosa.intdiv %i, %i : (tensor<2x3xi32>, tensor<2x3xi32>) -> tensor<2x3xi32>
  %22 = tosa.logical_left_shift %i, %i : (tensor<2x3xi32>, tensor<2x3xi32>) -> tensor<2x3xi32>
  %23 = tosa.logical_right_shift %i, %i : (tensor<2x3xi32>, tensor<2x3xi32>) -> tensor<2x3xi32>
  %24 = tosa.bitwise_not %i : (tensor<2x3xi32>) -> tensor<2x3xi32>
  %25 = tosa.clz %i : (tensor<2x3xi32>) -> tensor<2x3xi32>
  %26 = tosa.logical_and %b, %b : (tensor<2x3xi1>, tensor<2x3xi1>) -> tensor<2x3xi1>
  %27 = tosa.logical_or %b, %b : (tensor<2x3xi1>, tensor<2x3xi1>) -> tensor<2x3xi1>
  %28 = tosa.logical_xor %b, %b : (tensor<2x3xi1>, tensor<2x3xi1>) -> tensor<2x3xi1>
  %29 = tosa.equal %f, %f : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xi1>
  %30 = tosa.greater %f, %f : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xi1>
  %31 = tosa.greater_equal %f, %f : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xi1>
  %32 = tosa.reduce_max %f {axis = 0 : i32} : (tensor<2x3xf32>) -> tensor<1x3xf32>
  %33 = tosa.reduce_min %f {axis = 0 : i32} : (tensor<2x3xf32>) -> tensor<1x3xf32>
  %34 = tosa.reduce_product %f {axis = 0 : i32} : (tensor<2x3xf32>) -> tensor<1x3xf32>
  %35 = tosa.reduce_sum %f {axis = 0 : i32} : (tensor<2x3xf32>) -> tensor<1x3xf32>
  %36 = tosa.reduce_all %b {axis = 0 : i32} : (tensor<2x3xi1>) -> tensor<1x3xi1>
  %37 = tosa.reduce_any %b {axis = 0 : i32} : (tensor<2x3xi1>) -> tensor<1x3xi1>
  %38 = tosa.logical_not %b : (tensor<2x3xi1>) -> tensor<2x3xi1>
  %39 = tosa.select %b, %f, %f : (tensor<2x3xi1>, tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  %40 = tosa.cast %f : (tensor<2x3xf32>) -> tensor<2x3xi32>
  %41 = tosa.abs %any : (tensor<*xf32>) -> tensor<*xf32>
  %42 = tosa.arithmetic_right_shift %i, %i {round = true} : (tensor<2x3xi32>, tensor<2x3xi32>) -> tensor<2x3xi32>
  %43 = tosa.mul %f, %f, %shift : (tensor<2x3xf32>, tensor<2x3xf32>, tensor<1xi8>) -> tensor<2x3xf32>
  %44 = tosa.negate %f, %z, %z : (tensor<2x3xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<2x3xf32>
  %45 = tosa.argmax %f {axis = 1 : i32, nan_mode = IGNORE} : (tensor<2x3xf32>) -> tensor<2xi32>
  %46 = tosa.clamp %f {min_val = 0.0 : f32, max_val = 6.0 : f32} : (tensor<2x3xf32>) -> tensor<2x3xf32>
  %47 = tosa.avg_pool2d %img, %z, %z {acc_type = f32, kernel = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x4x4x2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x4x4x2xf32>
  %48 = tosa.max_pool2d %img {kernel = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x4x4x2xf32>) -> tensor<1x4x4x2xf32>
  %49 = tosa.conv2d %img, %w, %bias, %z, %z {acc_type = f32, dilation = array<i64: 1, 1>, local_bound = true, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x4x4x2xf32>, tensor<2x1x1x2xf32>, tensor<2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x4x4x2xf32>
  %50 = tosa.transpose_conv2d %img, %w, %bias, %z, %z {acc_type = f32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x4x4x2xf32>, tensor<2x1x1x2xf32>, tensor<2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x4x4x2xf32>
  %51 = tosa.matmul %cube, %cube, %z, %z : (tensor<1x4x4xf32>, tensor<1x4x4xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x4x4xf32>
  %52 = tosa.gather %cube, %at : (tensor<1x4x4xf32>, tensor<1x4xi32>) -> tensor<1x4x4xf32>
  %53 = tosa.scatter %cube, %at, %cube : (tensor<1x4x4xf32>, tensor<1x4xi32>, tensor<1x4x4xf32>) -> tensor<1x4x4xf32>
  %54 = tosa.concat %f, %any, %f {axis = 0 : i32} : (tensor<2x3xf32>, tensor<*xf32>, tensor<2x3xf32>) -> tensor<?x3xf32>
  %55 = tosa.reshape %f, %two : (tensor<2x3xf32>, !tosa.shape<2>) -> tensor<3x2xf32>
  %56 = tosa.tile %f, %two : (tensor<2x3xf32>, !tosa.shape<2>) -> tensor<6x6xf32>
  %57 = tosa.pad %f, %four, %z : (tensor<2x3xf32>, !tosa.shape<4>, tensor<1xf32>) -> tensor<4x5xf32>
  %58 = tosa.reverse %f {axis = 1 : i32} : (tensor<2x3xf32>) -> tensor<2x3xf32>
  %59 = tosa.transpose %f {perms = array<i32: 1, 0>} : (tensor<2x3xf32>) -> tensor<3x2xf32>
  %60 = tosa.resize %img, %scale, %zero, %zero {mode = BILINEAR} : (tensor<1x4x4x2xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x4x4x2xf32>
  %61 = tosa.table %bytes, %table : (tensor<4xi8>, tensor<256xi8>) -> tensor<4xi8>
  %62 = tosa.identity %q : (tensor<2x!quant.uniform<i8:f32, 0.5>>) -> tensor<2x!quant.uniform<i8:f32, 0.5>>
  %63 = tosa.rescale %bytes, %m, %shift, %shift, %shift {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<4xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<4xi8>
  %fft:2 = tosa.fft2d %cube, %cube {inverse = false} : (tensor<1x4x4xf32>, tensor<1x4x4xf32>) -> (tensor<1x4x4xf32>, tensor<1x4x4xf32>)
  %own = tosa.custom %f, %i {domain_name = "d", implementation_attrs = "", operator_name = "o"} : (tensor<2x3xf32>, tensor<2x3xi32>) -> tensor<2x3xf32>
  %if = tosa.cond_if %p : tensor<i1> -> tensor<2x3xf32> {
    tosa.yield %f : tensor<2x3xf32>
  } else {
    tosa.yield %0 : tensor<2x3xf32>
  }
  %loop:2 = tosa.while_loop (%more = %p, %sum = %f) : (tensor<i1>, tensor<2x3xf32>) -> (tensor<i1>, tensor<2x3xf32>) {
    tosa.yield %more : tensor<i1>
  } do {
  ^bb0(%more: tensor<i1>, %sum: tensor<2x3xf32>):
    tosa.yield %more, %sum : tensor<i1>, tensor<2x3xf32>
  }
  tosa.variable_write @state, %f : tensor<2x3xf32>
  %read = tosa.variable_read @state : tensor<2x3xf32>
  return
}
tosa.variable @state = dense<1.0> : tensor<2x3xf32>

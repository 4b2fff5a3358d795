// RUN: pyir-opt %s | pyir-opt | filecheck %s

// Spellings that are read, but printed in another way.
// CHECK-LABEL: @other_spellings
// CHECK-SAME: tensor<?xf32, #stablehlo.bounds<4>>
func.func @other_spellings(%x: tensor<1x4x1xf32>, %s: tensor<f32>, %t: !stablehlo.token,
                           %b: tensor<?xf32, #stablehlo.type_extensions<bounds = [4]>>) {
  // CHECK: stablehlo.add %arg1, %arg1 : tensor<f32>
  %0 = stablehlo.add %s, %s : (tensor<f32>, tensor<f32>) -> tensor<f32>
  // CHECK: stablehlo.after_all %arg2 : !stablehlo.token
  %1 = stablehlo.after_all %t : (!stablehlo.token) -> !stablehlo.token
  // CHECK: stablehlo.dynamic_slice %arg1, sizes = []
  %2 = stablehlo.dynamic_slice %s, , sizes = [] : (tensor<f32>) -> tensor<f32>
  // CHECK: dim_numbers = [b, 0, f]x[i, 0, o]->[b, 0, f], window = {stride = [2], reverse = [true]}
  %3 = stablehlo.convolution(%x, %x) dim_numbers = [b, 0, f]x[i, 0, o]->[b, 0, f],
      window = {reverse = [1], stride = [2]} {batch_group_count = 1, feature_group_count = 1}
      : (tensor<1x4x1xf32>, tensor<1x4x1xf32>) -> tensor<1x1x1xf32>
  // CHECK: dim_numbers = [b, 0, f]x[o, 0, i]->[f, b, 0], window = {}
  %4 = "stablehlo.convolution"(%x, %x) {batch_group_count = 1, feature_group_count = 1,
      dimension_numbers = #stablehlo.conv<raw
        input_batch_dimension = 0, input_feature_dimension = 2, input_spatial_dimensions = [1],
        kernel_input_feature_dimension = 2, kernel_output_feature_dimension = 0,
        kernel_spatial_dimensions = [1],
        output_batch_dimension = 1, output_feature_dimension = 0, output_spatial_dimensions = [2],
      >} : (tensor<1x4x1xf32>, tensor<1x4x1xf32>) -> tensor<1x1x1xf32>
  return
}

// The short forms are used only where reading them gives the same op back.
// CHECK-LABEL: @nothing_is_lost
func.func @nothing_is_lost(%x: tensor<4xf32>, %s: tensor<f32>, %go: tensor<i1>) {
  // CHECK: reducer(
  // CHECK-NEXT: stablehlo.add {{.*}} {mine.note}
  %0 = stablehlo.reduce(%x init: %s) across dimensions = [0] : (tensor<4xf32>, tensor<f32>) -> tensor<f32>
   reducer(%a: tensor<f32>, %b: tensor<f32>) {
    %sum = stablehlo.add %a, %b {mine.note} : tensor<f32>
    stablehlo.return %sum : tensor<f32>
  }
  // CHECK: "stablehlo.while"
  // CHECK: (tensor<4xf32>) -> tensor<?xf32>
  %1 = "stablehlo.while"(%x) ({
  ^bb0(%a: tensor<?xf32>):
    stablehlo.return %go : tensor<i1>
  }, {
  ^bb0(%a: tensor<?xf32>):
    stablehlo.return %a : tensor<?xf32>
  }) : (tensor<4xf32>) -> tensor<?xf32>
  return
}

// CHECK-LABEL: @quantized
// CHECK-SAME: !quant.uniform<u8<1:200>:f32:1, {1.000000e+00:2,3.500000e+00}>
// CHECK-SAME: !quant.uniform<ui8:bf16, 2.000000e+00>
// CHECK-SAME: !quant.uniform<i4:f16, 2.000000e+00:-1>
func.func private @quantized(!quant.uniform<u8<1:200>:f32:1, {1.0:2, 3.5:0}>,
                             !quant.uniform<ui8:bf16, 2.0:0>, !quant.uniform<i4<-8:7>:f16, 2.0:-1>)

module {
  func.func private @callee(tensor<3x5xf32>) -> tensor<3x5xi32>
  func.func @communication(%arg0: !stablehlo.token, %arg1: !stablehlo.token, %arg2: tensor<3x5xf32>, %arg3: tensor<4x6xf32>, %arg4: !stablehlo.future<tensor<4x6xf32>>) {
    %0 = stablehlo.create_token : !stablehlo.token
    %1 = stablehlo.after_all %arg0, %arg1 : !stablehlo.token
    %2:2 = "stablehlo.infeed"(%arg0) <{infeed_config = "queue", layout = [[1, 0]]}> : (!stablehlo.token) -> (tensor<3x5xf32>, !stablehlo.token)
    %3 = "stablehlo.outfeed"(%arg2, %arg0) <{outfeed_config = ""}> : (tensor<3x5xf32>, !stablehlo.token) -> !stablehlo.token
    %4 = "stablehlo.send"(%arg2, %arg0) <{channel_handle = #stablehlo.channel_handle<handle = 4, type = 1>, source_target_pairs = dense<[[0, 1]]> : tensor<1x2xi64>}> : (tensor<3x5xf32>, !stablehlo.token) -> !stablehlo.token
    %5:2 = "stablehlo.recv"(%arg0) <{channel_handle = #stablehlo.channel_handle<handle = 4, type = 3>, is_host_transfer = true}> : (!stablehlo.token) -> (tensor<3x5xf32>, !stablehlo.token)
    %6 = stablehlo.replica_id : tensor<ui32>
    %7 = stablehlo.partition_id : tensor<ui32>
    %8 = "stablehlo.all_gather"(%arg3) <{all_gather_dim = 0 : i64, channel_handle = #stablehlo.channel_handle<handle = 4, type = 1>, replica_groups = dense<[[0, 2], [1, 3]]> : tensor<2x2xi64>, use_global_device_ids}> : (tensor<4x6xf32>) -> tensor<8x6xf32>
    %9 = "stablehlo.all_gather"(%arg3) <{all_gather_dim = 0 : i64, replica_groups = #stablehlo.replica_group_mesh_axes<mesh = #stablehlo.mesh<axes=[<name = "x", size = 4>]>, axes = [#stablehlo.axis_ref<name = "x", sub_axis_info = (1)2>]>}> : (tensor<4x6xf32>) -> tensor<8x6xf32>
    %10 = "stablehlo.all_reduce"(%arg3) <{replica_groups = dense<[[0, 2], [1, -1]]> : tensor<2x2xi64>}> ({
    ^bb0(%arg5: tensor<f32>, %arg6: tensor<f32>):
      %21 = stablehlo.add %arg5, %arg6 : tensor<f32>
      stablehlo.return %21 : tensor<f32>
    }) : (tensor<4x6xf32>) -> tensor<4x6xf32>
    %11 = "stablehlo.reduce_scatter"(%arg3) <{replica_groups = dense<[[0, 2], [1, 3]]> : tensor<2x2xi64>, scatter_dimension = 1 : i64}> ({
    ^bb0(%arg5: tensor<f32>, %arg6: tensor<f32>):
      %21 = stablehlo.add %arg5, %arg6 : tensor<f32>
      stablehlo.return %21 : tensor<f32>
    }) : (tensor<4x6xf32>) -> tensor<4x3xf32>
    %12 = "stablehlo.all_to_all"(%arg3) <{concat_dimension = 1 : i64, replica_groups = dense<[[0, 2], [1, 3]]> : tensor<2x2xi64>, split_count = 2 : i64, split_dimension = 0 : i64}> : (tensor<4x6xf32>) -> tensor<2x12xf32>
    %13 = "stablehlo.collective_broadcast"(%arg3) <{replica_groups = dense<[[0, 2], [1, 3]]> : tensor<2x2xi64>}> : (tensor<4x6xf32>) -> tensor<4x6xf32>
    %14 = "stablehlo.collective_permute"(%arg3) <{source_target_pairs = dense<[[0, 1], [1, 2]]> : tensor<2x2xi64>}> : (tensor<4x6xf32>) -> tensor<4x6xf32>
    %15 = "stablehlo.cross-replica-sum"(%arg3) <{replica_groups = dense<[[0, 2], [1, 3]]> : tensor<2x2xi64>}> : (tensor<4x6xf32>) -> tensor<4x6xf32>
    %16 = "stablehlo.async_start"(%arg3) ({
    ^bb0(%arg5: tensor<4x6xf32>):
      %21 = "stablehlo.collective_broadcast"(%arg5) <{replica_groups = dense<[[0, 2], [1, 3]]> : tensor<2x2xi64>}> : (tensor<4x6xf32>) -> tensor<4x6xf32>
      stablehlo.return %21 : tensor<4x6xf32>
    }) : (tensor<4x6xf32>) -> !stablehlo.future<tensor<4x6xf32>>
    %17 = "stablehlo.async_done"(%arg4) : (!stablehlo.future<tensor<4x6xf32>>) -> tensor<4x6xf32>
    %18:2 = stablehlo.custom_call @solve(%arg2, %arg0) {api_version = 4 : i32, backend_config = {steps = 3 : i64}, has_side_effect = true, operand_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<> : tensor<0xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [0], operand_index = 0, operand_tuple_indices = []>], result_layouts = [dense<[1, 0]> : tensor<2xindex>, dense<> : tensor<0xindex>]} : (tensor<3x5xf32>, !stablehlo.token) -> (tensor<3x5xf32>, tensor<i32>)
    %19 = stablehlo.custom_call @Pin(%arg2) : (tensor<3x5xf32>) -> memref<3x5xf32>
    %20 = stablehlo.composite "my.round" %arg2 {composite_attributes = {mode = "up"}, decomposition = @callee, version = 2 : i32} : (tensor<3x5xf32>) -> tensor<3x5xi32>
    return
  }
}

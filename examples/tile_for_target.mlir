// One script tiles the same matmul differently for two targets, by asking each for its sizes.
//   pyir-opt examples/tile_for_target.mlir --transform-interpreter --canonicalize

module attributes {transform.with_named_sequence} {
  module @server attributes {dlti.target_system_spec = #dlti.target_system_spec<
    "CPU" = #dlti.target_device_spec<"tile_rows" = 64, "tile_columns" = 128>>} {
    func.func @product(%a: memref<256x256xf32>, %b: memref<256x256xf32>, %c: memref<256x256xf32>) {
      linalg.matmul ins(%a, %b : memref<256x256xf32>, memref<256x256xf32>)
                    outs(%c : memref<256x256xf32>)
      return
    }
  }

  module @phone attributes {dlti.target_system_spec = #dlti.target_system_spec<
    "CPU" = #dlti.target_device_spec<"tile_rows" = 8, "tile_columns" = 16>>} {
    func.func @product(%a: memref<256x256xf32>, %b: memref<256x256xf32>, %c: memref<256x256xf32>) {
      linalg.matmul ins(%a, %b : memref<256x256xf32>, memref<256x256xf32>)
                    outs(%c : memref<256x256xf32>)
      return
    }
  }

  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %matmuls = transform.structured.match ops{["linalg.matmul"]} in %root
      : (!transform.any_op) -> !transform.any_op
    %rows = transform.dlti.query ["CPU", "tile_rows"] at %matmuls
      : (!transform.any_op) -> !transform.param<i64>
    %columns = transform.dlti.query ["CPU", "tile_columns"] at %matmuls
      : (!transform.any_op) -> !transform.param<i64>
    %tiles, %loops:2 = transform.structured.tile_using_for %matmuls tile_sizes [%rows, %columns]
      : (!transform.any_op, !transform.param<i64>, !transform.param<i64>)
      -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

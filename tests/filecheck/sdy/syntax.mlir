// RUN: pyir-opt %s --mlir-print-op-generic | pyir-opt | filecheck %s

// CHECK: sdy.mesh @grid = <["x"=2, "y"=8]>
sdy.mesh @grid = <["x"=2, "y"=8]>
// CHECK: sdy.mesh @shuffled = <["x"=2, "y"=8], device_ids=[1, 0, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]>
sdy.mesh @shuffled = <["x"=2, "y"=8], device_ids=[1, 0, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]>
// CHECK: sdy.mesh @third = <[], device_ids=[2]>
sdy.mesh @third = <[], device_ids=[2]>

// CHECK-LABEL: @annotations
// CHECK-SAME: #sdy.sharding<@grid, [{"x", ?}p1, {"y":(1)2}], replicated={"y":(4)2}, unreduced={"y":(2)2}>
func.func @annotations(
    %a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@grid, [{"x", ?}p1, {"y":(1)2}], unreduced={"y":(2)2}, replicated={"y":(4)2}>},
    %b: tensor<8x8xf32>) {
  // CHECK: sdy.sharding_constraint %arg1 <mesh<["z"=4]>, [{?}, {"z"}]> : tensor<8x8xf32>
  %0 = sdy.sharding_constraint %b <mesh<["z"=4]>, [{?}, {"z"}]> : tensor<8x8xf32>
  // CHECK: sdy.reshard %arg1 <@third, []> : tensor<8x8xf32>
  %1 = sdy.reshard %b <@third, []> : tensor<8x8xf32>
  // CHECK: sdy.propagation_barrier %arg1 allowed_direction=BACKWARD : tensor<8x8xf32>
  %2 = sdy.propagation_barrier %b allowed_direction=BACKWARD : tensor<8x8xf32>
  // CHECK: sdy.sharding_group %arg1 group_id=3 : tensor<8x8xf32>
  sdy.sharding_group %b group_id=3 : tensor<8x8xf32>
  // CHECK: sdy.constant dense<1> : tensor<2xi8>
  %3 = sdy.constant dense<1> : tensor<2xi8>
  // CHECK: #sdy.op_sharding_rule<([ij, k], [k, l])->([ij, l]) {i=2, j=4, k=8, l=8} reduction={k} permutation={i} blocked_propagation={j, l}, custom>
  %4 = stablehlo.dot %b, %b {sdy.sharding_rule = #sdy.op_sharding_rule<([ij, k], [k, l])->([ij, l]) {i=2, j=4, k=8, l=8} reduction={k} permutation={i} blocked_propagation={j, l}, custom>} : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xf32>
  // CHECK: sdy.data_flow_edge %4 sharding=<@grid, [{"y", "x"}, {}]> : tensor<8x8xf32>
  %5 = sdy.data_flow_edge %4 sharding=<@grid, [{"y", "x"}, {}]> : tensor<8x8xf32>
  // CHECK: #sdy.propagation_edges<[{step-1 = [{"x" = operand-0 -> [result-0]}]}]>
  %6 = stablehlo.abs %5 {sdy.propagation_edges = #sdy.propagation_edges<[{step-1 = [{"x" = operand-0 -> [result-0]}]}]>} : tensor<8x8xf32>
  return
}

// CHECK-LABEL: @computations
func.func @computations(%a: tensor<8x8xf32>) {
  // CHECK: sdy.func_data_flow_edge %arg0 : tensor<8x8xf32>
  %0 = sdy.func_data_flow_edge %a : tensor<8x8xf32>
  // CHECK: sdy.named_computation<"layer">(%0) out_shardings=[<@grid, [{}, {"y"}]>] (%arg1: tensor<8x8xf32>) {
  %1 = sdy.named_computation<"layer">(%0) out_shardings=[<@grid, [{}, {"y"}]>] (%x: tensor<8x8xf32>) {
    sdy.return %x : tensor<8x8xf32>
  } : (tensor<8x8xf32>) -> tensor<8x8xf32>
  // CHECK: sdy.manual_computation(%0) in_shardings=[<@grid, [{"x", "y":(2)2}, {}]>] out_shardings=[<@grid, [{}, {"x"}]>] manual_axes={"x"} (%arg1: tensor<4x8xf32>) {
  // CHECK: } : (tensor<8x8xf32>) -> tensor<4x16xf32>
  %2 = sdy.manual_computation(%0) in_shardings=[<@grid, [{"x", "y":(2)2}, {}]>] out_shardings=[<@grid, [{}, {"x"}]>] manual_axes={"x"} (%x: tensor<4x8xf32>) {
    %inner = sdy.sharding_constraint %x <@grid, [{}, {"y"}]> : tensor<4x8xf32>
    sdy.return %inner : tensor<4x8xf32>
  } : (tensor<8x8xf32>) -> tensor<4x16xf32>
  return
}

// CHECK-LABEL: @collectives
func.func @collectives(%a: tensor<16x16xf32> {sdy.sharding = #sdy.sharding<@grid, [{"y"}, {}]>}) {
  // CHECK: sdy.all_gather [{"y":(2)4}, {}] %arg0 out_sharding=<@grid, [{"y":(1)2}, {}]>
  %0 = sdy.all_gather [{"y":(2)4}, {}] %a out_sharding=<@grid, [{"y":(1)2}, {}]> : tensor<16x16xf32>
  // CHECK: sdy.all_slice [{"y":(2)2}, {"x"}] %0 out_sharding=<@grid, [{"y":(1)4}, {"x"}]>
  %1 = sdy.all_slice [{"y":(2)2}, {"x"}] %0 out_sharding=<@grid, [{"y":(1)4}, {"x"}]> : tensor<16x16xf32>
  // CHECK: sdy.all_to_all [{"y"}: 0->1] %arg0 out_sharding=<@grid, [{}, {"y"}]>
  %2 = sdy.all_to_all [{"y"}: 0->1] %a out_sharding=<@grid, [{}, {"y"}]> : tensor<16x16xf32>
  // CHECK: sdy.collective_permute %0 out_sharding=<@shuffled, [{"x"}, {}]>
  %3 = sdy.collective_permute %0 out_sharding=<@shuffled, [{"x"}, {}]> : tensor<16x16xf32>
  // CHECK: sdy.replicated_to_unreduced {"x"} %arg0 out_sharding=<@grid, [{"y"}, {}], unreduced={"x"}>
  %4 = sdy.replicated_to_unreduced {"x"} %a out_sharding=<@grid, [{"y"}, {}], unreduced={"x"}> : tensor<16x16xf32>
  // CHECK: sdy.sharded_to_unreduced [{"y"}, {}] %4 out_sharding=<@grid, [{}, {}], unreduced={"x", "y"}>
  %5 = sdy.sharded_to_unreduced [{"y"}, {}] %4 out_sharding=<@grid, [{}, {}], unreduced={"x", "y"}> : tensor<16x16xf32>
  // CHECK: sdy.all_reduce {"x"} %5 out_sharding=<@grid, [{}, {}], unreduced={"y"}>
  %6 = sdy.all_reduce {"x"} %5 out_sharding=<@grid, [{}, {}], unreduced={"y"}> : tensor<16x16xf32>
  // CHECK: sdy.reduce_scatter [{}, {"y"}] %6 out_sharding=<@grid, [{}, {"y"}]>
  %7 = sdy.reduce_scatter [{}, {"y"}] %6 out_sharding=<@grid, [{}, {"y"}]> : tensor<16x16xf32>
  return
}

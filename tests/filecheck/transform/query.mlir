// RUN: pyir-opt -transform-interpreter -canonicalize -split-input-file -verify-diagnostics %s | filecheck %s

// The first published spellings read, and an op's second table answers where its first cannot.
module attributes {
  transform.with_named_sequence,
  dlti.dl_spec = #dlti.dl_spec<"board" = "wren">,
  dlti.target_system_spec = #dlti.target_system_spec<
    "CPU": #dlti.target_device_spec<#dlti.dl_entry<"L1", 42 : i32>>>
} {
  // CHECK: func.func private @f() attributes {board = "wren"}
  // expected-remark @+1 {{cache 42 : i32}}
  func.func private @f()
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    // CHECK: transform.dlti.query ["board"] at
    %board = transform.dlti.query "board" at %f : (!transform.any_op) -> !transform.any_param
    transform.annotate %f "board" = %board : !transform.any_op, !transform.any_param
    // CHECK: transform.dlti.query ["CPU", "L1"] at
    %size = transform.dlti.query ::"CPU"::"L1" at %f : (!transform.any_op) -> !transform.param<i32>
    transform.debug.emit_param_as_remark %size, "cache" at %f : !transform.param<i32>, !transform.any_op
    transform.annotate %root "cpu.cache" = %size : !transform.any_op, !transform.param<i32>
    transform.yield
  }
}

// -----

// expected-note @+1 {{key "GPU" has no DLTI-mapping per attr: #dlti.map<"CPU" = 1 : i64>}}
module attributes {transform.with_named_sequence, dlti.map = #dlti.map<"CPU" = 1>} {
  // expected-error @+1 {{target op of failed DLTI query}}
  func.func private @f()
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @+1 {{'transform.dlti.query' op failed to apply}}
    %size = transform.dlti.query ["GPU"] at %f : (!transform.any_op) -> !transform.any_param
    transform.yield
  }
}

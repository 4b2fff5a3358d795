// RUN: pyir-opt %s --split-input-file --verify-diagnostics | filecheck %s

// CHECK: dlti.dl_spec = #dlti.dl_spec<index = 32 : i64, "dlti.endianness" = "big", "dlti.function_pointer_alignment" = #dlti.function_pointer_alignment<32, function_dependent = true>>
// CHECK-SAME: dlti.map = #dlti.map<f32 = #dlti.map<>, "entry" = #dlti.dl_entry<i8, unit>>
module attributes {
  dlti.dl_spec = #dlti.dl_spec<
    index = 32, #dlti.dl_entry<"dlti.endianness", "big">,
    "dlti.function_pointer_alignment" = #dlti.function_pointer_alignment<32, function_dependent = true>>,
  dlti.map = #dlti.map<f32 = #dlti.map<>, "entry" = #dlti.dl_entry<i8, unit>>
} {}

// -----

// CHECK: #dlti.target_system_spec<"CPU" = #dlti.target_device_spec<"key" = 42 : i32>>
module attributes {dlti.target_system_spec = #dlti.target_system_spec<
  "CPU": #dlti.target_device_spec<#dlti.dl_entry<"key", 42 : i32>>>} {}

// -----

// expected-error @+1 {{repeated DLTI key: i8}}
module attributes {dlti.map = #dlti.map<i8 = 1, i8 = 2>} {}

// -----

// expected-error @+1 {{is not a DLTI device spec}}
module attributes {a.b = #dlti.target_system_spec<"CPU" = #dlti.map<>>} {}

// -----

// expected-error @+1 {{no DLTI entries provided}}
module attributes {a.b = #dlti.target_device_spec<>} {}

// -----

// expected-error @+1 {{'dlti.map' is expected to be a #dlti.map attribute}}
module attributes {dlti.map = 1} {}

// -----

// expected-error @+1 {{unknown data layout entry name: dlti.colour}}
module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.colour" = 1>} {}

// -----

// expected-error @+1 {{preferred alignment is expected to be at least the abi alignment}}
module attributes {dlti.dl_spec = #dlti.dl_spec<f32 = dense<[64, 32]> : vector<2xi64>>} {}

// -----

module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "big">} {
  // expected-error @+1 {{data layout does not combine with layouts of enclosing ops}}
  module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "little">} {}
}

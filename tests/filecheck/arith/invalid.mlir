// RUN: pyir-opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect

func.func @f() {
  // expected-error @below {{must be signless}}
  %0 = arith.constant 1 : si8
  return
}

// -----

func.func @f() {
  // expected-error @below {{must be an integer, float, or elements attribute}}
  %0 = arith.constant #unknown.one : i8
  return
}

// -----

func.func @f() {
  // expected-error @below {{must be a splat}}
  %0 = arith.constant dense<[1, 2]> : vector<[2]xi8>
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error @below {{operand 'lhs' must be}}
  %0 = arith.addi %a, %a : f32
  return
}

// -----

func.func @f(%a: memref<2xf32>) {
  // expected-error @below {{operand 'lhs' must be}}
  %0 = arith.addf %a, %a : memref<2xf32>
  return
}

// -----

func.func @f(%a: tensor<?xi8>, %b: tensor<2xi8>) {
  // expected-error @below {{requires the same type}}
  %0 = "arith.ori"(%a, %b) : (tensor<?xi8>, tensor<2xi8>) -> tensor<?xi8>
  return
}

// -----

func.func @f(%a: i8) {
  // expected-error @below {{must be wider than}}
  %0 = arith.extsi %a : i8 to i8
  return
}

// -----

func.func @f(%a: f16) {
  // expected-error @below {{must be shorter than}}
  %0 = arith.truncf %a : f16 to bf16
  return
}

// -----

func.func @f(%a: f16) {
  // expected-error @below {{must be as wide as}}
  %0 = arith.bitcast %a : f16 to i32
  return
}

// -----

func.func @f(%a: i8) {
  // expected-error @below {{between an integer and an index}}
  %0 = arith.index_cast %a : i8 to i64
  return
}

// -----

func.func @f(%a: tensor<?xi8>) {
  // expected-error @below {{requires the same shape}}
  %0 = arith.extui %a : tensor<?xi8> to tensor<2xi16>
  return
}

// -----

func.func @f(%a: tensor<2xi8, "packed">) {
  // expected-error @below {{cannot change the encoding}}
  %0 = arith.extui %a : tensor<2xi8, "packed"> to tensor<2xi16>
  return
}

// -----

func.func @f(%c: tensor<?xi1>, %a: tensor<2xi8>) {
  // expected-error @below {{needs a condition of type}}
  %0 = arith.select %c, %a, %a : tensor<?xi1>, tensor<2xi8>
  return
}

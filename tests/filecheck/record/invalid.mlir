// RUN: pyir-opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect --lower-records

// expected-error @+1 {{two fields named 'a'}}
func.func private @f(!record.struct<a: i8, a: i8>)

// -----
// expected-error @+1 {{field 'a' needs a type of fixed size, not 'tensor<?xi8>'}}
func.func private @f(!record.union<a: tensor<?xi8>>)

// -----
// expected-error @+1 {{'packed' must come before the fields}}
func.func private @f(!record.struct<a: i8, packed>)

// -----
func.func @f(%s: !record.struct<a: i8>) {
  // expected-error @+1 {{cannot find field 'b'}}
  %0 = record.get %s["b"] : !record.struct<a: i8>
  return
}

// -----
func.func @f(%x: i8) {
  // expected-error @+1 {{needs `as "field"` for a union}}
  %0 = record.build %x : !record.union<a: i8>
  return
}

// -----
func.func @f(%m: memref<!record.struct<a: i8>>) {
  // expected-error @+1 {{memref<i8>}}
  %0 = record.field %m[]["a"] : memref<!record.struct<a: i8>> -> memref<i16>
  return
}

// -----
func.func @f(%m: memref<2x!record.struct<a: i8>>) {
  // expected-error @+1 {{needs 1 indices}}
  %0 = record.field %m[]["a"] : memref<2x!record.struct<a: i8>> -> memref<i8>
  return
}

// -----
func.func @f(%s: !record.struct<a: i8>) {
  // expected-error @+1 {{failed to legalize operation 'other.use'}}
  "other.use"(%s) : (!record.struct<a: i8>) -> ()
  return
}

// -----
func.func @f(%s: !record.struct<a: i8>) {
  // expected-error @+1 {{failed to legalize operation 'builtin.unrealized_conversion_cast'}}
  %0 = builtin.unrealized_conversion_cast %s : !record.struct<a: i8> to i64
  return
}

// -----
func.func @f(%m: memref<2x!record.struct<a: i8>>) {
  // expected-error @+1 {{failed to legalize operation 'memref.cast': 'memref<*x!record.struct<a: i8>>' has no rank}}
  %0 = memref.cast %m : memref<2x!record.struct<a: i8>> to memref<*x!record.struct<a: i8>>
  return
}

// -----
// expected-error @+1 {{has no strides}}
func.func private @f(memref<8x!record.struct<a: i8>, affine_map<(i) -> (i mod 3)>>)

// -----
// expected-error @+1 {{a record of more than 65536 scalars cannot be a value}}
func.func private @f(!record.struct<a: tensor<1000000000xi8>>)

// -----
func.func @f(%m: memref<!record.struct<packed, a: i8, n: i32>>, %one: i32) {
  %n = record.field %m[]["n"] : memref<!record.struct<packed, a: i8, n: i32>> -> memref<i32>
  // expected-error @+1 {{failed to legalize operation 'memref.atomic_rmw'}}
  %0 = memref.atomic_rmw addi %one, %n[] : (i32, memref<i32>) -> i32
  return
}

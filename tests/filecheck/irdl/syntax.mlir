// RUN: pyir-opt %s | filecheck %s
// RUN: pyir-opt %s --mlir-print-op-generic | pyir-opt | filecheck %s
// RUN: pyir-opt %s --mlir-print-op-generic | filecheck %s --check-prefix=GENERIC

// CHECK: irdl.dialect @shapes attributes {note} {
irdl.dialect @shapes attributes {note} {
  // CHECK-NEXT: irdl.type @point {{$}}
  irdl.type @point {}
  // CHECK-NEXT: irdl.attribute @"#pair" {
  // CHECK-NEXT:   %0 = irdl.any
  // CHECK-NEXT:   irdl.parameters(first: %0, second: %0) {mark}
  irdl.attribute @"#pair" {
    %any = irdl.any
    irdl.parameters(first: %any, second: %any) {mark}
  }
  // CHECK:      %0 = irdl.is 3 : i32
  // CHECK-NEXT: %1 = irdl.base @shapes::@point
  // CHECK-NEXT: %2 = irdl.base "!builtin.tensor"
  // CHECK-NEXT: %3 = irdl.parametric @shapes::@"#pair"<%0, %1>
  // CHECK-NEXT: %4 = irdl.c_pred "true"
  // CHECK-NEXT: %5 = irdl.any_of(%1, %2)
  // CHECK-NEXT: %6 = irdl.all_of(%4, %5)
  // CHECK-NEXT: %7 = irdl.region
  // CHECK-NEXT: %8 = irdl.region()
  // CHECK-NEXT: %9 = irdl.region(%1, %2) with size 2
  // CHECK-NEXT: %10 = irdl.region with size 1
  // CHECK-NEXT: irdl.operands(a: %1, b: optional %2, c: variadic %6)
  // CHECK-NEXT: irdl.results()
  // CHECK-NEXT: irdl.attributes {"the pair" = %3}
  // CHECK-NEXT: irdl.regions(p: %7, q: %8, r: %9, s: %10)
  // GENERIC: <{constrainedArguments, numberOfBlocks = 2 : i32}>
  // GENERIC: variadicity = #irdl<variadicity_array[ single,  optional,  variadic]>
  // GENERIC: <{attributeValueNames = ["the pair"]}>
  irdl.operation @all {
    %0 = irdl.is 3 : i32
    %1 = irdl.base @shapes::@point
    %2 = irdl.base "!builtin.tensor"
    %3 = irdl.parametric @shapes::@"#pair"<%0, %1>
    %4 = irdl.c_pred "true"
    %5 = irdl.any_of(%1, %2)
    %6 = irdl.all_of(%4, %5)
    %7 = irdl.region
    %8 = irdl.region()
    %9 = irdl.region(%1, %2) with size 2
    %10 = irdl.region with size 1
    irdl.operands(a: single %1, b: optional %2, c: variadic %6)
    irdl.results()
    irdl.attributes {"the pair" = %3}
    irdl.regions(p: %7, q: %8, r: %9, s: %10)
  }
}

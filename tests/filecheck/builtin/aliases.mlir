// RUN: pyir-opt %s --allow-unregistered-dialect --mlir-print-debuginfo | filecheck %s
// Aliases are renamed and sorted by depth. Locations that only ops use come last.

#shift = affine_map<(i) -> (i + 1)>
#unused = affine_map<(i) -> (i + 2)>
!buffer = memref<4xf32, #shift>
module {
  "test.outer"() ({
  ^entry(%x: !buffer loc("argument")):
    "test.inner"() {a = distinct[7]<affine_set<(i) : (i >= 0)>>} : () -> () loc(#later)
  }) {a = affine_map<() -> (0)>} : () -> () loc(callsite("callee" at "argument"))
  "test.property"() <{a = loc(callsite("f" at "g"))}> : () -> () loc(unknown)
} loc(unknown)
#later = loc("model.py":3:4)

// CHECK: #loc2 = loc("argument")
// CHECK-NEXT: #map = affine_map<(d0) -> (d0 + 1)>
// CHECK-NEXT: #map1 = affine_map<() -> (0)>
// CHECK-NEXT: #set = affine_set<(d0) : (d0 >= 0)>
// CHECK-NEXT: #distinct = distinct[0]<#set>
// CHECK-NEXT: module {
// CHECK-NEXT:   "test.outer"() ({
// CHECK-NEXT:   ^bb0(%arg0: memref<4xf32, #map> loc("argument")):
// CHECK-NEXT:     "test.inner"() {a = #distinct} : () -> () loc(#loc3)
// CHECK-NEXT:   }) {a = #map1} : () -> () loc(#loc4)
// CHECK-NEXT:   "test.property"() <{a = loc(callsite("f" at "g"))}> : () -> () loc(#loc)
// CHECK-NEXT: } loc(#loc)
// CHECK-NEXT: #loc = loc(unknown)
// CHECK-NEXT: #loc1 = loc("callee")
// CHECK-NEXT: #loc3 = loc("model.py":3:4)
// CHECK-NEXT: #loc4 = loc(callsite(#loc1 at #loc2))

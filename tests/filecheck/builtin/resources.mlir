// RUN: pyir-opt %s --allow-unregistered-dialect | filecheck %s
// Blobs that are used, and the entries of other tools, follow the IR.

"test.used"() {a = dense_resource<"first layer"> : tensor<2xi8>} : () -> ()
"test.absent"() {a = dense_resource<absent> : tensor<2xi8>} : () -> ()

{-#
  dialect_resources: {builtin: {unused: "0x0100000001", "first layer": "0x080000000aff"}},
  external_resources: {tool: {enabled: true, pipeline: "cse"}}
#-}

// CHECK: module {
// CHECK-NEXT:   "test.used"() {a = dense_resource<"first layer"> : tensor<2xi8>} : () -> ()
// CHECK-NEXT:   "test.absent"() {a = dense_resource<absent> : tensor<2xi8>} : () -> ()
// CHECK-NEXT: }
// CHECK: {-#
// CHECK-NEXT:   dialect_resources: {
// CHECK-NEXT:     builtin: {
// CHECK-NEXT:       "first layer": "0x080000000AFF"
// CHECK-NEXT:     }
// CHECK-NEXT:   },
// CHECK-NEXT:   external_resources: {
// CHECK-NEXT:     tool: {
// CHECK-NEXT:       enabled: true,
// CHECK-NEXT:       pipeline: "cse"
// CHECK-NEXT:     }
// CHECK-NEXT:   }
// CHECK-NEXT: #-}

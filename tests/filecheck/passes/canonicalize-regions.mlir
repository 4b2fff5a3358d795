// RUN: pyir-opt %s --allow-unregistered-dialect --canonicalize=region-simplify=aggressive | filecheck %s
// RUN: pyir-opt %s --allow-unregistered-dialect --canonicalize=region-simplify=disabled | filecheck %s --check-prefix=OFF

// CHECK-LABEL: @merge
// CHECK-NEXT: %[[X:.*]] = arith.select %arg2, %arg0, %arg1
// CHECK-NEXT: "my.use"(%[[X]], %[[X]])
// CHECK-NEXT: return
// OFF-LABEL: @merge
// OFF-NEXT: cf.cond_br
func.func @merge(%a: i32, %b: i32, %c: i1) {
  cf.cond_br %c, ^left, ^right
^left:
  "my.use"(%a, %a) : (i32, i32) -> ()
  return
^right:
  "my.use"(%b, %b) : (i32, i32) -> ()
  return
}

// CHECK-LABEL: @unknown_branch
// CHECK: "my.use"(%arg0)
// CHECK: "my.use"(%arg1)
func.func @unknown_branch(%a: i32, %b: i32) {
  "my.branch"()[^left, ^right] : () -> ()
^left:
  "my.use"(%a) : (i32) -> ()
  return
^right:
  "my.use"(%b) : (i32) -> ()
  return
}

// CHECK-LABEL: @redundant_argument
// CHECK: ^bb3(%[[VARIES:[0-9]+]]: i32):
// CHECK-NEXT: return %arg0, %[[VARIES]]
func.func @redundant_argument(%a: i32, %b: i32, %c: i1) -> (i32, i32) {
  cf.cond_br %c, ^left, ^right
^left:
  "my.left"() : () -> ()
  cf.br ^join(%a, %a : i32, i32)
^right:
  "my.right"() : () -> ()
  cf.br ^join(%a, %b : i32, i32)
^join(%same: i32, %varies: i32):
  return %same, %varies : i32, i32
}

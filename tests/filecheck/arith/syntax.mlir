// RUN: pyir-opt %s | filecheck %s
// RUN: pyir-opt %s --mlir-print-op-generic | pyir-opt | filecheck %s

// CHECK-LABEL: @constants
func.func @constants() {
  // CHECK-NEXT: %true = arith.constant true
  %0 = arith.constant 1 : i1
  // CHECK-NEXT: %c-6_i8 = arith.constant -6 : i8
  %1 = arith.constant 250 : i8
  // CHECK-NEXT: %c7 = arith.constant {note} 7 : index
  %2 = arith.constant {note} 7 : index
  // CHECK-NEXT: %cst = arith.constant dense<1.500000e+00> : vector<[4]xf16>
  %3 = arith.constant dense<1.5> : vector<[4]xf16>
  // CHECK-NEXT: ub.poison : tensor<?xf32>
  %4 = ub.poison <#ub.poison> : tensor<?xf32>
  ub.unreachable
}

// CHECK-LABEL: @flags
func.func @flags(%n: i32, %x: f32, %scale: f8E8M0FNU) {
  // CHECK-NEXT: arith.muli %arg0, %arg0 overflow<nsw, nuw> : i32
  %0 = arith.muli %n, %n overflow<nuw, nsw> : i32
  // CHECK-NEXT: arith.addi %arg0, %arg0 : i32
  %1 = arith.addi %n, %n overflow<none> : i32
  // CHECK-NEXT: arith.shrsi %arg0, %arg0 exact : i32
  %2 = arith.shrsi %n, %n exact : i32
  // CHECK-NEXT: arith.divf %arg1, %arg1 fastmath<nnan,arcp> : f32
  %3 = arith.divf %x, %x fastmath<arcp, nnan> : f32
  // CHECK-NEXT: arith.negf %arg1 fastmath<fast> : f32
  %4 = arith.negf %x fastmath<reassoc,nnan,ninf,nsz,arcp,contract,afn> : f32
  // CHECK-NEXT: arith.truncf %arg1 toward_zero fastmath<none> : f32 to bf16
  %5 = arith.truncf %x toward_zero fastmath<none> : f32 to bf16
  // CHECK-NEXT: arith.scaling_truncf %arg1, %arg2 upward : f32, f8E8M0FNU to f4E2M1FN
  %6 = arith.scaling_truncf %x, %scale upward : f32, f8E8M0FNU to f4E2M1FN
  // CHECK-NEXT: arith.trunci %arg0 overflow<nuw> : i32 to i1
  %7 = arith.trunci %n overflow<nuw> : i32 to i1
  return
}

// CHECK-LABEL: @containers
func.func @containers(%c: i1, %t: tensor<?xi8>, %m: memref<4xi32>) {
  // CHECK-NEXT: %0 = arith.cmpi uge, %arg1, %arg1 : tensor<?xi8>
  %0 = arith.cmpi uge, %t, %t : tensor<?xi8>
  // CHECK-NEXT: arith.select %0, %arg1, %arg1 : tensor<?xi1>, tensor<?xi8>
  %1 = arith.select %0, %t, %t : tensor<?xi1>, tensor<?xi8>
  // CHECK-NEXT: arith.select %arg0, %arg2, %arg2 : memref<4xi32>
  %2 = arith.select %c, %m, %m : i1, memref<4xi32>
  // CHECK-NEXT: arith.index_cast %arg2 : memref<4xi32> to memref<4xindex>
  %3 = arith.index_cast %m : memref<4xi32> to memref<4xindex>
  // CHECK-NEXT: %sum, %overflow = arith.addui_extended %arg1, %arg1 : tensor<?xi8>, tensor<?xi1>
  %4:2 = arith.addui_extended %t, %t : tensor<?xi8>, tensor<?xi1>
  // CHECK-NEXT: %low, %high = arith.mulsi_extended %arg1, %arg1 : tensor<?xi8>
  %5:2 = arith.mulsi_extended %t, %t : tensor<?xi8>
  return
}

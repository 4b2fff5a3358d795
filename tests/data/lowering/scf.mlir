func.func @loops(%x: i32, %c: i1, %n: index) -> (i32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %true = arith.constant true
  %few = arith.remui %n, %c5 : index
  %sum = scf.for unsigned %i = %c0 to %few step %c1 iter_args(%a = %x) -> i32 {
    %not = arith.xori %c, %true : i1
    %next = scf.if %not -> i32 {
      %twice = arith.addi %a, %a : i32
      scf.yield %twice : i32
    } else {
      scf.yield %x : i32
    }
    scf.yield %next : i32
  }
  %last:2 = scf.while (%i = %few, %a = %sum) : (index, i32) -> (i32, index) {
    %more = arith.cmpi slt, %i, %c5 : index
    scf.condition(%more) %a, %i : i32, index
  } do {
  ^bb0(%a: i32, %i: index):
    %j = arith.addi %i, %c1 : index
    %b = arith.muli %a, %x : i32
    scf.yield %j, %b : index, i32
  }
  %again = scf.while (%i = %few) : (index) -> index {
    %j = arith.addi %i, %c1 : index
    %more = arith.cmpi slt, %j, %c5 : index
    scf.condition(%more) %j : index
  } do {
  ^bb0(%i: index):
    scf.yield %i : index
  }
  %chosen = scf.execute_region -> i32 {
    cf.cond_br %c, ^one, ^other
  ^one:
    scf.yield %last#0 : i32
  ^other:
    %cast = arith.index_cast %again : index to i32
    scf.yield %cast : i32
  }
  return %sum, %chosen : i32, i32
}

func.func @parallel(%m: memref<4x6xi32>, %x: i32, %c: i1) -> (i32, i32) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  scf.forall (%i, %j) = (1, 0) to (%c4, 6) step (2, 3) {
    scf.if %c {
      memref.store %x, %m[%i, %j] : memref<4x6xi32>
    }
  }
  %r:2 = scf.parallel (%i, %j) = (%c0, %c0) to (%c4, %c4) step (%c2, %c2) init (%x, %x) -> (i32, i32) {
    %v = memref.load %m[%i, %j] : memref<4x6xi32>
    scf.reduce(%v, %v : i32, i32) {
    ^bb0(%a: i32, %b: i32):
      %sum = arith.addi %a, %b : i32
      scf.reduce.return %sum : i32
    }, {
    ^bb0(%a: i32, %b: i32):
      %max = arith.maxsi %a, %b : i32
      scf.reduce.return %max : i32
    }
  }
  return %r#0, %r#1 : i32, i32
}

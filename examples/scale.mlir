func.func @scale(%values: memref<?xi32>, %n: index, %x: i32, %flag: i1) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %two = arith.constant 2 : i32
  %three = arith.constant 3 : i32
  %true = arith.constant true
  %five = arith.addi %two, %three : i32
  %sum, %same = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %zero, %kept = %x) -> (i32, i32) {
    %v = memref.load %values[%i] : memref<?xi32>
    %a = arith.addi %v, %two : i32
    %b = arith.addi %a, %three : i32
    %c = arith.muli %five, %kept : i32
    %d = scf.if %true -> i32 {
      %e = arith.addi %b, %c : i32
      scf.yield %e : i32
    } else {
      scf.yield %zero : i32
    }
    %f = arith.muli %kept, %five : i32
    %g = arith.xori %d, %f : i32
    %next = arith.addi %acc, %g : i32
    scf.yield %next, %kept : i32, i32
  }
  %pick = arith.select %flag, %same, %x : i32
  %plain = arith.addi %pick, %zero : i32
  %result = arith.subi %sum, %plain : i32
  return %result : i32
}

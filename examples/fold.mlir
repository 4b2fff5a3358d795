func.func @scale(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %two = arith.constant 2 : i32
  %four = arith.addi %two, %two : i32
  %same = arith.addi %x, %zero : i32
  %scaled = arith.muli %four, %same : i32
  return %scaled : i32
}

func.func @formulas(%x: i16, %y: i8) -> (index, index, index, index, index, index, index) {
  %i = arith.index_cast %x : i16 to index
  %j = arith.index_castui %y : i8 to index
  %a = affine.apply affine_map<(i)[s] -> (i floordiv 3 + i ceildiv 4 - (i mod 5) * s)>(%i)[%j]
  %b = affine.min affine_map<(i)[s] -> (i, s, 3)>(%i)[%j]
  %c = affine.max affine_map<(i)[s] -> (i, s * 2)>(%i)[%j]
  %base = affine.apply affine_map<()[s] -> (s + 1)>()[%j]
  %d:3 = affine.delinearize_index %i into (%base, 5) : index, index, index
  %e = affine.linearize_index [%d#2, %d#1, %d#0] by (%base, 7) : index
  return %a, %b, %c, %d#0, %d#1, %d#2, %e : index, index, index, index, index, index, index
}

func.func @loops(%m: memref<8x8xi32>, %x: i32, %y: i2) -> (i32, i32, i32) {
  %n = arith.index_castui %y : i2 to index
  %sum = affine.for %i = max affine_map<()[n] -> (1, n)>()[%n] to 8 step 2 iter_args(%a = %x) -> i32 {
    affine.prefetch %m[%i, 0], read, locality<1>, data : memref<8x8xi32>
    %v = affine.if affine_set<(i)[n] : (i - 2 >= 0, n - 1 == 0)>(%i)[%n] -> i32 {
      %w = affine.load %m[%i, 7 - %i] : memref<8x8xi32>
      affine.yield %w : i32
    } else {
      affine.yield %x : i32
    }
    affine.store %a, %m[%i floordiv 2, symbol(%n)] : memref<8x8xi32>
    %next = arith.addi %a, %v : i32
    affine.yield %next : i32
  }
  %r:2 = affine.parallel (%i, %j) = (0, max(%n, 2)) to (4, 8) step (1, 2) reduce ("addi", "andi") -> (i32, i32) {
    %v = affine.load %m[%i, %j] : memref<8x8xi32>
    affine.yield %v, %v : i32, i32
  }
  return %sum, %r#0, %r#1 : i32, i32, i32
}

func.func @dma(%source: memref<8xi32>, %target: memref<8xi32, 1>, %tag: memref<1xi32>) {
  %c2 = arith.constant 2 : index
  affine.dma_start %source[%c2 + 1], %target[%c2], %tag[0], %c2 : memref<8xi32>, memref<8xi32, 1>, memref<1xi32>
  affine.dma_wait %tag[0], %c2 : memref<1xi32>
  return
}

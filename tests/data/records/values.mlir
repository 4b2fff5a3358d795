// Tensors of records, tuples, odd fields, and a vector that a packed struct misaligns.
!p = !record.struct<tag: i1, value: i64>
!pair = tuple<i32, tuple<i8, i64>>
!odd = !record.struct<packed, c: i8, v: vector<4xf32>, t: tensor<2xi24>, w: i128, m: memref<i64>>
!pun = !record.union<v: vector<4xf32>, halves: tensor<2xi64>, z: complex<f32>>

func.func private @printI64(i64)
func.func private @printNewline()

func.func @show(%x: i64) {
  call @printI64(%x) : (i64) -> ()
  call @printNewline() : () -> ()
  return
}

func.func @show_all(%t: tensor<?x!p>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = tensor.dim %t, %c0 : tensor<?x!p>
  scf.for %i = %c0 to %size step %c1 {
    %p = tensor.extract %t[%i] : tensor<?x!p>
    %value = record.get %p["value"] : !p
    func.call @show(%value) : (i64) -> ()
  }
  return
}

func.func @double(%m: memref<vector<4xf32>>) {
  %v = affine.load %m[] : memref<vector<4xf32>>
  %w = arith.addf %v, %v : vector<4xf32>
  memref.store %w, %m[] : memref<vector<4xf32>>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %true = arith.constant true
  %nine = arith.constant 9 : i64
  %filler = record.build %true, %nine : !p
  %counted = tensor.generate %c3 {
  ^bb0(%i: index):
    %value = arith.index_cast %i : index to i64
    %p = record.set %value into %filler["value"] : !p
    tensor.yield %p : !p
  } : tensor<?x!p>
  %padded = tensor.pad %counted low[1] high[%c1] {
  ^bb0(%i: index):
    tensor.yield %filler : !p
  } : tensor<?x!p> to tensor<?x!p>
  call @show_all(%padded) : (tensor<?x!p>) -> ()
  %slice = tensor.extract_slice %padded[1] [%c3] [1] : tensor<?x!p> to tensor<?x!p>
  %empty = tensor.empty(%c3) : tensor<?x!p>
  %squares = linalg.map ins(%slice : tensor<?x!p>) outs(%empty : tensor<?x!p>) (%p: !p, %out: !p) {
    %value = record.get %p["value"] : !p
    %square = arith.muli %value, %value : i64
    %q = record.set %square into %p["value"] : !p
    linalg.yield %q : !p
  }
  call @show_all(%squares) : (tensor<?x!p>) -> ()

  %total = scf.parallel (%i) = (%c0) to (%c3) step (%c1) init (%filler) -> !p {
    %p = tensor.extract %squares[%i] : tensor<?x!p>
    scf.reduce(%p : !p) {
    ^bb0(%a: !p, %b: !p):
      %x = record.get %a["value"] : !p
      %y = record.get %b["value"] : !p
      %sum = arith.addi %x, %y : i64
      %c = record.build %true, %sum : !p
      scf.reduce.return %c : !p
    }
  }
  %sum = record.get %total["value"] : !p
  call @show(%sum) : (i64) -> ()

  %pairs = memref.alloc() : memref<4x!pair>
  %inner = record.field %pairs[%c3][1] : memref<4x!pair> -> memref<tuple<i8, i64>>
  %last = record.field %inner[][1] : memref<tuple<i8, i64>> -> memref<i64>
  memref.store %sum, %last[] : memref<i64>
  %pair = memref.load %pairs[%c3] : memref<4x!pair>
  memref.store %pair, %pairs[%c0] : memref<4x!pair>
  %copied = memref.load %pairs[%c0] : memref<4x!pair>
  %second = record.get %copied[1] : !pair
  %found = record.get %second[1] : tuple<i8, i64>
  call @show(%found) : (i64) -> ()

  %byte = arith.constant 1 : i8
  %vector = arith.constant dense<[1.0, 2.0, 3.0, 4.0]> : vector<4xf32>
  %threes = arith.constant dense<[-5, 70000]> : tensor<2xi24>
  %wide = arith.constant -3 : i128
  %odd = record.build %byte, %vector, %threes, %wide, %last : !odd
  %odds = memref.alloc() {alignment = 16} : memref<2x!odd>
  memref.store %odd, %odds[%c1] : memref<2x!odd>
  %v = record.field %odds[%c1]["v"] : memref<2x!odd> -> memref<vector<4xf32>>
  call @double(%v) : (memref<vector<4xf32>>) -> ()
  %t = record.field %odds[%c1]["t"] : memref<2x!odd> -> memref<2xi24>
  %three = memref.load %t[%c1] : memref<2xi24>
  %extended = arith.extsi %three : i24 to i64
  call @show(%extended) : (i64) -> ()
  %back = memref.load %odds[%c1] : memref<2x!odd>
  %w = record.get %back["w"] : !odd
  %narrow = arith.trunci %w : i128 to i64
  call @show(%narrow) : (i64) -> ()
  %pointer = record.get %back["m"] : !odd
  %pointee = memref.load %pointer[] : memref<i64>
  call @show(%pointee) : (i64) -> ()

  %doubled = record.get %back["v"] : !odd
  %pun = record.build %doubled as "v" : !pun
  %z = record.get %pun["z"] : !pun
  %low = record.build %z as "z" : !pun
  %halves = record.get %low["halves"] : !pun
  %first = tensor.extract %halves[%c0] : tensor<2xi64>
  %zero = tensor.extract %halves[%c1] : tensor<2xi64>
  call @show(%first) : (i64) -> ()
  call @show(%zero) : (i64) -> ()
  return
}

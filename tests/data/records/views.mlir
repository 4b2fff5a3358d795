// Each view of a memref of records reaches the same elements before and after lowering.
!p = !record.struct<tag: i8, value: i64>
!any = memref<?x?x!p, strided<[?, ?], offset: ?>>

func.func private @printI64(i64)
func.func private @printNewline()
memref.global "private" @table : memref<2x3x!p> = uninitialized

func.func @show(%x: i64) {
  call @printI64(%x) : (i64) -> ()
  call @printNewline() : () -> ()
  return
}

func.func @show_all(%m: !any) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %m, %c0 : !any
  %columns = memref.dim %m, %c1 : !any
  affine.for %i = 0 to %rows {
    affine.for %j = 0 to %columns {
      %p = affine.load %m[%i, %j] : !any
      %value = record.get %p["value"] : !p
      func.call @show(%value) : (i64) -> ()
    }
  }
  %rank = memref.rank %m : !any
  scf.for %axis = %c0 to %rank step %c1 {
    %size = memref.dim %m, %axis : !any
    %wide = arith.index_cast %size : index to i64
    func.call @show(%wide) : (i64) -> ()
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c12 = arith.constant 12 : index
  %tag = arith.constant 7 : i8
  %short = memref.alloc(%c3) : memref<?x!p>
  %line = memref.realloc %short(%c12) : memref<?x!p> to memref<?x!p>
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%line : memref<?x!p>) {
  ^bb0(%old: !p):
    %i = linalg.index 0 : index
    %value = arith.index_cast %i : index to i64
    %p = record.build %tag, %value : !p
    linalg.yield %p : !p
  }
  memref.prefetch %line[%c1], read, locality<3>, data : memref<?x!p>
  %grid = memref.expand_shape %line [[0, 1]] output_shape [%c3, 4] : memref<?x!p> into memref<?x4x!p>
  %0 = memref.cast %grid : memref<?x4x!p> to !any
  call @show_all(%0) : (!any) -> ()

  %turned = memref.transpose %0 (i, j) -> (j, i) : !any to !any
  call @show_all(%turned) : (!any) -> ()
  %window = memref.subview %turned[%c1, %c0] [%c2, %c3] [%c2, %c1] : !any to !any
  call @show_all(%window) : (!any) -> ()

  %table = memref.get_global @table : memref<2x3x!p>
  memref.copy %window, %table : !any to memref<2x3x!p>
  %stack = memref.alloca() : memref<2x3x!p>
  memref.copy %table, %stack : memref<2x3x!p> to memref<2x3x!p>
  %1 = memref.cast %stack : memref<2x3x!p> to !any
  %false = arith.constant false
  %chosen = arith.select %false, %0, %1 : !any
  call @show_all(%chosen) : (!any) -> ()

  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %window
    : !any -> memref<!p>, index, index, index, index, index
  %again = memref.reinterpret_cast %base to offset: [%offset], sizes: [%sizes#0, %c2],
    strides: [%strides#0, %strides#1] : memref<!p> to !any
  call @show_all(%again) : (!any) -> ()

  %rows = memref.subview %grid[1, 0] [2, 4] [1, 1]
    : memref<?x4x!p> to memref<2x4x!p, strided<[4, 1], offset: 4>>
  %flat = memref.collapse_shape %rows [[0, 1]]
    : memref<2x4x!p, strided<[4, 1], offset: 4>> into memref<8x!p, strided<[1], offset: 4>>
  %field = record.field %flat[%c3]["value"] : memref<8x!p, strided<[1], offset: 4>> -> memref<i64>
  %seventh = memref.load %field[] : memref<i64>
  call @show(%seventh) : (i64) -> ()

  %shape = memref.alloca() : memref<2xindex>
  %c6 = arith.constant 6 : index
  memref.store %c6, %shape[%c0] : memref<2xindex>
  memref.store %c2, %shape[%c1] : memref<2xindex>
  %tall = memref.reshape %line(%shape) : (memref<?x!p>, memref<2xindex>) -> memref<?x?x!p>
  %aligned = memref.assume_alignment %tall, 8 : memref<?x?x!p>
  %2 = memref.cast %aligned : memref<?x?x!p> to !any
  call @show_all(%2) : (!any) -> ()

  %pointers = memref.alloca() : memref<1xmemref<2x3x!p>>
  memref.store %table, %pointers[%c0] : memref<1xmemref<2x3x!p>>
  %pointer = memref.load %pointers[%c0] : memref<1xmemref<2x3x!p>>
  %3 = memref.cast %pointer : memref<2x3x!p> to !any
  call @show_all(%3) : (!any) -> ()
  memref.dealloc %line : memref<?x!p>
  return
}

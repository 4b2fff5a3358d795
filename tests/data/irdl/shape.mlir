func.func @all(%s: !shape.shape, %e: tensor<?xindex>, %t: tensor<2x?xf32>, %n: !shape.size,
               %i: index, %p: i1, %vs: !shape.value_shape) -> !shape.shape {
  %0 = shape.const_shape [1, 2, 3] : tensor<3xindex>
  %1 = shape.const_size 4
  %2 = shape.const_witness true
  %3 = shape.add %n, %i : !shape.size, index -> !shape.size
  %4 = shape.broadcast %s, %e, %0 {error = "no"} : !shape.shape, tensor<?xindex>, tensor<3xindex> -> !shape.shape
  %5 = shape.div %i, %i : index, index -> index
  %6 = shape.shape_eq %s, %e : !shape.shape, tensor<?xindex>
  %7 = shape.from_extents %n, %i : !shape.size, index
  %8 = shape.from_extent_tensor %e : tensor<?xindex>
  %9 = shape.is_broadcastable %s, %e : !shape.shape, tensor<?xindex>
  %10 = shape.rank %s : !shape.shape -> !shape.size
  %11 = shape.to_extent_tensor %s : !shape.shape -> tensor<?xindex>
  %12 = shape.dim %t, %i : tensor<2x?xf32>, index -> index
  %13 = shape.get_extent %s, %n : !shape.shape, !shape.size -> !shape.size
  %14 = shape.index_to_size %i
  %15 = shape.max %s, %s : !shape.shape, !shape.shape -> !shape.shape
  %16 = shape.meet %s, %s, error="differ" : !shape.shape, !shape.shape -> !shape.shape
  %17 = shape.min %n, %n : !shape.size, !shape.size -> !shape.size
  %18 = shape.mul %n, %n : !shape.size, !shape.size -> !shape.size
  %19 = shape.num_elements %e : tensor<?xindex> -> index
  %20 = shape.reduce(%s, %n) : !shape.shape -> !shape.size {
  ^bb0(%index: index, %extent: !shape.size, %product: !shape.size):
    %next = shape.mul %product, %extent : !shape.size, !shape.size -> !shape.size
    shape.yield %next : !shape.size
  }
  %21 = shape.shape_of %t : tensor<2x?xf32> -> tensor<2xindex>
  %22 = shape.value_of %vs : tensor<2x?xf32>
  %23 = shape.size_to_index %n : !shape.size
  %24 = shape.value_as_shape %e : tensor<?xindex> -> !shape.shape
  %25 = shape.with_shape %t, %s : tensor<2x?xf32>, !shape.shape
  %26 = "shape.debug_print"(%s) : (!shape.shape) -> !shape.shape
  %27:2 = "shape.split_at"(%s, %i) : (!shape.shape, index) -> (!shape.shape, !shape.shape)
  %28 = shape.concat %27#0, %27#1 : !shape.shape, !shape.shape -> !shape.shape
  %29 = shape.any %s, %e : !shape.shape, tensor<?xindex> -> !shape.shape
  %30 = shape.cstr_broadcastable %s, %e : !shape.shape, tensor<?xindex>
  %31 = shape.cstr_eq %s, %s : !shape.shape, !shape.shape
  %32 = shape.cstr_require %p, "must hold"
  %33 = shape.assuming_all %2, %30, %31, %32
  %34:2 = shape.assuming %33 -> (!shape.shape, index) {
    shape.assuming_yield %s, %i : !shape.shape, index
  }
  return %34#0 : !shape.shape
}
shape.function_library @library {
  shape.func @same(%v: !shape.value_shape) -> !shape.shape {
    %0 = shape.shape_of %v : !shape.value_shape -> !shape.shape
    shape.return %0 : !shape.shape
  }
  shape.func private @outside(!shape.shape)
} mapping {
  math.cos = @same
}

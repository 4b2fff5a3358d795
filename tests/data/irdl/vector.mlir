#product = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>]
func.func @all(%v: vector<4xf32>, %m: vector<4x4xf32>, %x: f32, %i: index, %mask: vector<4xi1>,
               %buffer: memref<?xf32>, %t: tensor<?x?xf32>, %at: vector<4xi32>,
               %wide: vector<[8]xf32>, %cells: memref<4x4xf32>, %line: tensor<?xf32>) {
  %0 = vector.contract {indexing_maps = #product, iterator_types = ["parallel", "parallel", "reduction"]}
    %m, %m, %m : vector<4x4xf32>, vector<4x4xf32> into vector<4x4xf32>
  %1 = vector.reduction <add>, %v : vector<4xf32> into f32
  %2 = vector.reduction <maxnumf>, %v, %x fastmath<nnan> : vector<4xf32> into f32
  %3 = vector.multi_reduction <mul>, %m, %v [1] : vector<4x4xf32> to vector<4xf32>
  %4 = vector.broadcast %x : f32 to vector<4xf32>
  %5 = vector.shuffle %v, %v [0, 7] : vector<4xf32>, vector<4xf32>
  %6 = vector.interleave %v, %v : vector<4xf32> -> vector<8xf32>
  %7, %8 = vector.deinterleave %6 : vector<8xf32> -> vector<4xf32>
  %9 = vector.extract %m[%i, 2] : f32 from vector<4x4xf32>
  %10 = vector.fma %v, %v, %v : vector<4xf32>
  %11:4 = vector.to_elements %v : vector<4xf32>
  %12 = vector.from_elements %x, %x : vector<2xf32>
  %13 = vector.insert %v, %m[1] : vector<4xf32> into vector<4x4xf32>
  %14 = vector.scalable.insert %v, %wide[0] : vector<4xf32> into vector<[8]xf32>
  %15 = vector.scalable.extract %wide[4] : vector<4xf32> from vector<[8]xf32>
  %16 = vector.insert_strided_slice %12, %m {offsets = [0, 1], strides = [1]} : vector<2xf32> into vector<4x4xf32>
  %17 = vector.outerproduct %v, %v, %m {kind = #vector.kind<add>} : vector<4xf32>, vector<4xf32>
  %18 = vector.outerproduct %v, %x : vector<4xf32>, f32
  %19 = vector.extract_strided_slice %m {offsets = [0], sizes = [2], strides = [1]} : vector<4x4xf32> to vector<2x4xf32>
  %20 = vector.transfer_read %buffer[%i], %x, %mask {in_bounds = [true]} : memref<?xf32>, vector<4xf32>
  %21 = vector.transfer_write %m, %t[%i, %i] : vector<4x4xf32>, tensor<?x?xf32>
  vector.transfer_write %v, %buffer[%i] : vector<4xf32>, memref<?xf32>
  %22 = vector.load %buffer[%i] {alignment = 16, nontemporal = true} : memref<?xf32>, vector<4xf32>
  vector.store %v, %buffer[%i] : memref<?xf32>, vector<4xf32>
  %23 = vector.maskedload %buffer[%i], %mask, %v : memref<?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.maskedstore %buffer[%i], %mask, %v : memref<?xf32>, vector<4xi1>, vector<4xf32>
  %24 = vector.gather %buffer[%i][%at], %mask, %v : memref<?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.scatter %buffer[%i][%at], %mask, %v : memref<?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32>
  %25 = vector.expandload %buffer[%i], %mask, %v : memref<?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.compressstore %buffer[%i], %mask, %v : memref<?xf32>, vector<4xi1>, vector<4xf32>
  %26 = vector.shape_cast %m : vector<4x4xf32> to vector<16xf32>
  %27 = vector.bitcast %v : vector<4xf32> to vector<8xi16>
  %28 = vector.type_cast %cells : memref<4x4xf32> to memref<vector<4x4xf32>>
  %29 = vector.constant_mask [2] : vector<4xi1>
  %30 = vector.create_mask %i, %i : vector<4x[4]xi1>
  %31 = vector.mask %mask { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  %32 = vector.transpose %m, [1, 0] : vector<4x4xf32> to vector<4x4xf32>
  vector.print %v : vector<4xf32>
  vector.print punctuation <comma>
  vector.print str "a // b > c"
  %33 = vector.vscale
  %34 = vector.step : vector<4xindex>
  %35:2 = vector.scan <add>, %m, %v {inclusive = true, reduction_dim = 1} : vector<4x4xf32>, vector<4xf32>
  return
}

// struct particle { char alive; double mass; float position[3]; };
!particle = !record.struct<alive: i8, mass: f64, position: tensor<3xf32>>

func.func @total_mass(%particles: memref<?x!particle>) -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f64
  %count = memref.dim %particles, %c0 : memref<?x!particle>
  %total = scf.for %i = %c0 to %count step %c1 iter_args(%sum = %zero) -> f64 {
    %field = record.field %particles[%i]["mass"] : memref<?x!particle> -> memref<f64>
    %mass = memref.load %field[] : memref<f64>
    %next = arith.addf %sum, %mass : f64
    scf.yield %next : f64
  }
  return %total : f64
}

func.func @main() -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %alive = arith.constant 1 : i8
  %light = arith.constant 1.5 : f64
  %heavy = arith.constant 40.5 : f64
  %origin = arith.constant dense<0.0> : tensor<3xf32>
  %first = record.build %alive, %light, %origin : !particle
  %second = record.set %heavy into %first["mass"] : !particle

  %pair = memref.alloc() : memref<2x!particle>
  memref.store %first, %pair[%c0] : memref<2x!particle>
  memref.store %second, %pair[%c1] : memref<2x!particle>
  %all = memref.cast %pair : memref<2x!particle> to memref<?x!particle>
  %total = func.call @total_mass(%all) : (memref<?x!particle>) -> f64
  memref.dealloc %pair : memref<2x!particle>
  return %total : f64
}

func.func @all(%a: complex<f32>, %b: complex<f32>, %x: f32, %i: i64) -> complex<f32> {
  %c = complex.constant [1.0 : f32, -2.5 : f32] : complex<f32>
  %0 = complex.create %x, %x : complex<f32>
  %1 = complex.abs %a : complex<f32>
  %2 = complex.add %a, %b fastmath<nnan,contract> : complex<f32>
  %3 = complex.angle %a : complex<f32>
  %4 = complex.atan2 %a, %b : complex<f32>
  %5 = complex.bitcast %i : i64 to complex<f32>
  %6 = complex.conj %a : complex<f32>
  %7 = complex.cos %a fastmath<fast> : complex<f32>
  %8 = complex.div %a, %b : complex<f32>
  %9 = complex.eq %a, %b : complex<f32>
  %10 = complex.exp %a : complex<f32>
  %11 = complex.expm1 %a : complex<f32>
  %12 = complex.im %a : complex<f32>
  %13 = complex.log %a : complex<f32>
  %14 = complex.log1p %a : complex<f32>
  %15 = complex.mul %a, %b {note = "kept"} : complex<f32>
  %16 = complex.neg %a : complex<f32>
  %17 = complex.neq %a, %b : complex<f32>
  %18 = complex.pow %a, %b : complex<f32>
  %19 = complex.powi %a, %i : complex<f32>, i64
  %20 = complex.re %a {z = #complex.number<:f64 1.0, 0.0>} : complex<f32>
  %21 = complex.rsqrt %a : complex<f32>
  %22 = complex.sign %a : complex<f32>
  %23 = complex.sin %a : complex<f32>
  %24 = complex.sqrt %a : complex<f32>
  %25 = complex.sub %a, %b : complex<f32>
  %26 = complex.tan %a : complex<f32>
  %27 = complex.tanh %c : complex<f32>
  return %27 : complex<f32>
}

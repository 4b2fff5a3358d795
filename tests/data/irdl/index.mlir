func.func @all(%a: index, %b: index, %n: i32) -> i1 {
  %c = index.constant -7
  %t = index.bool.constant true
  %s = index.sizeof
  %wide = index.casts %n : i32 to index
  %narrow = index.castu %a : index to i16
  %add = index.add %a, %b
  %and = index.and %a, %b
  %ceildivs = index.ceildivs %a, %b
  %ceildivu = index.ceildivu %a, %b
  %divs = index.divs %a, %b
  %divu = index.divu %a, %b
  %floordivs = index.floordivs %a, %b
  %maxs = index.maxs %a, %b
  %maxu = index.maxu %a, %b
  %mins = index.mins %a, %b
  %minu = index.minu %a, %b
  %mul = index.mul %a, %b
  %or = index.or %a, %b
  %rems = index.rems %a, %b
  %remu = index.remu %a, %b
  %shl = index.shl %a, %b
  %shrs = index.shrs %a, %b
  %shru = index.shru %a, %b
  %sub = index.sub %a, %b
  %xor = index.xor %a, %b
  %eq = index.cmp eq(%a, %b)
  %lt = index.cmp ult(%c, %s)
  return %lt : i1
}

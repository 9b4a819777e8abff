; Tests of values, and choices between them. The translator gives a vector of truths as bytes.

define int (fp) IsNan=3 IsInf=516 IsFinite=504 IsNormal=264 {
  %is_so = call i1 @llvm.is.fpclass($A %a, i32 $1)
  %r = call $R @u_resize(i1 %is_so)
  ret $R %r
}

define int (fp) SignBitSet {
  %bits = bitcast $A %a to $Ai
  %is_set = icmp slt $Ai %bits, 0
  %r = call $R @u_resize(i1 %is_set)
  ret $R %r
}

define int ([int]) Any=or All=and {
  %truths = icmp ne $A %a, zeroinitializer
  %is_so = call i1 @llvm.vector.reduce.$1(<$Ac x i1> %truths)
  %r = call $R @u_resize(i1 %is_so)
  ret $R %r
}

define int|fp (int|fp, int|fp, int) select {
  %takes_second = icmp ne $C %c, 0
  %r = select i1 %takes_second, $R %b, $R %a
  ret $R %r
}

define [*] ([*], [*], [int]) select {
  %takes_second = icmp slt $C %c, zeroinitializer
  %r = select <$Cc x i1> %takes_second, $R %b, $R %a
  ret $R %r
}

define int|fp (int|fp, int|fp, int|fp) bitselect {
  each a b c
  %bits.$k = bitcast $R %$k to $Ri
  end
  %different = xor $Ri %bits.a, %bits.b
  %changed = and $Ri %different, %bits.c
  %bits = xor $Ri %bits.a, %changed
  %r = bitcast $Ri %bits to $R
  ret $R %r
}

define [*] ([*], [*], [int]) shuffle2 {
  %r.0 = freeze $R poison
  each $Rc
  %choice.$i = extractelement $C %c, i32 $i
  %index.$i = urem $Ce %choice.$i, $Ac
  %half.$i = and $Ce %choice.$i, $Ac
  %is_first.$i = icmp eq $Ce %half.$i, 0
  %source.$i = select i1 %is_first.$i, $A %a, $A %b
  %value.$i = extractelement $A %source.$i, $Ce %index.$i
  %r.$j = insertelement $R %r.$i, $Re %value.$i, i32 $i
  end
  ret $R %r.$Rc
}

define [*] ([*], [int]) shuffle {
  %r = call $R @shuffle2($A %a, $A %a, $B %b)
  ret $R %r
}

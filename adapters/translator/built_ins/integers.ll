; OpenCL's integer functions.

define int (int) u_resize=zext s_resize=sext {
  %wide = $1 $A %a to i256
  %r = trunc i256 %wide to $R
  ret $R %r
}

define int (int) u_abs {
  ret $R %a
}

define int (int) s_abs=abs clz=ctlz ctz=cttz {
  %r = call $R @llvm.$1($R %a, i1 false)
  ret $R %r
}

define int (int) popcount=ctpop BitCount=ctpop BitReverse=bitreverse {
  %bits = call $A @llvm.$1($A %a)
  %r = call $R @u_resize($A %bits)
  ret $R %r
}

define int (int, int) s_min=smin s_max=smax u_min=umin u_max=umax s_add_sat=sadd.sat
    u_add_sat=uadd.sat s_sub_sat=ssub.sat u_sub_sat=usub.sat {
  %r = call $R @llvm.$1($R %a, $R %b)
  ret $R %r
}

define int (int, int) s_abs_diff=s u_abs_diff=u {
  %high = call $R @llvm.$1max($R %a, $R %b)
  %low = call $R @llvm.$1min($R %a, $R %b)
  %r = sub $R %high, %low
  ret $R %r
}

define int (int, int) s_hadd=and,add,ashr u_hadd=and,add,lshr s_rhadd=or,sub,ashr
    u_rhadd=or,sub,lshr {
  %common = $1 $R %a, %b
  %different = xor $R %a, %b
  %halved = $3 $R %different, 1
  %r = $2 $R %common, %halved
  ret $R %r
}

define int (int, int, int) s_clamp=s u_clamp=u {
  %raised = call $R @llvm.$1max($R %a, $R %b)
  %r = call $R @llvm.$1min($R %raised, $R %c)
  ret $R %r
}

define int (int, int) s_mul_hi=sext u_mul_hi=zext {
  %left = $1 $R %a to $Rw
  %right = $1 $R %b to $Rw
  %product = mul $Rw %left, %right
  %high = lshr $Rw %product, $Rn
  %r = trunc $Rw %high to $R
  ret $R %r
}

define int (int, int) s_mul24 u_mul24 {
  %r = mul $R %a, %b
  ret $R %r
}

define int (int, int, int) s_mad_hi=s_mul_hi u_mad_hi=u_mul_hi s_mad24=s_mul24 u_mad24=u_mul24 {
  %product = call $R @$1($R %a, $R %b)
  %r = add $R %product, %c
  ret $R %r
}

define int (int, int, int) s_mad_sat=sext,SConvert_sat u_mad_sat=zext,UConvert_sat {
  each a b c
  %wide.$k = $1 $R %$k to $Rw
  end
  %product = mul $Rw %wide.a, %wide.b
  %sum = add $Rw %product, %wide.c
  %r = call $R @$2($Rw %sum)
  ret $R %r
}

define int (int, int) rotate {
  %r = call $R @llvm.fshl($R %a, $R %a, $R %b)
  ret $R %r
}

define int (int, int) s_upsample u_upsample {
  %high = zext $A %a to $R
  %low = zext $B %b to $R
  %raised = shl $R %high, $Bn
  %r = or $R %raised, %low
  ret $R %r
}

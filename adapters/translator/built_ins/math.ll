; OpenCL's math and common functions, where the vendors' libraries lack them or disagree.

define real (real) ceil floor rint trunc sqrt
define fp (fp) fabs {
  %r = call $R @llvm.$1($R %a)
  ret $R %r
}

define real (real, real) copysign fmax=maxnum fmin=minnum fmax_common=maxnum fmin_common=minnum {
  %r = call $R @llvm.$1($R %a, $R %b)
  ret $R %r
}

define fp (fp, fp, fp) fma mad=fmuladd {
  %r = call $R @llvm.$1($R %a, $R %b, $R %c)
  ret $R %r
}

define real (real) half_cos=cos half_exp=exp half_exp2=exp2 half_exp10=exp10 half_log=log
    half_log2=log2 half_log10=log10 half_rsqrt=rsqrt half_sin=sin half_sqrt=sqrt half_tan=tan
    native_cos=cos native_exp=exp native_exp2=exp2 native_exp10=exp10 native_log=log
    native_log2=log2 native_log10=log10 native_rsqrt=rsqrt native_sin=sin native_sqrt=sqrt
    native_tan=tan {
  %r = call $R @$1($R %a)
  ret $R %r
}

define real (real, real) half_powr native_powr {
  %r = call $R @powr($R %a, $R %b)
  ret $R %r
}

define real (real, real) half_divide native_divide {
  %r = fdiv $R %a, %b
  ret $R %r
}

define real (real) half_recip native_recip {
  %r = fdiv $R 1.0, %a
  ret $R %r
}

; These would pass their bounds in float.
define float (float) acospi asinpi atanpi {
  %wide = fpext float %a to double
  %result = call double @$1(double %wide)
  %r = fptrunc double %result to float
  ret float %r
}

define float (float, float) atan2pi {
  %y = fpext float %a to double
  %x = fpext float %b to double
  %result = call double @atan2pi(double %y, double %x)
  %r = fptrunc double %result to float
  ret float %r
}

define float (float, i32) pown rootn {
  %wide = fpext float %a to double
  %result = call double @$1(double %wide, i32 %b)
  %r = fptrunc double %result to float
  ret float %r
}

define double (double) acospi=acos asinpi=asin atanpi=atan {
  %angle = call double @$1(double %a)
  %r = fdiv double %angle, 3.141592653589793
  ret double %r
}

define double (double, double) atan2pi {
  %angle = call double @atan2(double %a, double %b)
  %r = fdiv double %angle, 3.141592653589793
  ret double %r
}

; Zeros get their signs here, since a library may give cospi's as -0.
define real (real) tanpi {
  %sine = call $R @sinpi($R %a)
  %cosine = call $R @cospi($R %a)
  %signed_zero = call $R @copysign($R 0.0, $R %a)
  %is_whole = fcmp oeq $R %sine, 0.0
  %dividend = select i1 %is_whole, $R %signed_zero, $R %sine
  %divisor = fadd $R %cosine, 0.0
  %r = fdiv $R %dividend, %divisor
  ret $R %r
}

define double (double, i32) pown {
  %exponent = sitofp i32 %b to double
  %r = call double @pow(double %a, double %exponent)
  ret double %r
}

define real (real, real) powr {
  %base = call $R @fabs($R %a)
  %size = call $R @fabs($R %b)
  %power = call $R @pow($R %base, $R %b)
  %is_negative = fcmp ult $R %a, 0.0
  %is_nan = fcmp uno $R %b, 0.0
  %base.zero = fcmp oeq $R %base, 0.0
  %base.one = fcmp oeq $R %base, 1.0
  %base.infinite = fcmp oeq $R %base, 0x7FF0000000000000
  %size.zero = fcmp oeq $R %size, 0.0
  %size.infinite = fcmp oeq $R %size, 0x7FF0000000000000
  %base.extreme = or i1 %base.zero, %base.infinite
  %is_open_at_zero = and i1 %base.extreme, %size.zero
  %is_open_at_one = and i1 %base.one, %size.infinite
  %is_open = or i1 %is_open_at_zero, %is_open_at_one
  %is_outside = or i1 %is_negative, %is_nan
  %has_none = or i1 %is_open, %is_outside
  %r = select i1 %has_none, $R 0x7FF8000000000000, $R %power
  ret $R %r
}

; 1/n is rounded, and a large logarithm would magnify that, so the rest of it is applied after.
define double (double, i32) rootn {
  %size = call double @fabs(double %a)
  %n = sitofp i32 %b to double
  %inverse = fdiv double 1.0, %n
  %rough = call double @pow(double %size, double %inverse)
  %excess = call double @fma(double %inverse, double %n, double -1.0)
  %rest = fdiv double %excess, %n
  %logarithm = call double @log(double %size)
  %error = fmul double %rest, %logarithm
  %opposite = fneg double %error
  %better = call double @fma(double %rough, double %opposite, double %rough)
  %is_extreme = fcmp uno double %better, 0.0
  %is_exact = fcmp oeq double %excess, 0.0
  %stays = or i1 %is_extreme, %is_exact
  %is_zero = fcmp oeq double %size, 0.0
  %is_infinite = fcmp oeq double %size, 0x7FF0000000000000
  %is_limit = or i1 %is_zero, %is_infinite
  %keeps_rough = or i1 %stays, %is_limit
  %root = select i1 %keeps_rough, double %rough, double %better
  %is_odd = trunc i32 %b to i1
  %signed = call double @copysign(double %root, double %a)
  %is_negative = fcmp olt double %a, 0.0
  %even = select i1 %is_negative, double 0x7FF8000000000000, double %root
  %result = select i1 %is_odd, double %signed, double %even
  %has_none = icmp eq i32 %b, 0
  %r = select i1 %has_none, double 0x7FF8000000000000, double %result
  ret double %r
}

define fp (fp, fp) nextafter {
  %bits = bitcast $R %a to $Ri
  %goes_up = fcmp olt $R %a, %b
  %is_positive = fcmp ogt $R %a, 0.0
  %grows = icmp eq i1 %goes_up, %is_positive
  %step = select i1 %grows, $Ri 1, $Ri -1
  %moved = add $Ri %bits, %step
  %neighbour = bitcast $Ri %moved to $R
  %least = bitcast $Ri 1 to $R
  %least_negative = fneg $R %least
  %from_zero = select i1 %goes_up, $R %least, $R %least_negative
  %is_zero = fcmp oeq $R %a, 0.0
  %next = select i1 %is_zero, $R %from_zero, $R %neighbour
  %is_there = fcmp oeq $R %a, %b
  %result = select i1 %is_there, $R %b, $R %next
  %is_nan = fcmp uno $R %a, %b
  %r = select i1 %is_nan, $R 0x7FF8000000000000, $R %result
  ret $R %r
}

define real (real, real) maxmag=ogt,fmax minmag=olt,fmin {
  %size.a = call $R @fabs($R %a)
  %size.b = call $R @fabs($R %b)
  %is_a = fcmp $1 $R %size.a, %size.b
  %is_b = fcmp $1 $R %size.b, %size.a
  %tie = call $R @$2($R %a, $R %b)
  %other = select i1 %is_b, $R %b, $R %tie
  %r = select i1 %is_a, $R %a, $R %other
  ret $R %r
}

define fp (int) nan {
  ret $R 0x7FF8000000000000
}

define fp (fp, ptr) sincos {
  %cosine = call $R @cos($R %a)
  store $R %cosine, ptr %b
  %r = call $R @sin($R %a)
  ret $R %r
}

; What is left of an infinity is a zero, and each part has the sign of the whole.
define fp (fp, ptr) modf {
  %whole = call $R @trunc($R %a)
  store $R %whole, ptr %b
  %difference = fsub $R %a, %whole
  %is_whole = fcmp oeq $R %a, %whole
  %rest = select i1 %is_whole, $R 0.0, $R %difference
  %r = call $R @copysign($R %rest, $R %a)
  ret $R %r
}

define fp (fp, ptr) fract {
  %whole = call $R @floor($R %a)
  store $R %whole, ptr %b
  %difference = fsub $R %a, %whole
  %almost_one = call $R @nextafter($R 1.0, $R 0.0)
  %is_one = fcmp ogt $R %difference, %almost_one
  %rest = select i1 %is_one, $R %almost_one, $R %difference
  %twice = fadd $R %a, %a
  %is_zero_or_infinite = fcmp oeq $R %twice, %a
  %signed_zero = call $R @copysign($R 0.0, $R %a)
  %r = select i1 %is_zero_or_infinite, $R %signed_zero, $R %rest
  ret $R %r
}

define fp (fp, ptr) frexp {
  %twice = fadd $R %a, %a
  %is_special = fcmp ueq $R %twice, %a
  %logarithm = call i32 @ilogb($R %a)
  %next = add i32 %logarithm, 1
  %exponent = select i1 %is_special, i32 0, i32 %next
  store i32 %exponent, ptr %b
  %shift = sub i32 0, %exponent
  %r = call $R @ldexp($R %a, i32 %shift)
  ret $R %r
}

define fp (fp, ptr) lgamma_r {
  %whole = call $R @floor($R %a)
  %halved = fmul $R %whole, 0.5
  %pairs = call $R @floor($R %halved)
  %is_odd = fcmp one $R %halved, %pairs
  %between = select i1 %is_odd, i32 -1, i32 1
  %is_pole = fcmp oeq $R %whole, %a
  %on_left = select i1 %is_pole, i32 0, i32 %between
  %is_left = fcmp ole $R %a, 0.0
  %sign = select i1 %is_left, i32 %on_left, i32 1
  store i32 %sign, ptr %b
  %r = call $R @lgamma($R %a)
  ret $R %r
}

; OpenCL promises seven bits of the quotient, and NVIDIA's library three.
define fp (fp, fp, ptr) remquo {
  %x = call double @convert($R %a)
  %y = call double @convert($R %b)
  %size.x = call double @fabs(double %x)
  %size.y = call double @fabs(double %y)
  %period = fmul double %size.y, 128.0
  %reduced = call double @fmod(double %size.x, double %period)
  %rest = call double @remainder(double %reduced, double %size.y)
  %ratio = fdiv double %reduced, %size.y
  %fraction = fdiv double %rest, %size.y
  %whole = fsub double %ratio, %fraction
  %count = call i32 @ConvertFToS_sat_rte(double %whole)
  %low = and i32 %count, 127
  %negated = sub i32 0, %low
  %sign.x = call i1 @SignBitSet(double %x)
  %sign.y = call i1 @SignBitSet(double %y)
  %differ = xor i1 %sign.x, %sign.y
  %quotient = select i1 %differ, i32 %negated, i32 %low
  store i32 %quotient, ptr %c
  %r = call $R @remainder($R %a, $R %b)
  ret $R %r
}

define [fp] ([fp], ptr) sincos=sincos,$Re modf=modf,$Re fract=fract,$Re frexp=frexp,i32
    lgamma_r=lgamma_r,i32 {
  %r.0 = freeze $R poison
  each $Rc
  %x.$i = extractelement $R %a, i32 $i
  %place.$i = getelementptr $2, ptr %b, i32 $i
  %value.$i = call $Re @$1($Re %x.$i, ptr %place.$i)
  %r.$j = insertelement $R %r.$i, $Re %value.$i, i32 $i
  end
  ret $R %r.$Rc
}

define [fp] ([fp], [fp], ptr) remquo {
  %r.0 = freeze $R poison
  each $Rc
  %x.$i = extractelement $R %a, i32 $i
  %y.$i = extractelement $R %b, i32 $i
  %place.$i = getelementptr i32, ptr %c, i32 $i
  %value.$i = call $Re @remquo($Re %x.$i, $Re %y.$i, ptr %place.$i)
  %r.$j = insertelement $R %r.$i, $Re %value.$i, i32 $i
  end
  ret $R %r.$Rc
}

define real (real) degrees=57.29577951308232 radians=0.017453292519943295 {
  %factor = call $R @convert(double $1)
  %r = fmul $R %a, %factor
  ret $R %r
}

define real (real, real, real) fclamp {
  %raised = call $R @fmax($R %a, $R %b)
  %r = call $R @fmin($R %raised, $R %c)
  ret $R %r
}

define real (real, real, real) mix {
  %distance = fsub $R %b, %a
  %r = call $R @fma($R %distance, $R %c, $R %a)
  ret $R %r
}

define real (real, real) step {
  %is_before = fcmp olt $R %b, %a
  %r = select i1 %is_before, $R 0.0, $R 1.0
  ret $R %r
}

define real (real, real, real) smoothstep {
  %along = fsub $R %c, %a
  %width = fsub $R %b, %a
  %ratio = fdiv $R %along, %width
  %t = call $R @fclamp($R %ratio, $R 0.0, $R 1.0)
  %square = fmul $R %t, %t
  %slope = call $R @fma($R %t, $R -2.0, $R 3.0)
  %r = fmul $R %square, %slope
  ret $R %r
}

define real (real) sign {
  %is_zero = fcmp ueq $R %a, 0.0
  %size = select i1 %is_zero, $R 0.0, $R 1.0
  %signed = call $R @copysign($R %size, $R %a)
  %is_nan = fcmp uno $R %a, 0.0
  %r = select i1 %is_nan, $R 0.0, $R %signed
  ret $R %r
}

; OpenCL's geometric functions.

define real ([real], [real]) Dot {
  %products = fmul $A %a, %b
  %r = call $R @llvm.vector.reduce.fadd($R -0.0, $A %products)
  ret $R %r
}

define [real] ([real], [real]) cross {
  %r.0 = bitcast $R zeroinitializer to $R
  each 1 2 0
  %other.$i = sub i32 3, $i
  %third.$i = sub i32 %other.$i, $k
  %a.next.$i = extractelement $R %a, i32 $k
  %b.next.$i = extractelement $R %b, i32 $k
  %a.third.$i = extractelement $R %a, i32 %third.$i
  %b.third.$i = extractelement $R %b, i32 %third.$i
  %forward.$i = fmul $Re %a.next.$i, %b.third.$i
  %backward.$i = fmul $Re %a.third.$i, %b.next.$i
  %value.$i = fsub $Re %forward.$i, %backward.$i
  %r.$j = insertelement $R %r.$i, $Re %value.$i, i32 $i
  end
  ret $R %r.3
}

; A power of two that keeps the squares of the elements in range: 2^±86 or 2^±600, or 1 while the
; largest is within 2^±40 or 2^±400.
define float ([float]) safe_scale=0x4270000000000000,0x3D70000000000000,0x4550000000000000
define double ([double]) safe_scale=0x58F0000000000000,0x26F0000000000000,0x6570000000000000 {
  %sizes = call $A @llvm.fabs($A %a)
  %largest = call $R @llvm.vector.reduce.fmax($A %sizes)
  %is_large = fcmp ogt $R %largest, $1
  %is_small = fcmp olt $R %largest, $2
  %shrinking = fdiv $R 1.0, $3
  %other = select i1 %is_small, $R $3, $R 1.0
  %r = select i1 %is_large, $R %shrinking, $R %other
  ret $R %r
}

define real (real) length fast_length {
  %r = call $R @fabs($R %a)
  ret $R %r
}

define real ([real]) fast_length {
  %square = call $R @Dot($A %a, $A %a)
  %r = call $R @sqrt($R %square)
  ret $R %r
}

define real ([real]) length {
  %scale = call $R @safe_scale($A %a)
  %scaled = call $A @FMul($A %a, $R %scale)
  %length = call $R @fast_length($A %scaled)
  %r = fdiv $R %length, %scale
  ret $R %r
}

define real (real|[real], real|[real]) distance=length fast_distance=fast_length {
  %difference = fsub $A %a, %b
  %r = call $R @$1($A %difference)
  ret $R %r
}

define real (real) normalize fast_normalize {
  %sign = call $R @copysign($R 1.0, $R %a)
  %stays = fcmp ueq $R %a, 0.0
  %r = select i1 %stays, $R %a, $R %sign
  ret $R %r
}

; Beside an infinity, a finite element counts as a zero.
define real (real) direction.of_infinity {
  %is_infinite = call i1 @IsInf($R %a)
  %sign = call $R @copysign($R 1.0, $R %a)
  %zero = fmul $R %a, 0.0
  %r = select i1 %is_infinite, $R %sign, $R %zero
  ret $R %r
}

define [real] ([real]) normalize fast_normalize {
  %infinities = call <$Rc x i1> @IsInf($R %a)
  %has_infinity = call i1 @Any(<$Rc x i1> %infinities)
  %directions = call $R @direction.of_infinity($R %a)
  %scale = call $Re @safe_scale($R %a)
  %scaled = call $R @FMul($R %a, $Re %scale)
  %finite = select i1 %has_infinity, $R %directions, $R %scaled
  %square = call $Re @Dot($R %finite, $R %finite)
  %factor = call $Re @rsqrt($Re %square)
  %unit = call $R @FMul($R %finite, $Re %factor)
  %is_zero = fcmp oeq $Re %square, 0.0
  %r = select i1 %is_zero, $R %a, $R %unit
  ret $R %r
}

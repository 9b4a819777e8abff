; Conversions that round in a direction or saturate. LLVM has the plain ones as instructions.
; Rounding modes: 0 to nearest, 1 toward zero, 2 upward, 3 downward.

define half (half) convert=bitcast
define float (float) convert=bitcast
define double (double) convert=bitcast
define real (half) convert=fpext
define double (float) convert=fpext
define fp (real) convert=fptrunc {
  %r = $1 $A %a to $R
  ret $R %r
}

; %a is the nearest value, and %b and %c tell whether it is above or below the exact one.
define fp (fp, i1, i1, i32) round.in_mode {
  %is_positive = fcmp ogt $R %a, 0.0
  %is_negative = fcmp olt $R %a, 0.0
  each 1 2 3
  %mode.$k = icmp eq i32 %d, $k
  end
  %shrinks_down = and i1 %mode.1, %is_positive
  %shrinks_up = and i1 %mode.1, %is_negative
  %wants_down = or i1 %mode.3, %shrinks_down
  %wants_up = or i1 %mode.2, %shrinks_up
  %goes_down = and i1 %wants_down, %b
  %goes_up = and i1 %wants_up, %c
  %goal = select i1 %goes_up, $R 0x7FF0000000000000, $R 0xFFF0000000000000
  %neighbour = call $R @nextafter($R %a, $R %goal)
  %moves = or i1 %goes_down, %goes_up
  %r = select i1 %moves, $R %neighbour, $R %a
  ret $R %r
}

define fp (fp, i32) convert.rounding {
  %nearest = call $R @convert($A %a)
  %back = call $A @convert($R %nearest)
  %is_above = fcmp ogt $A %back, %a
  %is_below = fcmp olt $A %back, %a
  %r = call $R @round.in_mode($R %nearest, i1 %is_above, i1 %is_below, i32 %b)
  ret $R %r
}

; The way back saturates, which hides that a value has been rounded out of the range.
define fp (int, i32) convert.signed=s,0x43E0000000000000 convert.unsigned=u,0x43F0000000000000 {
  %nearest = $1itofp $A %a to $R
  %exact = call i64 @$1_resize($A %a)
  %wide = call double @convert($R %nearest)
  %back = call i64 @llvm.fpto$1i.sat(double %wide)
  %is_greater = icmp $1gt i64 %back, %exact
  %is_less = icmp $1lt i64 %back, %exact
  %is_over = fcmp oge double %wide, $2
  %is_under = fcmp olt double %wide, 0xC3E0000000000000
  %is_above = or i1 %is_greater, %is_over
  %is_below = or i1 %is_less, %is_under
  %r = call $R @round.in_mode($R %nearest, i1 %is_above, i1 %is_below, i32 %b)
  ret $R %r
}

define fp (fp) FConvert_rte=rounding,0 FConvert_rtz=rounding,1 FConvert_rtp=rounding,2
    FConvert_rtn=rounding,3
define fp (int) ConvertSToF_rte=signed,0 ConvertSToF_rtz=signed,1 ConvertSToF_rtp=signed,2
    ConvertSToF_rtn=signed,3 ConvertUToF_rte=unsigned,0 ConvertUToF_rtz=unsigned,1
    ConvertUToF_rtp=unsigned,2 ConvertUToF_rtn=unsigned,3 {
  %r = call $R @convert.$1($A %a, i32 $2)
  ret $R %r
}

define int (real) ConvertFToS_rte=s,rint ConvertFToS_rtz=s,trunc ConvertFToS_rtp=s,ceil
    ConvertFToS_rtn=s,floor ConvertFToS_sat=s,trunc ConvertFToS_sat_rte=s,rint
    ConvertFToS_sat_rtz=s,trunc ConvertFToS_sat_rtp=s,ceil ConvertFToS_sat_rtn=s,floor
    ConvertFToU_rte=u,rint ConvertFToU_rtz=u,trunc ConvertFToU_rtp=u,ceil ConvertFToU_rtn=u,floor
    ConvertFToU_sat=u,trunc ConvertFToU_sat_rte=u,rint ConvertFToU_sat_rtz=u,trunc
    ConvertFToU_sat_rtp=u,ceil ConvertFToU_sat_rtn=u,floor {
  %whole = call $A @llvm.$2($A %a)
  %r = call $R @llvm.fpto$1i.sat($A %whole)
  ret $R %r
}

define int (int) SConvert_sat=sext,1 UConvert_sat=zext,0 SatConvertSToU=sext,0
    SatConvertUToS=zext,1 {
  %value = $1 $A %a to i256
  %range = shl i256 1, $Rn
  %end = lshr i256 %range, $2
  %most = sub i256 %end, 1
  %least = sub i256 %end, %range
  %clamped = call i256 @s_clamp(i256 %value, i256 %least, i256 %most)
  %r = trunc i256 %clamped to $R
  ret $R %r
}

define float (i16) ConvertBF16ToFINTEL {
  %bits = call i32 @u_upsample(i16 %a, i16 0)
  %r = bitcast i32 %bits to float
  ret float %r
}

define i16 (float) ConvertFToBF16INTEL {
  %bits = bitcast float %a to i32
  %high = lshr i32 %bits, 16
  %is_odd = and i32 %high, 1
  %bias = add i32 %is_odd, 32767
  %biased = add i32 %bits, %bias
  %rounded = lshr i32 %biased, 16
  %quiet = or i32 %high, 64
  %is_nan = fcmp uno float %a, 0.0
  %word = select i1 %is_nan, i32 %quiet, i32 %rounded
  %r = trunc i32 %word to i16
  ret i16 %r
}

define float (ptr) devicelib_ConvertBF16ToFINTEL=ConvertBF16ToFINTEL,i16
define i16 (ptr) devicelib_ConvertFToBF16INTEL=ConvertFToBF16INTEL,float {
  %value = load $2, ptr %a
  %r = call $R @$1($2 %value)
  ret $R %r
}

define void (ptr, ptr) devicelib_ConvertBF16ToFINTELVec1=1 devicelib_ConvertBF16ToFINTELVec2=2
    devicelib_ConvertBF16ToFINTELVec3=3 devicelib_ConvertBF16ToFINTELVec4=4
    devicelib_ConvertBF16ToFINTELVec8=8 devicelib_ConvertBF16ToFINTELVec16=16 {
  %values = load <$1 x i16>, ptr %a, align 2
  %converted = call <$1 x float> @ConvertBF16ToFINTEL(<$1 x i16> %values)
  store <$1 x float> %converted, ptr %b, align 4
  ret void
}

define void (ptr, ptr) devicelib_ConvertFToBF16INTELVec1=1 devicelib_ConvertFToBF16INTELVec2=2
    devicelib_ConvertFToBF16INTELVec3=3 devicelib_ConvertFToBF16INTELVec4=4
    devicelib_ConvertFToBF16INTELVec8=8 devicelib_ConvertFToBF16INTELVec16=16 {
  %values = load <$1 x float>, ptr %a, align 4
  %converted = call <$1 x i16> @ConvertFToBF16INTEL(<$1 x float> %values)
  store <$1 x i16> %converted, ptr %b, align 2
  ret void
}

; Image arguments on NVIDIA, as the adapter gives them: a surface of four channels, with the top bit
; set if those are halves, and else of 32 bits. A surface converts and samples nothing, and has zeros
; outside. nvidia_bindless.ll has the operations that lead here, and uses the next bit.
; A sampler's bit 0 scales coordinates, bit 1 filters, and the rest is UR's addressing mode: 2 has a
; border, 3 repeats and 4 mirrors. The last two always scale.

define i64 (i64) surface {
  %r = and i64 %a, u0x3FFFFFFFFFFFFFFF
  ret i64 %r
}

define i32 (i64, i32) image.size {
  %surface = call i64 @surface(i64 %a)
  switch i32 %b, label %depth [i32 0, label %width i32 1, label %height]
  each width height depth
$k:
  %r.$k = call i32 asm "suq.$k.b32 ${0}, [${1}];", "=r,l"(i64 %surface)
  ret i32 %r.$k
  end
}

define int|[int] (i64) ImageQuerySize
define int|[int] (i64, i32) ImageQuerySizeLod {
  %r.0 = freeze <$Rc x $Re> poison
  each $Rc
  %size.$i = call i32 @image.size(i64 %a, i32 $i)
  %value.$i = call $Re @u_resize(i32 %size.$i)
  %r.$j = insertelement <$Rc x $Re> %r.$i, $Re %value.$i, i32 $i
  end
  %r = bitcast <$Rc x $Re> %r.$Rc to $R
  ret $R %r
}

; The surface, its dimensions, and x in bytes, y and z.
define [int] (i64, i32, i32, i32, i32) surface.load=$Rr {
  switch i32 %b, label %volume [i32 1, label %line i32 2, label %plane]
line:
  %parts.line = call { $Re, $Re, $Re, $Re } asm sideeffect
      "suld.b.1d.v4.b$Rn.zero {${0}, ${1}, ${2}, ${3}}, [${4}, {${5}}];",
      "=$1,=$1,=$1,=$1,l,r"(i64 %a, i32 %c)
  br label %done
plane:
  %parts.plane = call { $Re, $Re, $Re, $Re } asm sideeffect
      "suld.b.2d.v4.b$Rn.zero {${0}, ${1}, ${2}, ${3}}, [${4}, {${5}, ${6}}];",
      "=$1,=$1,=$1,=$1,l,r,r"(i64 %a, i32 %c, i32 %d)
  br label %done
volume:
  %parts.volume = call { $Re, $Re, $Re, $Re } asm sideeffect
      "suld.b.3d.v4.b$Rn.zero {${0}, ${1}, ${2}, ${3}}, [${4}, {${5}, ${6}, ${7}, ${7}}];",
      "=$1,=$1,=$1,=$1,l,r,r,r"(i64 %a, i32 %c, i32 %d, i32 %e)
  br label %done
done:
  %parts = phi { $Re, $Re, $Re, $Re } [%parts.line, %line], [%parts.plane, %plane],
      [%parts.volume, %volume]
  %r.0 = freeze $R poison
  each 4
  %part.$i = extractvalue { $Re, $Re, $Re, $Re } %parts, $i
  %r.$j = insertelement $R %r.$i, $Re %part.$i, i32 $i
  end
  ret $R %r.4
}

define void (i64, i32, i32, i32, i32, [int]) surface.store=$Fr {
  each 4
  %part.$i = extractelement $F %f, i32 $i
  end
  switch i32 %b, label %volume [i32 1, label %line i32 2, label %plane]
line:
  call void asm sideeffect "sust.b.1d.v4.b$Fn.zero [${4}, {${5}}], {${0}, ${1}, ${2}, ${3}};",
      "$1,$1,$1,$1,l,r"($Fe %part.0, $Fe %part.1, $Fe %part.2, $Fe %part.3, i64 %a, i32 %c)
  ret void
plane:
  call void asm sideeffect "sust.b.2d.v4.b$Fn.zero [${4}, {${5}, ${6}}], {${0}, ${1}, ${2}, ${3}};",
      "$1,$1,$1,$1,l,r,r"($Fe %part.0, $Fe %part.1, $Fe %part.2, $Fe %part.3, i64 %a, i32 %c, i32 %d)
  ret void
volume:
  call void asm sideeffect
      "sust.b.3d.v4.b$Fn.zero [${4}, {${5}, ${6}, ${7}, ${7}}], {${0}, ${1}, ${2}, ${3}};",
      "$1,$1,$1,$1,l,r,r,r"($Fe %part.0, $Fe %part.1, $Fe %part.2, $Fe %part.3, i64 %a, i32 %c,
      i32 %d, i32 %e)
  ret void
}

; Coordinates have one element, two, or three and perhaps a fourth that means nothing.
define i32 (*|[*]) dimensions {
  %r = call i32 @llvm.umin(i32 $Ac, i32 3)
  ret i32 %r
}

define * (*|[*], i32) coordinate {
  %all = bitcast $A %a to <$Ac x $Ae>
  %value = extractelement <$Ac x $Ae> %all, i32 %b
  %exists = icmp ult i32 %b, $Ac
  %r = select i1 %exists, $R %value, $R zeroinitializer
  ret $R %r
}

define <4 x i32>|<4 x float> (i64, i32|[i32]) ImageRead.of_an_argument {
  %surface = call i64 @surface(i64 %a)
  %dimensions = call i32 @dimensions($B %b)
  each x y z
  %$k = call i32 @coordinate($B %b, i32 $i)
  end
  %has_halves = icmp slt i64 %a, 0
  br i1 %has_halves, label %halves, label %words
halves:
  %narrow_x = mul i32 %x, 8
  %narrow = call <4 x i16> @surface.load(i64 %surface, i32 %dimensions, i32 %narrow_x, i32 %y, i32 %z)
  %values = bitcast <4 x i16> %narrow to <4 x half>
  %widened = fpext <4 x half> %values to <4 x float>
  %from_halves = bitcast <4 x float> %widened to $R
  ret $R %from_halves
words:
  %wide_x = mul i32 %x, 16
  %wide = call <4 x i32> @surface.load(i64 %surface, i32 %dimensions, i32 %wide_x, i32 %y, i32 %z)
  %r = bitcast <4 x i32> %wide to $R
  ret $R %r
}

define void (i64, i32|[i32], <4 x i32>|<4 x float>) ImageWrite.of_an_argument {
  %surface = call i64 @surface(i64 %a)
  %dimensions = call i32 @dimensions($B %b)
  each x y z
  %$k = call i32 @coordinate($B %b, i32 $i)
  end
  %has_halves = icmp slt i64 %a, 0
  br i1 %has_halves, label %halves, label %words
halves:
  %values = bitcast $C %c to <4 x float>
  %rounded = fptrunc <4 x float> %values to <4 x half>
  %narrow = bitcast <4 x half> %rounded to <4 x i16>
  %narrow_x = mul i32 %x, 8
  call void @surface.store(i64 %surface, i32 %dimensions, i32 %narrow_x, i32 %y, i32 %z, <4 x i16> %narrow)
  ret void
words:
  %wide = bitcast $C %c to <4 x i32>
  %wide_x = mul i32 %x, 16
  call void @surface.store(i64 %surface, i32 %dimensions, i32 %wide_x, i32 %y, i32 %z, <4 x i32> %wide)
  ret void
}

define void (i64, i32|[i32], <4 x half>) ImageWrite.of_an_argument {
  %wide = fpext $C %c to <4 x float>
  call void @ImageWrite.of_an_argument(i64 %a, $B %b, <4 x float> %wide)
  ret void
}

; The sampling below would misread a handle, whose format it does not know.
define <2 x i64> (i64, i64) SampledImage {
  %is_handle = call i1 @is_handle(i64 %a)
  br i1 %is_handle, label %handle, label %argument
handle:
  call void @llvm.trap()
  ret $R poison
argument:
  %image = insertelement <2 x i64> poison, i64 %a, i32 0
  %r = insertelement <2 x i64> %image, i64 %b, i32 1
  ret <2 x i64> %r
}

; A coordinate in pixels, for a size and a sampler.
define float (float, i32, i32) sampler.place {
  %size = uitofp i32 %b to float
  %mode = lshr i32 %c, 2
  switch i32 %mode, label %plain [i32 3, label %repeat i32 4, label %mirror]
plain:
  %scales = trunc i32 %c to i1
  %factor = select i1 %scales, float %size, float 1.0
  %r = fmul float %a, %factor
  ret float %r
repeat:
  %whole = call float @floor(float %a)
  %within = fsub float %a, %whole
  %repeated = fmul float %within, %size
  ret float %repeated
mirror:
  %halved = fmul float %a, 0.5
  %pairs = call float @rint(float %halved)
  %signed = call float @fma(float %pairs, float -2.0, float %a)
  %folded = call float @fabs(float %signed)
  %mirrored = fmul float %folded, %size
  ret float %mirrored
}

; The pixel that stands for one that may lie outside.
define i32 (float, i32, i32) sampler.pixel {
  %any = call i32 @ConvertFToS_sat_rtn(float %a)
  %near = call i32 @s_clamp(i32 %any, i32 -1, i32 %b)
  %mode = lshr i32 %c, 2
  switch i32 %mode, label %edge [i32 2, label %border i32 3, label %repeat]
border:
  ret i32 %near
repeat:
  %raised = add i32 %near, %b
  %repeated = urem i32 %raised, %b
  ret i32 %repeated
edge:
  %last = sub i32 %b, 1
  %r = call i32 @s_clamp(i32 %near, i32 0, i32 %last)
  ret i32 %r
}

define <4 x i32>|<4 x float> (<2 x i64>, i32|[i32]) ImageSampleExplicitLod.of_an_argument {
  %all = bitcast $B %b to <$Bc x i32>
  %real = sitofp <$Bc x i32> %all to <$Bc x float>
  %r = call $R @ImageSampleExplicitLod.of_an_argument($A %a, <$Bc x float> %real)
  ret $R %r
}

; A filter weighs the pixels at the corners of a line, a square or a cube. Without one, the only
; corner has all the weight.
define <4 x i32>|<4 x float> (<2 x i64>, float|[float]) ImageSampleExplicitLod.of_an_argument {
  %image = extractelement $A %a, i32 0
  %word = extractelement $A %a, i32 1
  %sampler = trunc i64 %word to i32
  %filter = and i32 %sampler, 2
  %filters = icmp ne i32 %filter, 0
  %shift = select i1 %filters, float 0.5, float 0.0
  %dimensions = call i32 @dimensions($B %b)
  %most = shl i32 1, %dimensions
  br label %corner
corner:
  %index = phi i32 [0, %entry], [%next, %weigh]
  %sum = phi <4 x float> [zeroinitializer, %entry], [%more, %weigh]
  %at.0 = freeze <$Bc x i32> poison
  %weight.0 = fadd float 1.0, 0.0
  each $Bc
  %is_used.$i = icmp ult i32 $i, 3
  %axis.$i = select i1 %is_used.$i, i32 $i, i32 0
  %size.$i = call i32 @image.size(i64 %image, i32 %axis.$i)
  %given.$i = call float @coordinate($B %b, i32 %axis.$i)
  %place.$i = call float @sampler.place(float %given.$i, i32 %size.$i, i32 %sampler)
  %start.$i = fsub float %place.$i, %shift
  %whole.$i = call float @floor(float %start.$i)
  %fraction.$i = fsub float %start.$i, %whole.$i
  %bits.$i = lshr i32 %index, $i
  %is_far.$i = trunc i32 %bits.$i to i1
  %step.$i = uitofp i1 %is_far.$i to float
  %chosen.$i = fadd float %whole.$i, %step.$i
  %pixel.$i = call i32 @sampler.pixel(float %chosen.$i, i32 %size.$i, i32 %sampler)
  %at.$j = insertelement <$Bc x i32> %at.$i, i32 %pixel.$i, i32 $i
  %rest.$i = fsub float 1.0, %fraction.$i
  %share.$i = select i1 %is_far.$i, float %fraction.$i, float %rest.$i
  %factor.$i = select i1 %is_used.$i, float %share.$i, float 1.0
  %weight.$j = fmul float %weight.$i, %factor.$i
  end
  %value = call $R @ImageRead.of_an_argument(i64 %image, <$Bc x i32> %at.$Bc)
  br i1 %filters, label %weigh, label %nearest
nearest:
  ret $R %value
weigh:
  %real = bitcast $R %value to <4 x float>
  %more = call <4 x float> @fma(<4 x float> %real, float %weight.$Bc, <4 x float> %sum)
  %next = add i32 %index, 1
  %goes_on = icmp ult i32 %next, %most
  br i1 %goes_on, label %corner, label %done
done:
  %r = bitcast <4 x float> %more to $R
  ret $R %r
}

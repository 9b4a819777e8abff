; Bindless images on NVIDIA. A handle is the driver's own surface, or its texture if it is sampled.
; A surface moves a pixel's bytes as they are, and a texture converts and filters them.
;
; SPIR-V has one type for these and for a kernel's image arguments, so a converted handle is marked:
; by bit 62 of an image, or a negative sampler. The mark is a constant once all is inlined. An array
; of images is always a handle, and has the type <1 x i64>.

define i64 (i64) ConvertHandleToImageINTEL {
  %r = or i64 %a, u0x4000000000000000
  ret i64 %r
}

define <2 x i64> (i64) ConvertHandleToSampledImageINTEL {
  %r = insertelement <2 x i64> <i64 0, i64 -1>, i64 %a, i32 0
  ret $R %r
}

define <1 x i64> (i64) ConvertHandleToImageINTEL ConvertHandleToSampledImageINTEL {
  %r = bitcast i64 %a to $R
  ret $R %r
}

define i1 (i64) is_handle {
  %raised = shl i64 %a, 1
  %r = icmp slt i64 %raised, 0
  ret i1 %r
}

define i1 (<2 x i64>) is_handle {
  %sampler = extractelement $A %a, i32 1
  %r = icmp slt i64 %sampler, 0
  ret i1 %r
}

define i1 (<1 x i64>) is_handle {
  ret i1 true
}

define i64 (i64) handle {
  %r = and i64 %a, u0xBFFFFFFFFFFFFFFF
  ret i64 %r
}

define i64 ([i64]) handle {
  %r = extractelement $A %a, i32 0
  ret i64 %r
}

define void (i32) check_channels {
  switch i32 %a, label %other [i32 1, label %fine i32 2, label %fine i32 4, label %fine]
other:
  call void @a_pixel_of_other_than_1_2_or_4_channels()
  ret void
fine:
  ret void
}

; The operations choose between a handle and an argument. Their i32 is a mask, of a level or of
; gradients where those follow, and else at most of how to extend an integer.

define *|[*] (i64|<1 x i64>, i32|[i32]) ImageRead
define *|[*] (i64|<1 x i64>, i32|[i32], i32) ImageRead {
  %is_handle = call i1 @is_handle($A %a)
  br i1 %is_handle, label %handle, label %argument
handle:
  call void @check_channels(i32 $Rc)
  %bits = call $Rt @ImageRead.of_a_handle($A %a, $B %b)
  %fetched = bitcast $Rt %bits to $R
  ret $R %fetched
argument:
  %r = call $R @ImageRead.of_an_argument($A %a, $B %b)
  ret $R %r
}

define void (i64|<1 x i64>, i32|[i32], *|[*]) ImageWrite
define void (i64|<1 x i64>, i32|[i32], *|[*], i32) ImageWrite {
  %is_handle = call i1 @is_handle($A %a)
  br i1 %is_handle, label %handle, label %argument
handle:
  call void @check_channels(i32 $Cc)
  %bits = bitcast $C %c to $Ct
  call void @ImageWrite.of_a_handle($A %a, $B %b, $Ct %bits)
  ret void
argument:
  call void @ImageWrite.of_an_argument($A %a, $B %b, $C %c)
  ret void
}

define int|[int] ([i64], i32|float|[i32]|[float], i32, float) ImageSampleExplicitLod=i32
define fp|[fp] ([i64], i32|float|[i32]|[float], i32, float) ImageSampleExplicitLod=float {
  %is_handle = call i1 @is_handle($A %a)
  br i1 %is_handle, label %handle, label %argument
handle:
  call void @check_channels(i32 $Rc)
  %wide = call <4 x $1> @ImageSampleExplicitLod.at_a_level($A %a, $B %b, float %d)
  %narrow = call $R @ImageSampleExplicitLod.result(<4 x $1> %wide)
  ret $R %narrow
argument:
  %r = call $R @ImageSampleExplicitLod.of_an_argument($A %a, $B %b)
  ret $R %r
}

define int|[int] ([i64], float|[float], i32, float|[float], float|[float]) ImageSampleExplicitLod=i32
define fp|[fp] ([i64], float|[float], i32, float|[float], float|[float]) ImageSampleExplicitLod=float {
  %is_handle = call i1 @is_handle($A %a)
  br i1 %is_handle, label %handle, label %argument
handle:
  call void @check_channels(i32 $Rc)
  %wide = call <4 x $1> @ImageSampleExplicitLod.by_gradients($A %a, $B %b, $D %d, $E %e)
  %r = call $R @ImageSampleExplicitLod.result(<4 x $1> %wide)
  ret $R %r
argument:
  call void @ImageSampleExplicitLod.of_an_argument_by_gradients()
  ret $R poison
}

; The bits of the coordinates in PTX's order, which has a layer first. PTX takes four for any shape.
define <4 x i32> (i64|<2 x i64>, *|[*]) place {
  %r.0 = freeze $R poison
  each 4
  %given.$i = call $Be @coordinate($B %b, i32 $i)
  %bits.$i = bitcast $Be %given.$i to i32
  %r.$j = insertelement $R %r.$i, i32 %bits.$i, i32 $i
  end
  ret $R %r.4
}

define <4 x i32> (<1 x i64>, [i32]) place=u_resize
define <4 x i32> (<1 x i64>, [float]) place=ConvertFToU_sat_rte {
  %dimensions = call i32 @dimensions($B %b)
  %last = sub i32 %dimensions, 1
  %given = call $Be @coordinate($B %b, i32 %last)
  %layer = call i32 @$1($Be %given)
  %within = call $R @place(i64 0, $B %b)
  %moved = shufflevector $R %within, $R poison, <4 x i32> <i32 0, i32 0, i32 1, i32 1>
  %r = insertelement $R %moved, i32 %layer, i32 0
  ret $R %r
}

; A surface counts x in bytes.
define <4 x i32> (i64|<1 x i64>, i32|[i32], i32) place_in_bytes {
  %all = bitcast $B %b to <$Bc x i32>
  %x = extractelement <$Bc x i32> %all, i32 0
  %bytes = mul i32 %x, %c
  %scaled = insertelement <$Bc x i32> %all, i32 %bytes, i32 0
  %r = call $R @place($A %a, <$Bc x i32> %scaled)
  ret $R %r
}

define int (i64, i32) ImageRead.of_a_handle=1d
define int (i64, <2 x i32>) ImageRead.of_a_handle=2d
define int (i64, [i32]) ImageRead.of_a_handle=3d
define int (<1 x i64>, <2 x i32>) ImageRead.of_a_handle=a1d
define int (<1 x i64>, [i32]) ImageRead.of_a_handle=a2d {
  %surface = call i64 @handle($A %a)
  %place = call <4 x i32> @place_in_bytes($A %a, $B %b, i32 $Ra)
  each x y z
  %$k = extractelement <4 x i32> %place, i32 $i
  end
  %r = call $R @suld.$1(i64 %surface, i32 %x, i32 %y, i32 %z)
  ret $R %r
}

define void (i64, i32, int) ImageWrite.of_a_handle=1d
define void (i64, <2 x i32>, int) ImageWrite.of_a_handle=2d
define void (i64, [i32], int) ImageWrite.of_a_handle=3d
define void (<1 x i64>, <2 x i32>, int) ImageWrite.of_a_handle=a1d
define void (<1 x i64>, [i32], int) ImageWrite.of_a_handle=a2d {
  %surface = call i64 @handle($A %a)
  %place = call <4 x i32> @place_in_bytes($A %a, $B %b, i32 $Ca)
  each x y z
  %$k = extractelement <4 x i32> %place, i32 $i
  end
  call void @sust.$1(i64 %surface, i32 %x, i32 %y, i32 %z, $C %c)
  ret void
}

; These clamp the coordinates, as DPC++'s code for NVIDIA does.
define i8|i16|i32|i64 (i64, i32, i32, i32)
    suld.1d=1d suld.2d=2d suld.3d=3d suld.a1d=a1d suld.a2d=a2d {
  %r = call $R asm sideeffect "suld.b.$1.b$Rn.clamp {${0}}, [${1}, {${2}, ${3}, ${4}, ${4}}];",
      "=$Rr,l,r,r,r"(i64 %a, i32 %b, i32 %c, i32 %d)
  ret $R %r
}

define i128 (i64, i32, i32, i32)
    suld.1d=1d suld.2d=2d suld.3d=3d suld.a1d=a1d suld.a2d=a2d {
  %parts = call { i32, i32, i32, i32 } asm sideeffect
      "suld.b.$1.v4.b32.clamp {${0}, ${1}, ${2}, ${3}}, [${4}, {${5}, ${6}, ${7}, ${7}}];",
      "=r,=r,=r,=r,l,r,r,r"(i64 %a, i32 %b, i32 %c, i32 %d)
  %words.0 = freeze <4 x i32> poison
  each 4
  %part.$i = extractvalue { i32, i32, i32, i32 } %parts, $i
  %words.$j = insertelement <4 x i32> %words.$i, i32 %part.$i, i32 $i
  end
  %r = bitcast <4 x i32> %words.4 to $R
  ret $R %r
}

define void (i64, i32, i32, i32, i8|i16|i32|i64)
    sust.1d=1d sust.2d=2d sust.3d=3d sust.a1d=a1d sust.a2d=a2d {
  call void asm sideeffect "sust.b.$1.b$En.clamp [${0}, {${1}, ${2}, ${3}, ${3}}], {${4}};",
      "l,r,r,r,$Er"(i64 %a, i32 %b, i32 %c, i32 %d, $E %e)
  ret void
}

define void (i64, i32, i32, i32, i128)
    sust.1d=1d sust.2d=2d sust.3d=3d sust.a1d=a1d sust.a2d=a2d {
  %words = bitcast $E %e to <4 x i32>
  each 4
  %part.$i = extractelement <4 x i32> %words, i32 $i
  end
  call void asm sideeffect
      "sust.b.$1.v4.b32.clamp [${0}, {${1}, ${2}, ${3}, ${3}}], {${4}, ${5}, ${6}, ${7}};",
      "l,r,r,r,r,r,r,r"(i64 %a, i32 %b, i32 %c, i32 %d, i32 %part.0, i32 %part.1, i32 %part.2,
      i32 %part.3)
  ret void
}

; A texture gives four values of 32 bits, whatever it holds.
define i8|i16|[i8]|[i16] (<4 x i32>) ImageSampleExplicitLod.result=trunc
define half|[half] (<4 x float>) ImageSampleExplicitLod.result=fptrunc
define i32|float|[i32]|[float] ([i32]|[float]) ImageSampleExplicitLod.result=bitcast {
  %r.0 = freeze <$Rc x $Re> poison
  each $Rc
  %wide.$i = extractelement $A %a, i32 $i
  %value.$i = $1 $Ae %wide.$i to $Re
  %r.$j = insertelement <$Rc x $Re> %r.$i, $Re %value.$i, i32 $i
  end
  %r = bitcast <$Rc x $Re> %r.$Rc to $R
  ret $R %r
}

; A level has the type of the coordinates.
define float (float) level=bitcast
define i32 (float) level=fptosi {
  %r = $1 float %a to $R
  ret $R %r
}

; SYCL asks for level 0 wherever it has none, and the plain instruction needs no register for that.
define [*] (<2 x i64>, *, float) ImageSampleExplicitLod.at_a_level=1d
define [*] (<2 x i64>, <2 x i32>|<2 x float>, float) ImageSampleExplicitLod.at_a_level=2d
define [*] (<2 x i64>, [*], float) ImageSampleExplicitLod.at_a_level=3d
define [*] (<1 x i64>, <2 x i32>|<2 x float>, float) ImageSampleExplicitLod.at_a_level=a1d
define [*] (<1 x i64>, [*], float) ImageSampleExplicitLod.at_a_level=a2d {
  %texture = call i64 @handle($A %a)
  %place = call <4 x i32> @place($A %a, $B %b)
  each x y z
  %$k = extractelement <4 x i32> %place, i32 $i
  end
  %is_known = call i1 @llvm.is.constant.f32(float %c)
  %is_zero = fcmp oeq float %c, 0.0
  %is_plain = and i1 %is_known, %is_zero
  br i1 %is_plain, label %plain, label %chosen
plain:
  %parts.plain = call { $Re, $Re, $Re, $Re } asm
      "tex.$1.v4.$Rx.$Bx {${0}, ${1}, ${2}, ${3}}, [${4}, {${5}, ${6}, ${7}, ${7}}];",
      "=r,=r,=r,=r,l,r,r,r"(i64 %texture, i32 %x, i32 %y, i32 %z)
  br label %done
chosen:
  %level = call $Be @level(float %c)
  %bits = bitcast $Be %level to i32
  %parts.chosen = call { $Re, $Re, $Re, $Re } asm
      "tex.level.$1.v4.$Rx.$Bx {${0}, ${1}, ${2}, ${3}}, [${4}, {${5}, ${6}, ${7}, ${7}}], ${8};",
      "=r,=r,=r,=r,l,r,r,r,r"(i64 %texture, i32 %x, i32 %y, i32 %z, i32 %bits)
  br label %done
done:
  %parts = phi { $Re, $Re, $Re, $Re } [%parts.plain, %plain], [%parts.chosen, %chosen]
  %r.0 = freeze $R poison
  each 4
  %part.$i = extractvalue { $Re, $Re, $Re, $Re } %parts, $i
  %r.$j = insertelement $R %r.$i, $Re %part.$i, i32 $i
  end
  ret $R %r.4
}

; PTX wants gradients of just the shape's length. The later words list them, with \2C for a comma.
define [*] (<2 x i64>, float, float, float) ImageSampleExplicitLod.by_gradients=1d,u0,v0
define [*] (<2 x i64>, [float], <2 x float>, <2 x float>)
    ImageSampleExplicitLod.by_gradients=2d,u0\2Cu1,v0\2Cv1
define [*] (<2 x i64>, [float], [float], [float])
    ImageSampleExplicitLod.by_gradients=3d,u0\2Cu1\2Cu2\2Cu2,v0\2Cv1\2Cv2\2Cv2 {
  %texture = call i64 @handle($A %a)
  each x y z
  %$k = call float @coordinate($B %b, i32 $i)
  %u.$i = call float @coordinate($C %c, i32 $i)
  %v.$i = call float @coordinate($D %d, i32 $i)
  end
  %parts = call { $Re, $Re, $Re, $Re } asm "{ .reg .f32 u<3>, v<3>;
      mov.f32 u0, ${8}; mov.f32 u1, ${9}; mov.f32 u2, ${10};
      mov.f32 v0, ${11}; mov.f32 v1, ${12}; mov.f32 v2, ${13};
      tex.grad.$1.v4.$Rx.f32 {${0}, ${1}, ${2}, ${3}}, [${4}, {${5}, ${6}, ${7}, ${7}}], {$2}, {$3}; }",
      "=r,=r,=r,=r,l,f,f,f,f,f,f,f,f,f"(i64 %texture, float %x, float %y, float %z, float %u.0,
      float %u.1, float %u.2, float %v.0, float %v.1, float %v.2)
  %r.0 = freeze $R poison
  each 4
  %part.$i = extractvalue { $Re, $Re, $Re, $Re } %parts, $i
  %r.$j = insertelement $R %r.$i, $Re %part.$i, i32 $i
  end
  ret $R %r.4
}

; Address spaces, and loads and stores of vectors.

define ptr (ptr, i32) GenericCastToPtrExplicit_ToGlobal=Global
    GenericCastToPtrExplicit_ToLocal=Local GenericCastToPtrExplicit_ToPrivate=Private {
  %is_there = call i1 @is.$1(ptr %a)
  %r = select i1 %is_there, ptr %a, ptr null
  ret ptr %r
}

define void (ptr, i64) prefetch {
  ret void
}

define [*] (i64, ptr, i32) vloadn {
  %place = getelementptr [$Rc x $Re], ptr %b, i64 %a
  %r = load $R, ptr %place, align $Ra
  ret $R %r
}

define void ([*], i64, ptr) vstoren {
  %place = getelementptr [$Ac x $Ae], ptr %c, i64 %b
  store $A %a, ptr %place, align $Aa
  ret void
}

define real (i64, ptr) vload_half {
  %place = getelementptr half, ptr %b, i64 %a
  %narrow = load half, ptr %place
  %r = fpext half %narrow to $R
  ret $R %r
}

define [real] (i64, ptr, i32) vload_halfn=$Rc vloada_halfn=$Rp {
  %place = getelementptr [$1 x half], ptr %b, i64 %a
  %narrow = load <$Rc x half>, ptr %place, align 2
  %r = fpext <$Rc x half> %narrow to $R
  ret $R %r
}

define void (real, i64, ptr, i32) vstore_half_r {
  %narrow = call half @convert.rounding($A %a, i32 %d)
  %place = getelementptr half, ptr %c, i64 %b
  store half %narrow, ptr %place
  ret void
}

define void ([real], i64, ptr, i32) vstore_halfn_r=$Ac vstorea_halfn_r=$Ap {
  %narrow = call <$Ac x half> @convert.rounding($A %a, i32 %d)
  %place = getelementptr [$1 x half], ptr %c, i64 %b
  store <$Ac x half> %narrow, ptr %place, align 2
  ret void
}

define void (real|[real], i64, ptr) vstore_half vstore_halfn vstorea_halfn {
  call void @$1_r($A %a, i64 %b, ptr %c, i32 0)
  ret void
}

; A sub-group's items take turns in memory.
define ptr (ptr, i32, i32) block.place {
  %lane = call i32 @BuiltInSubgroupLocalInvocationId()
  %start = mul i32 %b, $L
  %index = add i32 %start, %lane
  %offset = mul i32 %index, %c
  %r = getelementptr i8, ptr %a, i32 %offset
  ret ptr %r
}

define int (ptr) SubgroupBlockReadINTEL {
  %place = call ptr @block.place(ptr %a, i32 0, i32 $Ra)
  %r = load $R, ptr %place
  ret $R %r
}

define [int] (ptr) SubgroupBlockReadINTEL {
  %r.0 = freeze $R poison
  each $Rc
  %place.$i = call ptr @block.place(ptr %a, i32 $i, i32 $Ra)
  %value.$i = load $Re, ptr %place.$i
  %r.$j = insertelement $R %r.$i, $Re %value.$i, i32 $i
  end
  ret $R %r.$Rc
}

define void (ptr, int|[int]) SubgroupBlockWriteINTEL {
  %values = bitcast $B %b to <$Bc x $Be>
  each $Bc
  %place.$i = call ptr @block.place(ptr %a, i32 $i, i32 $Ba)
  %value.$i = extractelement <$Bc x $Be> %values, i32 $i
  store $Be %value.$i, ptr %place.$i
  end
  ret void
}

; The items share out the elements. The last two parameters come from the import's symbol: an
; element as a vector of its bytes, and whether the stride is the source's.
define ptr (i32, ptr, ptr, i64, i64, ptr, [i8], i1) GroupAsyncCopy {
  %is_group = icmp eq i32 %a, 2
  %item = call i64 @BuiltInLocalInvocationIndex()
  %lane = urem i64 %item, $L
  %first = select i1 %is_group, i64 %item, i64 %lane
  %items = call i32 @group.items()
  %lanes = call i32 @BuiltInSubgroupSize()
  %narrow_step = select i1 %is_group, i32 %items, i32 %lanes
  %step = zext i32 %narrow_step to i64
  br label %test
test:
  %index = phi i64 [%first, %entry], [%next, %copy]
  %is_inside = icmp ult i64 %index, %d
  br i1 %is_inside, label %copy, label %done
copy:
  %spread = mul i64 %index, %e
  %from_index = select i1 %h, i64 %spread, i64 %index
  %to_index = select i1 %h, i64 %index, i64 %spread
  %from = getelementptr $G, ptr %c, i64 %from_index
  %to = getelementptr $G, ptr %b, i64 %to_index
  %element = load $G, ptr %from
  store $G %element, ptr %to
  %next = add i64 %index, %step
  br label %test
done:
  ret ptr %f
}

define void (i32, i32, ptr) GroupWaitEvents {
  call void @ControlBarrier(i32 %a, i32 %a, i32 0)
  ret void
}

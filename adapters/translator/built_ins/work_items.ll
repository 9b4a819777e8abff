; Ids and sizes. A sub-group is $L items in a row of their group, and the last may be short.

define i32 (i32, i32, i32, i32) pick.axis {
  %is_x = icmp eq i32 %a, 0
  %is_y = icmp eq i32 %a, 1
  %other = select i1 %is_y, i32 %c, i32 %d
  %r = select i1 %is_x, i32 %b, i32 %other
  ret i32 %r
}

define i64 (i32) BuiltInLocalInvocationId=local.id BuiltInWorkgroupId=group.id
    BuiltInWorkgroupSize=group.size BuiltInEnqueuedWorkgroupSize=group.size
    BuiltInNumWorkgroups=group.count {
  %narrow = call i32 @$1(i32 %a)
  %r = zext i32 %narrow to i64
  ret i64 %r
}

; Each entry point answers this call in its own way, once all else is inlined into it.
define i64 (i32) BuiltInGlobalOffset {
  %offset = call [3 x i32] @__yoke_offset()
  each 3
  %along.$i = extractvalue [3 x i32] %offset, $i
  end
  %narrow = call i32 @pick.axis(i32 %a, i32 %along.0, i32 %along.1, i32 %along.2)
  %r = zext i32 %narrow to i64
  ret i64 %r
}

define i64 (i32) BuiltInGlobalSize {
  %count = call i64 @BuiltInNumWorkgroups(i32 %a)
  %size = call i64 @BuiltInWorkgroupSize(i32 %a)
  %r = mul nuw nsw i64 %count, %size
  ret i64 %r
}

define i64 (i32) position {
  %group = call i64 @BuiltInWorkgroupId(i32 %a)
  %size = call i64 @BuiltInWorkgroupSize(i32 %a)
  %local = call i64 @BuiltInLocalInvocationId(i32 %a)
  %start = mul nuw nsw i64 %group, %size
  %r = add nuw nsw i64 %start, %local
  ret i64 %r
}

define i64 (i32) BuiltInGlobalInvocationId {
  %position = call i64 @position(i32 %a)
  %offset = call i64 @BuiltInGlobalOffset(i32 %a)
  %r = add nuw nsw i64 %position, %offset
  ret i64 %r
}

define i64 () BuiltInGlobalLinearId=position,BuiltInGlobalSize
    BuiltInLocalInvocationIndex=BuiltInLocalInvocationId,BuiltInWorkgroupSize {
  %sum.0 = add i64 0, 0
  each 2 1 0
  %size.$k = call i64 @$2(i32 $k)
  %id.$k = call i64 @$1(i32 $k)
  %scaled.$k = mul nuw nsw i64 %sum.$i, %size.$k
  %sum.$j = add nuw nsw i64 %scaled.$k, %id.$k
  end
  ret i64 %sum.3
}

define i32 () group.items {
  each 3
  %size.$i = call i32 @group.size(i32 $i)
  end
  %plane = mul nuw nsw i32 %size.0, %size.1
  %r = mul nuw nsw i32 %plane, %size.2
  ret i32 %r
}

define i32 () BuiltInSubgroupMaxSize {
  ret i32 $L
}

define i32 () BuiltInSubgroupId=udiv BuiltInSubgroupLocalInvocationId=urem {
  %wide = call i64 @BuiltInLocalInvocationIndex()
  %item = trunc i64 %wide to i32
  %r = $1 i32 %item, $L
  ret i32 %r
}

define i32 () BuiltInNumSubgroups BuiltInNumEnqueuedSubgroups {
  %items = call i32 @group.items()
  %last = sub i32 %items, 1
  %whole = udiv i32 %last, $L
  %r = add i32 %whole, 1
  ret i32 %r
}

define i32 () BuiltInSubgroupSize {
  %items = call i32 @group.items()
  %id = call i32 @BuiltInSubgroupId()
  %before = mul i32 %id, $L
  %left = sub i32 %items, %before
  %r = call i32 @llvm.umin(i32 %left, i32 $L)
  ret i32 %r
}

; Collectives. Every item of the group (scope 2) or sub-group (scope 3) makes the call.

; One value for each sub-group of the largest group.
@yoke.partial_results = internal addrspace(3) global [32 x i64] undef, align 16

define ptr () partial_results {
  %r = addrspacecast ptr addrspace(3) @yoke.partial_results to ptr
  ret ptr %r
}

define i64|double (i64|double, i32) exchange {
  %words = bitcast $R %a to <2 x i32>
  %taken = call <2 x i32> @exchange.word(<2 x i32> %words, i32 %b)
  %r = bitcast <2 x i32> %taken to $R
  ret $R %r
}

define int|fp (int|fp, i32) exchange {
  %bits = bitcast $R %a to $Ri
  %word = call i32 @u_resize($Ri %bits)
  %taken = call i32 @exchange.word(i32 %word, i32 %b)
  %narrow = call $Ri @u_resize(i32 %taken)
  %r = bitcast $Ri %narrow to $R
  ret $R %r
}

define int|fp (int|fp, int) SubgroupShuffleINTEL {
  %lane = call i32 @u_resize($B %b)
  %r = call $R @exchange($R %a, i32 %lane)
  ret $R %r
}

define int|fp (i32, int|fp, int) GroupNonUniformShuffle {
  %r = call $R @SubgroupShuffleINTEL($R %b, $C %c)
  ret $R %r
}

define int|fp (i32, int|fp, int) GroupNonUniformShuffleXor=xor GroupNonUniformShuffleUp=sub
    GroupNonUniformShuffleDown=add {
  %own = call i32 @BuiltInSubgroupLocalInvocationId()
  %change = call i32 @u_resize($C %c)
  %lane = $1 i32 %own, %change
  %r = call $R @exchange($R %b, i32 %lane)
  ret $R %r
}

define int|fp (int|fp, int) SubgroupShuffleXorINTEL {
  %r = call $R @GroupNonUniformShuffleXor(i32 3, $R %a, $B %b)
  ret $R %r
}

; Past the sub-group's edge, these take the other value of the lanes at its opposite edge.
define int|fp (int|fp, int|fp, i32) SubgroupShuffleDownINTEL=add,%a,%b
    SubgroupShuffleUpINTEL=sub,%b,%a {
  %own = call i32 @BuiltInSubgroupLocalInvocationId()
  %lane = $1 i32 %own, %c
  %near = call $R @exchange($R $2, i32 %lane)
  %far = call $R @exchange($R $3, i32 %lane)
  %is_near = icmp ult i32 %lane, $L
  %r = select i1 %is_near, $R %near, $R %far
  ret $R %r
}

define [i32] (i32, i1) GroupNonUniformBallot {
  %votes = call i64 @ballot(i1 %b)
  %wide = zext i64 %votes to i128
  %r = bitcast i128 %wide to $R
  ret $R %r
}

define int|fp (i32, int|fp, int) GroupBroadcast {
  %source = call i32 @u_resize($C %c)
  switch i32 %a, label %other [i32 2, label %group i32 3, label %sub_group]
sub_group:
  %taken = call $R @exchange($R %b, i32 %source)
  ret $R %taken
group:
  %place = call ptr @partial_results()
  %wide = call i64 @BuiltInLocalInvocationIndex()
  %item = trunc i64 %wide to i32
  %is_source = icmp eq i32 %item, %source
  br i1 %is_source, label %write, label %read
write:
  store $R %b, ptr %place
  br label %read
read:
  call void @barrier.group()
  %r = load $R, ptr %place
  call void @barrier.group()
  ret $R %r
other:
  call void @GroupBroadcast.for_this_scope()
  unreachable
}

define *|[*] (i32, *|[*], [int]) GroupBroadcast {
  %index.0 = add i64 0, 0
  %stride.0 = add i64 0, 1
  each $Cc
  %given.$i = extractelement $C %c, i32 $i
  %id.$i = call i64 @u_resize($Ce %given.$i)
  %part.$i = mul i64 %id.$i, %stride.$i
  %index.$j = add i64 %index.$i, %part.$i
  %size.$i = call i64 @BuiltInWorkgroupSize(i32 $i)
  %stride.$j = mul i64 %stride.$i, %size.$i
  end
  %r = call $R @GroupBroadcast(i32 %a, $R %b, i64 %index.$Cc)
  ret $R %r
}

define int (int, int) IAdd=add IMul=mul And=and Or=or Xor=xor
define fp (fp, fp) FAdd=fadd FMul=fmul {
  %r = $1 $R %a, %b
  ret $R %r
}

define int () identity.IAdd=0 identity.IMul=1 identity.And=-1 identity.Or=0 identity.Xor=0
    identity.u_min=-1 identity.u_max=0
define fp () identity.FAdd=0.0 identity.FMul=1.0 identity.fmin=0x7FF0000000000000
    identity.fmax=0xFFF0000000000000 {
  ret $R $1
}

define int () identity.s_min=0 identity.s_max=1 {
  %most = lshr $R -1, 1
  %r = add $R %most, $1
  ret $R %r
}

; %b is 0 to reduce, 1 for an inclusive scan and 2 for an exclusive one. A sub-group scans its own
; values, and a group then combines the totals of its sub-groups.
define int (i32, i32, int) GroupIAdd=IAdd GroupIMulKHR=IMul GroupSMin=s_min GroupSMax=s_max
    GroupUMin=u_min GroupUMax=u_max GroupBitwiseAndKHR=And GroupBitwiseOrKHR=Or
    GroupBitwiseXorKHR=Xor GroupLogicalAndKHR=And GroupLogicalOrKHR=Or GroupLogicalXorKHR=Xor
define fp (i32, i32, fp) GroupFAdd=FAdd GroupFMulKHR=FMul GroupFMin=fmin GroupFMax=fmax {
  %lane = call i32 @BuiltInSubgroupLocalInvocationId()
  %lanes = call i32 @BuiltInSubgroupSize()
  %last = sub i32 %lanes, 1
  %identity = call $R @identity.$1()
  br label %scan
scan:
  %distance = phi i32 [1, %entry], [%farther, %scan]
  %so_far = phi $R [%c, %entry], [%inclusive, %scan]
  %source = sub i32 %lane, %distance
  %earlier = call $R @exchange($R %so_far, i32 %source)
  %both = call $R @$1($R %earlier, $R %so_far)
  %has_earlier = icmp uge i32 %lane, %distance
  %inclusive = select i1 %has_earlier, $R %both, $R %so_far
  %farther = mul i32 %distance, 2
  %goes_on = icmp ult i32 %farther, $L
  br i1 %goes_on, label %scan, label %choose
choose:
  switch i32 %b, label %other [i32 0, label %reduce i32 1, label %chosen i32 2, label %exclude]
reduce:
  %is_whole = icmp eq i32 %a, 3
  br i1 %is_whole, label %spread, label %chosen
spread:
  %total = call $R @exchange($R %inclusive, i32 %last)
  ret $R %total
exclude:
  %previous_lane = sub i32 %lane, 1
  %previous = call $R @exchange($R %inclusive, i32 %previous_lane)
  %is_first = icmp eq i32 %lane, 0
  %exclusive = select i1 %is_first, $R %identity, $R %previous
  br label %chosen
chosen:
  %own = phi $R [%identity, %reduce], [%inclusive, %choose], [%exclusive, %exclude]
  switch i32 %a, label %other [i32 2, label %group i32 3, label %sub_group]
sub_group:
  ret $R %own
group:
  %id = call i32 @BuiltInSubgroupId()
  %places = call ptr @partial_results()
  %is_last = icmp eq i32 %lane, %last
  br i1 %is_last, label %write, label %written
write:
  %own_place = getelementptr $R, ptr %places, i32 %id
  store $R %inclusive, ptr %own_place
  br label %written
written:
  call void @barrier.group()
  %count = call i32 @BuiltInNumSubgroups()
  %wants_all = icmp eq i32 %b, 0
  %end = select i1 %wants_all, i32 %count, i32 %id
  br label %test
test:
  %index = phi i32 [0, %written], [%next, %gather]
  %before = phi $R [%identity, %written], [%more, %gather]
  %is_inside = icmp ult i32 %index, %end
  br i1 %is_inside, label %gather, label %done
gather:
  %place = getelementptr $R, ptr %places, i32 %index
  %partial = load $R, ptr %place
  %more = call $R @$1($R %before, $R %partial)
  %next = add i32 %index, 1
  br label %test
done:
  call void @barrier.group()
  %r = call $R @$1($R %before, $R %own)
  ret $R %r
other:
  call void @Group$1.for_this_scope_or_operation()
  unreachable
}

define i1 (i32, i1) GroupAny {
  %votes = call i64 @ballot(i1 %b)
  %some = icmp ne i64 %votes, 0
  %is_sub_group = icmp eq i32 %a, 3
  br i1 %is_sub_group, label %sub_group, label %group
sub_group:
  ret i1 %some
group:
  %r = call i1 @GroupLogicalOrKHR(i32 %a, i32 0, i1 %some)
  ret i1 %r
}

define i1 (i32, i1) GroupAll {
  %fails = xor i1 %b, true
  %some_fail = call i1 @GroupAny(i32 %a, i1 %fails)
  %r = xor i1 %some_fail, true
  ret i1 %r
}

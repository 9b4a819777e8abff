; Barriers, fences and atomics. An atomic is a relaxed one between the fences that its order needs.
; Scopes: 0 the system, 1 the device, 2 a group, 3 a sub-group.
; Orders, as bits: 2 acquire, 4 release, 8 both, 16 sequentially consistent.

define void (i32, i32) order.before=12,total order.after=26,weak order.both=14,total {
  %consistent = and i32 %b, 16
  %is_consistent = icmp ne i32 %consistent, 0
  br i1 %is_consistent, label %$2, label %test
test:
  %ordered = and i32 %b, $1
  %is_ordered = icmp ne i32 %ordered, 0
  br i1 %is_ordered, label %weak, label %done
total:
  call void @fence.total(i32 %a)
  ret void
weak:
  call void @fence(i32 %a)
  ret void
done:
  ret void
}

define void (i32, i32) MemoryBarrier {
  call void @order.both(i32 %a, i32 %b)
  ret void
}

; A barrier orders memory for those who take part, so only a wider scope needs fences.
define void (i32, i32, i32) ControlBarrier {
  %is_wider = icmp ult i32 %b, %a
  %order = select i1 %is_wider, i32 %c, i32 0
  call void @order.before(i32 %b, i32 %order)
  switch i32 %a, label %other [i32 1, label %device i32 2, label %group i32 3, label %sub_group]
  each device group sub_group
$k:
  call void @barrier.$k()
  br label %done
  end
other:
  call void @ControlBarrier.for_this_scope()
  br label %done
done:
  call void @order.after(i32 %b, i32 %order)
  ret void
}

define i32|i64|real (ptr, i32, i32) AtomicLoad {
  call void @order.before(i32 %b, i32 %c)
  %bits = call $Ri @atomic.load(ptr %a, i32 %b)
  call void @order.after(i32 %b, i32 %c)
  %r = bitcast $Ri %bits to $R
  ret $R %r
}

define void (ptr, i32, i32, i32|i64|real) AtomicStore {
  call void @order.before(i32 %b, i32 %c)
  %bits = bitcast $D %d to $Di
  call void @atomic.store(ptr %a, i32 %b, $Di %bits)
  ret void
}

define real (ptr, i32, real) atomic.xchg {
  %bits = bitcast $R %c to $Ri
  %old = call $Ri @atomic.xchg(ptr %a, i32 %b, $Ri %bits)
  %r = bitcast $Ri %old to $R
  ret $R %r
}

define real (ptr, i32, real) atomic.fmin=fmin atomic.fmax=fmax {
  %first = call $Ri @atomic.load(ptr %a, i32 %b)
  br label %try
try:
  %expected = phi $Ri [%first, %entry], [%found, %try]
  %old = bitcast $Ri %expected to $R
  %new = call $R @$1($R %old, $R %c)
  %bits = bitcast $R %new to $Ri
  %found = call $Ri @atomic.swap_if(ptr %a, i32 %b, $Ri %expected, $Ri %bits)
  %has_swapped = icmp eq $Ri %found, %expected
  br i1 %has_swapped, label %done, label %try
done:
  ret $R %old
}

define i32|i64 (ptr, i32, i32, i32|i64) AtomicIAdd=add AtomicExchange=xchg AtomicAnd=and AtomicOr=or
    AtomicXor=xor AtomicSMin=min AtomicSMax=max AtomicUMin=umin AtomicUMax=umax
define real (ptr, i32, i32, real) AtomicExchange=xchg AtomicFAddEXT=fadd AtomicFMinEXT=fmin
    AtomicFMaxEXT=fmax {
  call void @order.before(i32 %b, i32 %c)
  %r = call $R @atomic.$1(ptr %a, i32 %b, $R %d)
  call void @order.after(i32 %b, i32 %c)
  ret $R %r
}

define i32|i64 (ptr, i32, i32, i32|i64) AtomicISub {
  %negated = sub $R 0, %d
  %r = call $R @AtomicIAdd(ptr %a, i32 %b, i32 %c, $R %negated)
  ret $R %r
}

define i32|i64 (ptr, i32, i32) AtomicIIncrement=1 AtomicIDecrement=-1 {
  %r = call $R @AtomicIAdd(ptr %a, i32 %b, i32 %c, $R $1)
  ret $R %r
}

define i32|i64 (ptr, i32, i32, i32, i32|i64, i32|i64) AtomicCompareExchange
    AtomicCompareExchangeWeak {
  %order = or i32 %c, %d
  call void @order.before(i32 %b, i32 %order)
  %r = call $R @atomic.swap_if(ptr %a, i32 %b, $R %f, $R %e)
  call void @order.after(i32 %b, i32 %order)
  ret $R %r
}

define i1 (ptr, i32, i32) AtomicFlagTestAndSet {
  %old = call i32 @AtomicExchange(ptr %a, i32 %b, i32 %c, i32 1)
  %r = icmp ne i32 %old, 0
  ret i1 %r
}

define void (ptr, i32, i32) AtomicFlagClear {
  call void @AtomicStore(ptr %a, i32 %b, i32 %c, i32 0)
  ret void
}

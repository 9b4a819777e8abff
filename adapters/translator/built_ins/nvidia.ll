; What the other templates need of an NVIDIA GPU, from compute capability 7.0 on. Instructions are
; assembly wherever LLVM's versions disagree on an intrinsic, or drop an atomic's scope.

define i32 (i32) local.id=tid group.id=ctaid group.size=ntid group.count=nctaid {
  each x y z
  %along.$k = call i32 @llvm.nvvm.read.ptx.sreg.$1.$k()
  end
  %r = call i32 @pick.axis(i32 %a, i32 %along.x, i32 %along.y, i32 %along.z)
  ret i32 %r
}

; Lanes do not run in step, so each exchange names all that the sub-group has.
define i32 () lanes.present {
  %size = call i32 @BuiltInSubgroupSize()
  %absent = sub i32 32, %size
  %r = lshr i32 -1, %absent
  ret i32 %r
}

define i32 (i32, i32) exchange.word {
  %lanes = call i32 @lanes.present()
  %r = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 %lanes, i32 %a, i32 %b, i32 31)
  ret i32 %r
}

define i64 (i1) ballot {
  %lanes = call i32 @lanes.present()
  %votes = call i32 @llvm.nvvm.vote.ballot.sync(i32 %lanes, i1 %a)
  %r = zext i32 %votes to i64
  ret i64 %r
}

define void () barrier.sub_group {
  %lanes = call i32 @lanes.present()
  call void asm sideeffect "bar.warp.sync ${0};", "r,~{memory}"(i32 %lanes) convergent
  ret void
}

define void () barrier.group {
  call void asm sideeffect "bar.sync 0;", "~{memory}"() convergent
  ret void
}

; The driver gives a cooperative launch two words, of which the second is for this. The groups add
; 2^31 to it between them, so its top bit flips when the last arrives, and cannot flip back before
; each has arrived again.
define void () barrier.device {
  call void @barrier.group()
  %item = call i64 @BuiltInLocalInvocationIndex()
  %is_first = icmp eq i64 %item, 0
  br i1 %is_first, label %find, label %done
find:
  %high = call i32 asm "mov.u32 ${0}, %envreg1;", "=r"()
  %low = call i32 asm "mov.u32 ${0}, %envreg2;", "=r"()
  %address = call i64 @u_upsample(i32 %high, i32 %low)
  %is_cooperative = icmp ne i64 %address, 0
  br i1 %is_cooperative, label %arrive, label %fault
fault:
  call void @llvm.trap()
  unreachable
arrive:
  %words = inttoptr i64 %address to ptr
  %counter = getelementptr i32, ptr %words, i32 1
  %count.0 = add i32 0, 1
  %ids.0 = add i32 0, 0
  each 3
  %count.along.$i = call i32 @group.count(i32 $i)
  %count.$j = mul i32 %count.$i, %count.along.$i
  %id.$i = call i32 @group.id(i32 $i)
  %ids.$j = or i32 %ids.$i, %id.$i
  end
  %leads = icmp eq i32 %ids.3, 0
  %rest = sub i32 u0x80000001, %count.3
  %share = select i1 %leads, i32 %rest, i32 1
  call void @fence.total(i32 1)
  %before = call i32 @atomic.add(ptr %counter, i32 1, i32 %share)
  br label %wait
wait:
  %now = call i32 @atomic.load(ptr %counter, i32 1)
  %changes = xor i32 %now, %before
  %has_flipped = icmp slt i32 %changes, 0
  br i1 %has_flipped, label %leave, label %wait
leave:
  call void @fence.total(i32 1)
  br label %done
done:
  call void @barrier.group()
  ret void
}

define void (i32) fence=acq_rel fence.total=sc {
  switch i32 %a, label %cta [i32 0, label %sys i32 1, label %gpu]
  each sys gpu cta
$k:
  call void asm sideeffect "fence.$1.$k;", "~{memory}"()
  ret void
  end
}

define i32|i64 (ptr, i32) atomic.load {
  switch i32 %b, label %cta [i32 0, label %sys i32 1, label %gpu]
  each sys gpu cta
$k:
  %r.$k = call $R asm sideeffect "ld.relaxed.$k.b$Rn ${0}, [${1}];", "=$Rr,l,~{memory}"(ptr %a)
  ret $R %r.$k
  end
}

define void (ptr, i32, i32|i64) atomic.store {
  switch i32 %b, label %cta [i32 0, label %sys i32 1, label %gpu]
  each sys gpu cta
$k:
  call void asm sideeffect "st.relaxed.$k.b$Cn [${0}], ${1};", "l,$Cr,~{memory}"(ptr %a, $C %c)
  ret void
  end
}

; LLVM's own atomics are for the device. Only they get an address space, which makes them quicker.
define i32|i64 (ptr, i32, i32|i64) atomic.add=add,add.u atomic.xchg=xchg,exch.b atomic.and=and,and.b
    atomic.or=or,or.b atomic.xor=xor,xor.b atomic.min=min,min.s atomic.max=max,max.s
    atomic.umin=umin,min.u atomic.umax=umax,max.u
define real (ptr, i32, real) atomic.fadd=fadd,add.f {
  %is_system = icmp eq i32 %b, 0
  br i1 %is_system, label %system, label %device
device:
  %r = atomicrmw $1 ptr %a, $R %c syncscope("device") monotonic
  ret $R %r
system:
  %bits = bitcast $R %c to $Ri
  %old = call $Ri asm sideeffect "atom.relaxed.sys.$2$Rn ${0}, [${1}], ${2};",
      "=$Rr,l,$Rr,~{memory}"(ptr %a, $Ri %bits)
  %value = bitcast $Ri %old to $R
  ret $R %value
}

define i32|i64 (ptr, i32, i32|i64, i32|i64) atomic.swap_if {
  %is_system = icmp eq i32 %b, 0
  br i1 %is_system, label %system, label %device
device:
  %pair = cmpxchg ptr %a, $R %c, $R %d syncscope("device") monotonic monotonic
  %r = extractvalue { $R, i1 } %pair, 0
  ret $R %r
system:
  %old = call $R asm sideeffect "atom.relaxed.sys.cas.b$Rn ${0}, [${1}], ${2}, ${3};",
      "=$Rr,l,$Rr,$Rr,~{memory}"(ptr %a, $R %c, $R %d)
  ret $R %old
}

define i1 (ptr) is.Global=global is.Local=shared is.Private=local {
  %r = call i1 @llvm.nvvm.isspacep.$1(ptr %a)
  ret i1 %r
}

define real (real) acos acosh asin asinh atan atanh cbrt cos cosh cospi erf erfc exp exp2 exp10
    expm1 lgamma log log2 log10 log1p logb round rsqrt sin sinh sinpi tan tanh tgamma
define float (float) native_cos=fast_cos native_sin=fast_sin native_exp=fast_exp
    native_exp10=fast_exp10 native_log=fast_log native_log2=fast_log2 native_log10=fast_log10 {
  %r = call $R @__nv_$1$Af($A %a)
  ret $R %r
}

define i32 (real) ilogb {
  %r = call i32 @__nv_ilogb$Af($A %a)
  ret i32 %r
}

define real (real, real) atan2 fdim fmod hypot pow remainder
define real (real, i32) ldexp {
  %r = call $R @__nv_$1$Af($A %a, $B %b)
  ret $R %r
}

; The state is the number of bytes that the buffer has.
define i64 (ptr, i32) print.begin {
  ret i64 0
}

define i64 (i64, ptr, i32|i64|double|ptr, i32) print.value
define i64 (i64, ptr, ptr, i32) print.string {
  %padded = add i64 %a, $Ca
  %last = sub i64 %padded, 1
  %at = and i64 %last, -$Ca
  %place = getelementptr i8, ptr %b, i64 %at
  store $C %c, ptr %place
  %r = add i64 %at, $Ca
  ret i64 %r
}

; The driver miscounts the values of a format that has an h. They are narrowed already, so it gets a
; copy with none. If that does not fit, nothing is printed.
define i1 (i64, ptr, ptr) print.end {
  %copy = alloca [512 x i8]
  br label %read
read:
  %place = phi ptr [%c, %entry], [%next, %read]
  %length = phi i32 [0, %entry], [%longer, %read]
  %is_inside = phi i1 [false, %entry], [%stays_inside, %read]
  %had_short = phi i1 [false, %entry], [%has_short, %read]
  %character = load i8, ptr %place
  %index = call i32 @llvm.umin(i32 %length, i32 511)
  %to = getelementptr i8, ptr %copy, i32 %index
  store i8 %character, ptr %to
  %is_h = icmp eq i8 %character, 104
  %is_short = and i1 %is_h, %is_inside
  %has_short = or i1 %had_short, %is_short
  %kept = select i1 %is_short, i32 0, i32 1
  %longer = add i32 %length, %kept
  %stays_inside = call i1 @print.is_next_inside(i8 %character, i1 %is_inside)
  %next = getelementptr i8, ptr %place, i32 1
  %is_over = icmp eq i8 %character, 0
  br i1 %is_over, label %choose, label %read
choose:
  %is_long = icmp ugt i32 %longer, 512
  %is_cut = and i1 %is_long, %has_short
  br i1 %is_cut, label %fail, label %print
print:
  %format = select i1 %has_short, ptr %copy, ptr %c
  %count = call i32 @vprintf(ptr %format, ptr %b)
  %has_failed = icmp slt i32 %count, 0
  ret i1 %has_failed
fail:
  ret i1 true
}

define void (ptr, ptr, i32, ptr) assertion.report {
  call void @__assertfail(ptr %a, ptr %b, i32 %c, ptr %d, i64 1)
  ret void
}

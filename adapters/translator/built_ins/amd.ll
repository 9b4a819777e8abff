; What the other templates need of an AMD GPU.

@yoke.assertion_format = internal addrspace(1) constant [35 x i8] c"%s:%u: %s: Assertion `%s` failed.\0A\00"

define i32 (i32) local.id=workitem group.id=workgroup {
  each x y z
  %along.$k = call i32 @llvm.amdgcn.$1.id.$k()
  end
  %r = call i32 @pick.axis(i32 %a, i32 %along.x, i32 %along.y, i32 %along.z)
  ret i32 %r
}

define i32 (i32) group.size=local_size group.count=num_groups {
  %wide = call i64 @__ockl_get_$1(i32 %a)
  %r = trunc i64 %wide to i32
  ret i32 %r
}

define i32 (i32, i32) exchange.word {
  %lane = urem i32 %b, $L
  %address = mul i32 %lane, 4
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %a)
  ret i32 %r
}

define i64 (i1) ballot {
  %votes = call i$L @llvm.amdgcn.ballot(i1 %a)
  %r = call i64 @u_resize(i$L %votes)
  ret i64 %r
}

define void () barrier.sub_group=wavefront,wave barrier.group=workgroup,s {
  fence syncscope("$1") release
  call void @llvm.amdgcn.$2.barrier()
  fence syncscope("$1") acquire
  ret void
}

; Only a cooperative launch has the state for this, and one group needs none.
define void () barrier.device {
  each 3
  %count.$i = call i32 @group.count(i32 $i)
  end
  %plane = mul i32 %count.0, %count.1
  %count = mul i32 %plane, %count.2
  %is_alone = icmp eq i32 %count, 1
  br i1 %is_alone, label %alone, label %together
alone:
  call void @barrier.group()
  ret void
together:
  call void @__ockl_grid_sync()
  ret void
}

define void (i32) fence=acq_rel fence.total=seq_cst {
  switch i32 %a, label %workgroup [i32 0, label %system i32 1, label %agent]
system:
  fence $1
  ret void
  each agent workgroup
$k:
  fence syncscope("$k") $1
  ret void
  end
}

define i32|i64 (ptr, i32) atomic.load {
  switch i32 %b, label %workgroup-one-as [i32 0, label %one-as i32 1, label %agent-one-as]
  each one-as agent-one-as workgroup-one-as
$k:
  %r.$k = load atomic $R, ptr %a syncscope("$k") monotonic, align $Ra
  ret $R %r.$k
  end
}

define void (ptr, i32, i32|i64) atomic.store {
  switch i32 %b, label %workgroup-one-as [i32 0, label %one-as i32 1, label %agent-one-as]
  each one-as agent-one-as workgroup-one-as
$k:
  store atomic $C %c, ptr %a syncscope("$k") monotonic, align $Ca
  ret void
  end
}

define i32|i64 (ptr, i32, i32|i64) atomic.add=add atomic.xchg=xchg atomic.and=and atomic.or=or
    atomic.xor=xor atomic.min=min atomic.max=max atomic.umin=umin atomic.umax=umax
define real (ptr, i32, real) atomic.fadd=fadd {
  switch i32 %b, label %workgroup-one-as [i32 0, label %one-as i32 1, label %agent-one-as]
  each one-as agent-one-as workgroup-one-as
$k:
  %r.$k = atomicrmw $1 ptr %a, $R %c syncscope("$k") monotonic
  ret $R %r.$k
  end
}

define i32|i64 (ptr, i32, i32|i64, i32|i64) atomic.swap_if {
  switch i32 %b, label %workgroup-one-as [i32 0, label %one-as i32 1, label %agent-one-as]
  each one-as agent-one-as workgroup-one-as
$k:
  %pair.$k = cmpxchg ptr %a, $R %c, $R %d syncscope("$k") monotonic monotonic
  %r.$k = extractvalue { $R, i1 } %pair.$k, 0
  ret $R %r.$k
  end
}

define i1 (ptr) is.Local=shared is.Private=private {
  %r = call i1 @llvm.amdgcn.is.$1(ptr %a)
  ret i1 %r
}

define i1 (ptr) is.Global {
  %is_local = call i1 @is.Local(ptr %a)
  %is_private = call i1 @is.Private(ptr %a)
  %is_other = or i1 %is_local, %is_private
  %r = xor i1 %is_other, true
  ret i1 %r
}

define real (real) acos acosh asin asinh atan atanh cbrt cos cosh cospi erf erfc exp exp2 exp10
    expm1 lgamma log log2 log10 log1p logb round rsqrt sin sinh sinpi tan tanh tgamma
define float (float) native_cos native_sin native_exp native_log native_log2 native_log10
define i32 (real) ilogb {
  %r = call $R @__ocml_$1_f$An($A %a)
  ret $R %r
}

define real (real, real) atan2 fdim fmod hypot pow remainder
define real (real, i32) ldexp {
  %r = call $R @__ocml_$1_f$An($A %a, $B %b)
  ret $R %r
}

; The state is that of a message to the host, which is told of its last part.
define i64 (ptr, i32) print.begin {
  %message = call i64 @__ockl_printf_begin(i64 0)
  %r = call i64 @print.string(i64 %message, ptr null, ptr %a, i32 %b)
  ret i64 %r
}

define i64 (i64, ptr, i32|i64|double|ptr, i32) print.value {
  %word = call i64 @print.word($C %c)
  %r = call i64 @__ockl_printf_append_args(i64 %a, i32 1, i64 %word, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i32 %d)
  ret i64 %r
}

define i64 (i32) print.word=zext
define i64 (i64|double) print.word=bitcast
define i64 (ptr) print.word=ptrtoint {
  %r = $1 $A %a to i64
  ret i64 %r
}

define i64 (i64, ptr, ptr, i32) print.string {
  %is_null = icmp eq ptr %c, null
  br i1 %is_null, label %append, label %count
count:
  %at = phi i64 [0, %entry], [%next, %count]
  %place = getelementptr i8, ptr %c, i64 %at
  %character = load i8, ptr %place
  %next = add i64 %at, 1
  %is_end = icmp eq i8 %character, 0
  br i1 %is_end, label %append, label %count
append:
  %size = phi i64 [0, %entry], [%next, %count]
  %r = call i64 @__ockl_printf_append_string_n(i64 %a, ptr %c, i64 %size, i32 %d)
  ret i64 %r
}

define i1 (i64, ptr, ptr) print.end {
  %count = trunc i64 %a to i32
  %has_failed = icmp slt i32 %count, 0
  ret i1 %has_failed
}

define void (ptr, ptr, i32, ptr) assertion.report {
  %format = addrspacecast ptr addrspace(1) @yoke.assertion_format to ptr
  %empty = call i64 @__ockl_fprintf_stderr_begin()
  %begun = call i64 @print.string(i64 %empty, ptr null, ptr %format, i32 0)
  %with_file = call i64 @print.string(i64 %begun, ptr null, ptr %b, i32 0)
  %with_line = call i64 @print.value(i64 %with_file, ptr null, i32 %c, i32 0)
  %with_function = call i64 @print.string(i64 %with_line, ptr null, ptr %d, i32 0)
  call i64 @print.string(i64 %with_function, ptr null, ptr %a, i32 1)
  call void @llvm.trap()
  ret void
}

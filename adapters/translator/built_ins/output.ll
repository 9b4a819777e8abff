; printf and assert. print.argument takes the state, a buffer, the value, whether it is the last,
; the format and the value's index. SPIR-V does not promote values, and has no signed types, so only
; the format tells a string from a pointer, and a char from an unsigned one.

; Whether a character, which is inside a conversion or not, ends one.
define i1 (i8, i1) print.ends {
  %lower = or i8 %a, 32
  %rank = sub i8 %lower, 97
  %is_letter = icmp ult i8 %rank, 26
  %is_short = icmp eq i8 %a, 104
  %is_long = icmp eq i8 %a, 108
  %is_size = icmp eq i8 %a, 122
  %is_width = or i1 %is_short, %is_long
  %is_length = or i1 %is_width, %is_size
  %can_end = xor i1 %is_letter, %is_length
  %r = and i1 %b, %can_end
  ret i1 %r
}

define i1 (i8, i1) print.is_next_inside {
  %ends = call i1 @print.ends(i8 %a, i1 %b)
  %is_percent = icmp eq i8 %a, 37
  %changes = or i1 %is_percent, %ends
  %r = xor i1 %b, %changes
  ret i1 %r
}

; Where the format's conversion number %b has its letter, or where the format ends.
define ptr (ptr, i32) print.conversion {
  br label %read
read:
  %place = phi ptr [%a, %entry], [%next, %go_on]
  %is_inside = phi i1 [false, %entry], [%stays_inside, %go_on]
  %seen = phi i32 [0, %entry], [%now_seen, %go_on]
  %character = load i8, ptr %place
  %ends = call i1 @print.ends(i8 %character, i1 %is_inside)
  %is_wanted = icmp eq i32 %seen, %b
  %is_found = and i1 %ends, %is_wanted
  %is_over = icmp eq i8 %character, 0
  %stops = or i1 %is_found, %is_over
  br i1 %stops, label %done, label %go_on
go_on:
  %stays_inside = call i1 @print.is_next_inside(i8 %character, i1 %is_inside)
  %one_more = zext i1 %ends to i32
  %now_seen = add i32 %seen, %one_more
  %next = getelementptr i8, ptr %place, i32 1
  br label %read
done:
  ret ptr %place
}

; The bits of an int that a conversion prints: each h before its letter halves them.
define i32 (ptr) print.bits {
  %letter = load i8, ptr %a
  %is_missing = icmp eq i8 %letter, 0
  br i1 %is_missing, label %none, label %test
test:
  %place = phi ptr [%a, %entry], [%before, %test]
  %bits = phi i32 [32, %entry], [%halved, %test]
  %before = getelementptr i8, ptr %place, i32 -1
  %character = load i8, ptr %before
  %halved = lshr i32 %bits, 1
  %is_short = icmp eq i8 %character, 104
  br i1 %is_short, label %test, label %done
done:
  %r = call i32 @llvm.umax(i32 %bits, i32 8)
  ret i32 %r
none:
  ret i32 32
}

define i64 (i64, ptr, i64, i32, ptr, i32) print.argument {
  %r = call i64 @print.value(i64 %a, ptr %b, i64 %c, i32 %d)
  ret i64 %r
}

define i64 (i64, ptr, fp, i32, ptr, i32) print.argument {
  %wide = call double @convert($C %c)
  %r = call i64 @print.value(i64 %a, ptr %b, double %wide, i32 %d)
  ret i64 %r
}

define i64 (i64, ptr, i1, i32, ptr, i32) print.argument {
  %word = zext i1 %c to i32
  %r = call i64 @print.value(i64 %a, ptr %b, i32 %word, i32 %d)
  ret i64 %r
}

define i64 (i64, ptr, i8|i16|i32, i32, ptr, i32) print.argument {
  %place = call ptr @print.conversion(ptr %e, i32 %f)
  %conversion = load i8, ptr %place
  %is_d = icmp eq i8 %conversion, 100
  %is_i = icmp eq i8 %conversion, 105
  %is_signed = or i1 %is_d, %is_i
  %printed_bits = call i32 @print.bits(ptr %place)
  %bits = call i32 @llvm.umin(i32 %printed_bits, i32 $Cn)
  %spare = sub i32 32, %bits
  %given = call i32 @u_resize($C %c)
  %raised = shl i32 %given, %spare
  %signed = ashr i32 %raised, %spare
  %unsigned = lshr i32 %raised, %spare
  %word = select i1 %is_signed, i32 %signed, i32 %unsigned
  %r = call i64 @print.value(i64 %a, ptr %b, i32 %word, i32 %d)
  ret i64 %r
}

define i64 (i64, ptr, ptr, i32, ptr, i32) print.argument {
  %place = call ptr @print.conversion(ptr %e, i32 %f)
  %conversion = load i8, ptr %place
  %is_string = icmp eq i8 %conversion, 115
  br i1 %is_string, label %string, label %value
  each string value
$k:
  %r.$k = call i64 @print.$k(i64 %a, ptr %b, ptr %c, i32 %d)
  ret i64 %r.$k
  end
}

; The expression, the file, the line and the function; then the item's global and local ids.
define void (ptr, ptr, i32, ptr, i64, i64, i64, i64, i64, i64) devicelib_assert_fail {
  call void @assertion.report(ptr %a, ptr %b, i32 %c, ptr %d)
  ret void
}

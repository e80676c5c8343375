; Breadth-first search over states of WORDS 64-bit words, which are also the queue.
; A slot of the hash table is 0, or 32 bits of the state's hash and then its index plus 1.

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.prefetch.p0(ptr, i32, i32, i32)
declare i64 @llvm.abs.i64(i64, i1)

%State = type [WORDS x i64]

define internal i64 @hash(ptr %state) alwaysinline {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %sum = phi i64 [0, %entry], [%mixed, %loop]
  %at = getelementptr i64, ptr %state, i64 %i
  %word = load i64, ptr %at
  %joined = xor i64 %sum, %word
  %product = mul i64 %joined, -7046029254386353131
  %high = lshr i64 %product, 32
  %mixed = xor i64 %product, %high
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, WORDS
  br i1 %more, label %loop, label %done
done:
  %final = mul i64 %mixed, -4658895280553007687
  %tag = lshr i64 %final, 32
  ret i64 %tag
}

define internal i1 @same(ptr %one, ptr %other) alwaysinline {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %sum = phi i64 [0, %entry], [%differences, %loop]
  %a.at = getelementptr i64, ptr %one, i64 %i
  %b.at = getelementptr i64, ptr %other, i64 %i
  %a = load i64, ptr %a.at
  %b = load i64, ptr %b.at
  %difference = xor i64 %a, %b
  %differences = or i64 %sum, %difference
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, WORDS
  br i1 %more, label %loop, label %done
done:
  %equal = icmp eq i64 %differences, 0
  ret i1 %equal
}

; Adds %many states, at least one, with this parent. Returns how many are then stored.
define i64 @insert(ptr %new, i64 %many, i64 %parent, i64 %count, ptr %states, ptr %parents, ptr %table, i64 %mask) {
entry:
  br label %warm
warm:
  %w = phi i64 [0, %entry], [%w.next, %warm]
  %w.state = getelementptr %State, ptr %new, i64 %w
  %w.tag = call i64 @hash(ptr %w.state)
  %w.index = and i64 %w.tag, %mask
  %w.at = getelementptr i64, ptr %table, i64 %w.index
  call void @llvm.prefetch.p0(ptr %w.at, i32 0, i32 3, i32 1)
  %w.next = add i64 %w, 1
  %w.more = icmp ult i64 %w.next, %many
  br i1 %w.more, label %warm, label %each
each:
  %i = phi i64 [0, %warm], [%i.next, %advance]
  %stored = phi i64 [%count, %warm], [%stored.next, %advance]
  %state = getelementptr %State, ptr %new, i64 %i
  %tag = call i64 @hash(ptr %state)
  br label %probe
probe:
  %place = phi i64 [%tag, %each], [%place.next, %collision]
  %index = and i64 %place, %mask
  %at = getelementptr i64, ptr %table, i64 %index
  %slot = load i64, ptr %at
  %empty = icmp eq i64 %slot, 0
  br i1 %empty, label %store, label %occupied
occupied:
  %slot.tag = lshr i64 %slot, 32
  %likely = icmp eq i64 %slot.tag, %tag
  br i1 %likely, label %compare, label %collision
compare:
  %number = and i64 %slot, 4294967295
  %known.index = sub i64 %number, 1
  %known = getelementptr %State, ptr %states, i64 %known.index
  %seen = call i1 @same(ptr %known, ptr %state)
  br i1 %seen, label %advance, label %collision
collision:
  %place.next = add i64 %place, 1
  br label %probe
store:
  %home = getelementptr %State, ptr %states, i64 %stored
  call void @llvm.memcpy.p0.p0.i64(ptr %home, ptr %state, i64 BYTES, i1 0)
  %parent.at = getelementptr i32, ptr %parents, i64 %stored
  %parent.short = trunc i64 %parent to i32
  store i32 %parent.short, ptr %parent.at
  %one.more = add i64 %stored, 1
  %shifted = shl i64 %tag, 32
  %entry.new = or i64 %shifted, %one.more
  store i64 %entry.new, ptr %at
  br label %advance
advance:
  %stored.next = phi i64 [%stored, %compare], [%one.more, %store]
  %i.next = add i64 %i, 1
  %i.more = icmp ult i64 %i.next, %many
  br i1 %i.more, label %each, label %done
done:
  ret i64 %stored.next
}

; %progress holds how many states are expanded and how many are stored. It stops when they are equal, when %until are
; expanded or over %room are stored, or, returning 1, at a state that needs attention.
define i64 @search(ptr %progress, i64 %until, i64 %room, ptr %out, ptr %flags, ptr %fired,
                   ptr %states, ptr %parents, ptr %table, i64 %mask) {
entry:
  %count.at = getelementptr i64, ptr %progress, i64 1
  br label %loop
loop:
  %cursor = load i64, ptr %progress
  %count = load i64, ptr %count.at
  %waiting = icmp ult i64 %cursor, %count
  %early = icmp ult i64 %cursor, %until
  %roomy = icmp ule i64 %count, %room
  %wanted = and i1 %waiting, %early
  %go = and i1 %wanted, %roomy
  br i1 %go, label %visit, label %pause
visit:
  %state = getelementptr %State, ptr %states, i64 %cursor
  %many = call i64 @expand(ptr %state, ptr %out, ptr %flags, ptr %fired)
  switch i64 %many, label %add [i64 -1, label %attention  i64 0, label %advance]
add:
  %stored = call i64 @insert(ptr %out, i64 %many, i64 %cursor, i64 %count, ptr %states, ptr %parents, ptr %table, i64 %mask)
  store i64 %stored, ptr %count.at
  br label %advance
advance:
  %next = add i64 %cursor, 1
  store i64 %next, ptr %progress
  br label %loop
attention:
  ret i64 1
pause:
  ret i64 0
}

define void @rehash(ptr %old, i64 %slots, ptr %table, i64 %mask) {
entry:
  br label %each
each:
  %i = phi i64 [0, %entry], [%next, %advance]
  %old.at = getelementptr i64, ptr %old, i64 %i
  %slot = load i64, ptr %old.at
  %tag = lshr i64 %slot, 32
  %empty = icmp eq i64 %slot, 0
  br i1 %empty, label %advance, label %probe
probe:
  %place = phi i64 [%tag, %each], [%place.next, %probe]
  %index = and i64 %place, %mask
  %at = getelementptr i64, ptr %table, i64 %index
  %there = load i64, ptr %at
  %place.next = add i64 %place, 1
  %free = icmp eq i64 %there, 0
  br i1 %free, label %store, label %probe
store:
  store i64 %slot, ptr %at
  br label %advance
advance:
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %slots
  br i1 %more, label %each, label %done
done:
  ret void
}

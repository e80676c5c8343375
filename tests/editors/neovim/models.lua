--- Each has one failure. In front of it are letters that UTF-8, UTF-16 and UTF-32 all count differently.
return {
  eventb = [[
machine counter
variables n
invariants
  @small n ∈ 0‥3
events
  event INITIALISATION then @a n ≔ 0 end
  /* ∈ 𝔹 */ event up then @a n ≔ n + 1 end
  event reset then @a n ≔ 0 end
end]],
  uclid = [[
module main {
  var n : integer;
  init { n = 0; }
  next {
    /* ∈ 𝔹 */ n' = n + 1;
  }
  /* ∈ 𝔹 */ invariant small : n <= 3;
  control { induction; check; }
}]],
  pat = [[
var n = 0;
/* ∈ 𝔹 */ P = [n < 5] up{n++} -> P [] [n > 0] down{n--} -> P;
#define small n <= 3;
/* ∈ 𝔹 */ #assert P |= [] small;]],
}

local editor = require("editor")

return function()
  editor.open("c.eventb", "context c constants 𝔹 f\naxioms\n@a 𝔹∈ℕ\nend")
  vim.lsp.buf.format({ timeout_ms = 120000 })
  editor.same(editor.text(), "context c\nconstants 𝔹 f\naxioms\n  @a 𝔹 ∈ ℕ\nend")

  -- All at once, so that every answer comes after further keys.
  editor.go_to("@a")
  editor.press("A & 𝔹 |-> 1 \\in f & f <lt>: NAT ** ")
  editor.see("@a 𝔹 ∈ ℕ ∧ 𝔹 ↦ 1 ∈ f ∧ f ⊆ ℕ × \n")
  editor.press("INT // a : b <Esc>o@b 1 /= 2<Esc>")
  editor.see("f ⊆ ℕ × ℤ // a : b \n")
  editor.see("@b 1 ≠ 2")

  editor.press(":Obligato symbols ascii<CR>")
  editor.see("@a 𝔹 : NAT & 𝔹 |-> 1 : f & f <: NAT ** INT // a : b")
  editor.press(":Obligato symbols unicode<CR>")
  editor.see("@a 𝔹 ∈ ℕ ∧ 𝔹 ↦ 1 ∈ f ∧ f ⊆ ℕ × ℤ // a : b")
end

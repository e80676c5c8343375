local editor = require("editor")

local function line_becomes(text)
  editor.wait("the line " .. text, function()
    return vim.api.nvim_get_current_line() == text
  end)
end

local function undoing()
  editor.press("o@u 1 <lt>=")
  editor.breathe(100)
  line_becomes("  @u 1 <=")
  editor.press(" ")
  line_becomes("  @u 1 ≤ ")
  editor.press("<Esc>u")
  line_becomes("  @u 1 <= ")
  -- What was taken back stays so, and one such symbol does not make the file ASCII.
  editor.press("A2 & 1 : NAT")
  vim.api.nvim_feedkeys(vim.keycode("<C-c>"), "n", false)
  line_becomes("  @u 1 <= 2 ∧ 1 ∈ ℕ")
  -- What is typed after a conversion is taken back with it, even on another line.
  local before = editor.text()
  editor.press("o@v 1 : NAT<CR>")
  editor.see("@v 1 ∈ ℕ")
  editor.press("@w x<Esc>u")
  assert(editor.has(editor.text(), "@v 1 : NAT") and not editor.has(editor.text(), "@w"), editor.text())
  editor.press("u")
  editor.same(editor.text(), before)
  editor.go_to("@u")
  editor.press("dd")
end

local function spellings()
  editor.open("slip.eventb", "context slip axioms\n  @a 1 <= 2\nend")
  editor.same(require("obligato").symbols(), "Unicode")
  editor.open("a.eventb", "context a\naxioms\n     @a 1 : NAT\nend")
  editor.same(require("obligato").symbols(), "ASCII")
  editor.go_to("@a")
  editor.press("o@b 2 : NAT<Esc>")
  line_becomes("     @b 2 : NAT")
  editor.press(":Obligato typing<CR>A & 2 > 1<Esc>")
  line_becomes("     @b 2 : NAT ∧ 2 > 1")
  local item = "%@v:lua.require'obligato'.switch_symbols@%{v:lua.require'obligato'.symbols()}%X"
  editor.same(vim.api.nvim_eval_statusline(item, {}).str, "Unicode")
  vim.wo.statusline, vim.o.laststatus, vim.o.mouse = item, 2, "a"
  vim.cmd.redraw()
  vim.api.nvim_input_mouse("left", "press", "", 0, vim.o.lines - 2, 2)
  editor.wait("the click on the status line", function()
    return require("obligato").symbols() == "ASCII"
  end)

  vim.fn.writefile({ "context seen constants INT axioms @a INT = 1 end" }, "seen.eventb")
  editor.open("sees.eventb", "context sees extends seen\naxioms\n  theorem @t 1 = 1\nend")
  editor.marked("@t", "✓")
  editor.go_to("@t")
  editor.press("A & INT : NAT<Esc>")
  line_becomes("  theorem @t 1 = 1 ∧ INT ∈ ℕ")
end

return function()
  editor.open("c.eventb", "context c constants 𝔹 f\naxioms\n@a 𝔹∈ℕ\nend")
  vim.lsp.buf.format({ timeout_ms = 120000 })
  editor.same(editor.text(), "context c\nconstants 𝔹 f\naxioms\n  @a 𝔹 ∈ ℕ\nend")

  editor.go_to("@a")
  editor.press("A & 𝔹 |-> 1 \\in f & f <lt>: NAT ** ")
  editor.see("@a 𝔹 ∈ ℕ ∧ 𝔹 ↦ 1 ∈ f ∧ f ⊆ ℕ × \n")
  editor.press("INT // a : b <Esc>o@b 1 /= 2<Esc>")
  editor.see("f ⊆ ℕ × ℤ // a : b \n")
  editor.see("@b 1 ≠ 2")
  undoing()

  editor.press(":Obligato symbols ascii<CR>")
  editor.see("@a 𝔹 : NAT & 𝔹 |-> 1 : f & f <: NAT ** INT // a : b")
  editor.same(require("obligato").symbols(), "ASCII")
  editor.press(":Obligato symbols unicode<CR>")
  editor.see("@a 𝔹 ∈ ℕ ∧ 𝔹 ↦ 1 ∈ f ∧ f ⊆ ℕ × ℤ // a : b")
  spellings()
end

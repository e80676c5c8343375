local editor, models = require("editor"), require("models")

local function at_cursor(length)
  return vim.api.nvim_get_current_line():sub(vim.fn.col(".")):sub(1, length)
end

local function obligations()
  editor.press(":Obligato obligations<CR>")
  local items = vim.fn.getqflist()
  assert(#items == 1 and editor.has(items[1].text, "✗ up/small/INV (refuted)"), vim.inspect(items))
  editor.press(":cfirst<CR>")
  editor.same(at_cursor(7), "up then")
end

local function trace_of_a_failure(model)
  editor.press(":Obligato trace<CR>")
  local trace = editor.panel("trace")
  editor.see("4  up              4*", trace)
  editor.go_to("2  up")
  editor.press("c")
  editor.wait("the run to be cut", function()
    return not editor.has(editor.text(trace), "3  up")
  end)
  editor.go_to("▸ reset")
  editor.press("<CR>")
  editor.see("3  reset           0*", trace)
  editor.press("u")
  editor.wait("a step back", function()
    return not editor.has(editor.text(trace), "3  reset")
  end)
  editor.go_to("2  up")
  vim.api.nvim_win_set_cursor(vim.fn.bufwinid(model), { 1, 0 })
  editor.press("<CR>")
  editor.same({ vim.api.nvim_get_current_buf(), at_cursor(7) }, { model, "up then" })
  return trace
end

local function animation(name, model, place, step, effect)
  editor.open(name, model)
  editor.go_to(place)
  editor.press(":Obligato animate<CR>")
  editor.go_to("▸ init")
  editor.press("<CR>")
  editor.see("\n0  ")
  editor.go_to(step)
  editor.press("<CR>")
  editor.see(effect)
  editor.press("q")
  editor.same(vim.fn.bufnr("obligato://trace"), -1)
end

return function()
  local model = editor.open("m.eventb", models.eventb)
  editor.status_becomes("^✗ 1  ✓%? 1  ✓ 1$")
  obligations()

  editor.press(":Obligato goal<CR>")
  local goal = editor.panel("goal")
  editor.see("✗ up/small/INV  refuted", goal)
  for _, part in ipairs({ "small  n ∈ 0‥3", "⊢              n + 1 ∈ 0‥3", "    n = 3" }) do
    editor.see(part, goal)
  end
  editor.go_to("event reset")
  editor.see("✓? reset/small/INV  conditional", goal)
  editor.go_to("event up")
  editor.see("▸ Show the trace", goal)
  local trace = trace_of_a_failure(model)

  editor.see("▸ Add guard", goal)
  vim.api.nvim_set_current_win(vim.fn.bufwinid(goal))
  editor.go_to("▸ Add guard")
  editor.press("<CR>")
  editor.see("event up where", model)
  editor.see("The text has changed", trace)
  editor.see("✓ up/small/INV  proved", goal)
  editor.wait("the quickfix list to empty", function()
    return #vim.fn.getqflist() == 0
  end)
  editor.press("<C-w>p:Obligato goal<CR>")
  editor.same(vim.fn.bufnr("obligato://goal"), -1)

  vim.api.nvim_set_current_win(vim.fn.bufwinid(model))
  vim.cmd.only()
  animation("m.csp", models.pat, "P =", "▸ up", "1*")
  animation("m.ucl", models.uclid, "next", "▸", "1*")

  vim.cmd("%bwipeout!")
  editor.open("b.ucl", (models.uclid:gsub("induction", "bmc(2)")))
  editor.marked("invariant", "≈")
  editor.wait("one entry for all the steps", function()
    local items = vim.fn.getqflist()
    return #items == 1 and editor.has(items[1].text, "step 2/property small (bounded)")
  end)
end

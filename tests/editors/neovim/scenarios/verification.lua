local editor, models = require("editor"), require("models")

local function configure(settings)
  local client = vim.lsp.get_clients({ name = "obligato" })[1]
  client.settings = vim.tbl_deep_extend("force", client.settings, { obligato = settings })
  client:notify("workspace/didChangeConfiguration", { settings = client.settings })
end

local function is_cut_short()
  editor.wait("the search to be cut short", function()
    return vim.list_contains({ "≈ 1", "? 1" }, require("obligato").statusline())
  end)
end

return function()
  vim.lsp.config("obligato", { settings = { obligato = { verify = "onDemand" } } })
  editor.open("m.eventb", models.eventb)
  editor.status_becomes("^… 3  waiting$")
  editor.press(":Obligato verify<CR>")
  editor.status_becomes("^✗ 1  ✓%? 1  ✓ 1$")

  configure({ verify = "onType" })
  editor.press(":Obligato pause<CR>")
  editor.status_becomes("paused$")
  editor.press(":%s/0‥3/0‥4/<CR>")
  editor.status_becomes("^… 3  paused$")
  editor.press(":Obligato resume<CR>")
  editor.status_becomes("^✗ 1  ✓%? 1  ✓ 1$")
  editor.press(":Obligato fix-all<CR>")
  editor.status_becomes("^✓ 3$")

  editor.open("pair.eventb", [[
machine pair variables a b invariants @i a ∈ ℕ ∧ b ∈ ℕ events
event INITIALISATION then @a a, b ≔ 0, 0 end
event up then @a a, b ≔ a + 1, b + 2 end end]])
  editor.choose("proved invariant", function()
    editor.press(":Obligato invariants<CR>")
  end)
  editor.see("2 ∗ a")

  -- No search of this can end, so only a limit or the user stops it.
  configure({ timeout = 1 })
  editor.open("m.csp", [[
var a; var b;
P = x{a = (a + 1) % 999999} -> P [] y{b = (b + 1) % 999999} -> P;
#assert P deadlockfree;]])
  is_cut_short()
  editor.go_to("#assert")
  editor.press(":Obligato unlimited<CR>")
  editor.status_becomes("^… 1$")
  editor.press(":Obligato stop<CR>")
  is_cut_short()
end

local editor, models = require("editor"), require("models")

local function complete(keys, label)
  editor.press(keys)
  editor.breathe()
  editor.press("<C-x><C-o>")
  editor.wait("the menu", function()
    return vim.fn.pumvisible() == 1
  end)
  local labels = vim.tbl_map(function(item)
    return item.abbr
  end, vim.fn.complete_info({ "items" }).items)
  assert(vim.list_contains(labels, label), vim.inspect(labels))
  editor.press(("<C-n>"):rep(vim.fn.index(labels, label) + 1) .. "<C-y><Esc>")
end

return function()
  local buffer = editor.open("m.eventb", (models.eventb:gsub("up then", "up where @g n < 3 then")))
  editor.status_becomes("^✓ 3$")

  vim.o.completeopt = "menuone,noselect"
  vim.lsp.completion.enable(true, vim.lsp.get_clients({ name = "obligato" })[1].id, buffer)
  complete("Gomachine m𝔹 refines counter", "counter: extend every event")
  editor.see("\nmachine m𝔹 refines counter\nvariables n\n")
  editor.marked("event up extends up", "✓")

  editor.go_to("event up extends")
  editor.choose("Refine m𝔹: extend every event", function()
    editor.press(":Obligato refine<CR>")
  end)
  editor.wait("the cursor to be on the new machine", function()
    return editor.has(vim.api.nvim_get_current_line(), "refines m𝔹")
  end)
  editor.status_becomes("^✓ %d+$")

  -- This one also puts a context in front, and takes away the `end` that was typed.
  complete("Goend<Esc>Omachine last refines counter", "counter: replace the counter n by a set")
  editor.see("\ncontext last_context\n")
  editor.marked("n = card(n_set)", "✓")
  editor.status_becomes("^✓ %d+$")
end

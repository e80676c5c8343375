local editor = require("editor")

return function()
  vim.fn.writefile({ "version = 1" }, "obligato.toml")
  vim.fn.writefile({ "context c constants d axioms @a d > 0 end" }, "c.eventb")
  local model = editor.open("m.eventb", "machine m sees c invariants\ntheorem @t d > 0\nevent INITIALISATION end end")
  editor.marked("@t", "✓")
  editor.press(":Obligato animate<CR>")
  editor.see("▸ INITIALISATION")

  -- On a busy machine, the news of a change and the next status can come in one read.
  local status = require("obligato.status")
  local latest = status.of(model)
  status.receive(vim.tbl_extend("force", latest, { state = "running", checks = {}, subjects = {} }))
  status.receive(latest)
  editor.see("The text has changed")
  editor.press("r")
  editor.see("▸ INITIALISATION")

  -- Nothing tells when the watcher has started, so the change is made until it is seen.
  editor.wait("the change on disk to be noticed", function()
    vim.fn.writefile({ "context c constants d axioms @a d ≥ 0 end" }, "c.eventb")
    editor.breathe(1500)
    return require("obligato").statusline(model) ~= "✓ 1"
  end)
  editor.marked("@t", "✗", model)
  editor.see("The text has changed")

  vim.fn.writefile({ "context c constants d axioms @a d ≥ 0 theorem @wrong d > 0 end" }, "c.eventb")
  editor.marked("@t", "✓?", model)
  editor.press(":Obligato obligations<CR>")
  editor.wait("the failure in the file that is not loaded, and what rests on it", function()
    local items = vim.fn.getqflist()
    return #items == 2 and editor.has(items[1].text, "✗ wrong/THM") and editor.has(items[2].text, "if wrong/THM of c holds")
  end)
end

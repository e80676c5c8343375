local editor = require("editor")

return function()
  vim.fn.writefile({ "version = 1" }, "obligato.toml")
  vim.fn.writefile({ "context c constants d axioms @a d > 0 end" }, "c.eventb")
  editor.open("m.eventb", "machine m sees c invariants\ntheorem @t d > 0\nend")
  editor.marked("@t", "✓")

  -- Nothing tells when the watcher has started, so the change is made until it is seen.
  editor.wait("the change on disk to be noticed", function()
    vim.fn.writefile({ "context c constants d axioms @a d ≥ 0 end" }, "c.eventb")
    editor.breathe(1500)
    return require("obligato").statusline() ~= "✓ 1"
  end)
  editor.marked("@t", "✗")
end

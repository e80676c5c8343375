local editor = require("editor")

return function()
  local context = editor.open("c.eventb", "context c constants d axioms @a d > 0 end")
  vim.cmd.split()
  local machine = editor.open("m.eventb", "machine m sees c invariants\ntheorem @t d > 0\ntheorem @u d ≥ 0\nend")
  editor.marked("@t", "✓")

  -- Nothing runs between an edit and the check after it, so no mark is ever drawn on changed text.
  vim.api.nvim_buf_set_lines(machine, 1, 2, false, { "theorem @t d > 1" })
  editor.same({ editor.marks(), require("obligato").statusline() }, { {}, "" })
  editor.marked("@t", "✗")
  vim.cmd("edit!")
  editor.same(editor.marks(), {})
  editor.marked("@t", "✓")

  local greens = 0
  local watcher = vim.api.nvim_create_autocmd("User", {
    pattern = "ObligatoStatus",
    callback = function()
      greens = greens + ((editor.marks(machine)[2] or {}).sign_hl_group == "ObligatoProved" and 1 or 0)
    end,
  })
  vim.api.nvim_buf_set_lines(context, 0, 1, false, { "context c constants d axioms @a d ≥ 0 end" })
  editor.same(editor.marks(machine), {})
  editor.marked("@t", "✗")
  editor.same(greens, 0)
  vim.api.nvim_del_autocmd(watcher)

  -- The server has nothing new to say of a model in another folder, and its marks still come back.
  vim.fn.mkdir("other")
  local other = editor.open("other/o.eventb", "context o axioms theorem @a 1 = 1 + 0 theorem @b 2 ∗ 2 = 5 end")
  editor.same(#editor.marked("@a", "✗").virt_text, 2)
  vim.api.nvim_buf_set_lines(other, 1, 1, false, { "// More." })
  editor.marked("@t", "✗", machine)

  vim.lsp.get_clients({ name = "obligato" })[1]:stop(true)
  editor.wait("the marks to go with the server", function()
    return not next(editor.marks(machine)) and not next(editor.marks(other))
  end)
end

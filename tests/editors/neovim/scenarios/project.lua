local editor, models = require("editor"), require("models")

local function listed(...)
  local wanted = { ... }
  editor.wait("the entries " .. vim.inspect(wanted), function()
    local entries = vim.tbl_map(function(item)
      return ("%s %s"):format(vim.fs.basename(vim.fn.bufname(item.bufnr)), item.text:match("^%S+ %S+"))
    end, vim.fn.getqflist())
    return vim.deep_equal(entries, wanted)
  end)
end

local function rodin()
  editor.press(":write<CR>:Obligato export exported<CR>")
  editor.hear("1 component: 2 files written")
  vim.cmd.edit("exported/counter.bum")
  editor.wait("the server", function()
    return vim.lsp.get_clients({ bufnr = 0, name = "obligato" })[1]
  end)
  editor.press(":Obligato text<CR>")
  editor.see("  event up  // ∈ 𝔹\n  then\n    @a n ≔ n + 1\n  end")
  editor.press(":close<CR>:Obligato import imported<CR>")
  editor.wait("the imported text", function()
    return vim.endswith(vim.api.nvim_buf_get_name(0), "imported/counter.eventb")
  end)
end

return function()
  vim.fn.mkdir("deep/down", "p")
  vim.fn.writefile(vim.split(models.eventb, "\n"), "deep/down/m.eventb")
  vim.fn.writefile({ "module {" }, "deep/bad.ucl")
  editor.open("fine.csp", "P = a -> P;\n#assert P deadlockfree;")
  editor.press(":Obligato obligations<CR>")
  listed("bad.ucl ✗ this", "m.eventb ✗ up/small/INV")
  editor.wait("the counts of the project", function()
    return require("obligato").project_statusline():match("^%d+ errors?  ✗ 1  ✓%? 1  ✓ 2$")
  end)

  vim.fn.delete("deep/bad.ucl")
  listed("m.eventb ✗ up/small/INV")
  editor.press(":cfirst<CR>")
  editor.same(vim.api.nvim_get_current_line():sub(vim.fn.col(".")):sub(1, 7), "up then")

  editor.marked("event reset", "✓?")
  editor.go_to("event reset")
  editor.press(":Obligato goal<CR>")
  local model = vim.api.nvim_get_current_buf()
  vim.api.nvim_set_current_win(vim.fn.bufwinid(editor.panel("goal")))
  editor.go_to("▸ Go to up/small/INV of counter (refuted)")
  editor.press("<CR>")
  editor.same({ vim.api.nvim_get_current_buf(), vim.fn.line(".") }, { model, 7 })
  editor.press(":Obligato goal<CR>")
  rodin()
end

local editor, models = require("editor"), require("models")

local function colour_of(part)
  editor.go_to(part)
  return vim.fn.synIDattr(vim.fn.synID(vim.fn.line("."), vim.fn.col("."), 1), "name")
end

local function file_type(name, text)
  vim.cmd.edit(name)
  vim.api.nvim_buf_set_lines(0, 0, -1, false, vim.split(text, "\n"))
  return vim.filetype.match({ buf = 0 })
end

local function health()
  vim.cmd("checkhealth obligato")
  editor.see("Server")
  local report = editor.text()
  vim.cmd("bwipeout")
  return report
end

return function()
  editor.press(":Obligato refine<CR>")
  editor.hear("the server is not attached")
  editor.press(":Obligato prove<CR>")
  assert(editor.has(editor.faults()[1], "there is no 'prove'"))
  editor.same(vim.fn.getcompletion("Obligato re", "cmdline"), { "refine", "resume" })
  editor.same(vim.fn.getcompletion("Obligato symbols ", "cmdline"), { "ascii", "unicode" })

  vim.g.obligato = { virtual_text = false }
  editor.open("m.bumx", models.eventb)
  editor.same(vim.tbl_map(colour_of, { "event up", "@small", "≔", "𝔹" }), {
    "eventbKeyword",
    "eventbLabel",
    "eventbOperator",
    "eventbComment",
  })
  editor.press("gggcc")
  editor.same(vim.api.nvim_get_current_line(), "// machine counter")
  editor.open("quoted.EVENTB", "machine `end // a` invariants @`b /* c` 1 = 1 end")
  editor.same(vim.tbl_map(colour_of, { "end //", "invariants", "c`", "1" }), {
    "eventbQuotedName",
    "eventbKeyword",
    "eventbLabel",
    "eventbNumber",
  })
  editor.open("m.ucl", models.uclid)
  editor.same({ colour_of("integer"), vim.bo.commentstring }, { "uclidType", "// %s" })
  editor.open("m.csp", models.pat)
  editor.same({ colour_of("#assert"), vim.bo.commentstring }, { "patDirective", "// %s" })
  editor.same(editor.marked("#assert", "✗").virt_text, nil)
  editor.same({ file_type("fdr.csp", "-- CSPm\nP = STOP"), file_type("m.bum", "") }, { "csp", "rodin" })
  editor.same({ file_type("a.UCL", ""), file_type("b.CSP", ""), file_type("c.Bumx", "") }, { "uclid", "pat", "eventb" })

  local report = health()
  assert(editor.has(report, "z3: solves") and editor.has(report, "running in"), report)
  assert(not editor.has(report, "ERROR"), report)
  vim.lsp.config("obligato", { cmd = { "no-such-obligato", "lsp" } })
  assert(editor.has(health(), "'no-such-obligato' is not on PATH"))

  vim.fn.mkdir("help/doc", "p")
  vim.uv.fs_copyfile(vim.env.NEOVIM_PLUG_IN .. "/doc/obligato.txt", "help/doc/obligato.txt")
  vim.cmd.helptags("help/doc")
  local tags = table.concat(vim.fn.readfile("help/doc/tags"), "\n")
  for _, name in ipairs(vim.fn.getcompletion("Obligato ", "cmdline")) do
    assert(editor.has(tags, ":Obligato-" .. name), name)
  end
end

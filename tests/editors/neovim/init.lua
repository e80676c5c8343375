-- A user's set-up, and then one scenario. That is a coroutine, so keys and events go through the real main loop.
vim.opt.runtimepath:prepend(vim.env.NEOVIM_PLUG_IN)
vim.lsp.config("obligato", { settings = { obligato = { cache = false, jobs = 1 } } })
vim.lsp.enable("obligato")

package.path = vim.env.NEOVIM_TESTS .. "/?.lua;" .. package.path
vim.o.columns, vim.o.lines, vim.o.more = 160, 50, false

local function run()
  local editor = require("editor")
  local passed, fault = xpcall(function()
    require("scenarios." .. vim.env.NEOVIM_SCENARIO)()
    editor.same(editor.faults(), {})
  end, debug.traceback)
  io.stdout:write(passed and "passed" or fault .. "\n" .. editor.describe(), "\n")
  vim.cmd(passed and "qall!" or "cquit!")
end

vim.api.nvim_create_autocmd("VimEnter", { callback = vim.schedule_wrap(coroutine.wrap(run)) })

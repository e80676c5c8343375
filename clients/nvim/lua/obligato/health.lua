--- :checkhealth obligato
local M = {}

local DOCTOR_MILLISECONDS = 60000

local function check_set_up()
  local is_enabled = vim.lsp.is_enabled and vim.lsp.is_enabled("obligato")
  if is_enabled == false then
    vim.health.warn("the server is not enabled", 'Add vim.lsp.enable("obligato") to your init.lua.')
  end
  for _, client in ipairs(vim.lsp.get_clients({ name = "obligato" })) do
    local count = vim.tbl_count(client.attached_buffers)
    vim.health.ok(("running in %s, for %d buffer(s)"):format(client.root_dir or "no project", count))
  end
end

--- `obligato doctor`, started as the server is.
local function check_server(command)
  local last = vim.fn.index(command, "lsp")
  if vim.fn.executable(command[1]) == 0 then
    return vim.health.error(("'%s' is not on PATH"):format(command[1]), {
      "Install Obligato as its README says.",
      'Or name it: vim.lsp.config("obligato", { cmd = { "/path/to/obligato", "lsp" } })',
    })
  elseif last < 1 then
    return vim.health.info("the server is started by a wrapper, so run `obligato doctor` yourself")
  end
  local doctor = vim.list_extend(vim.list_slice(command, 1, last), { "doctor" })
  local result = vim.system(doctor, { text = true }):wait(DOCTOR_MILLISECONDS)
  for line in vim.gsplit(result.stdout or "", "\n", { trimempty = true }) do
    local verdict, text = line:match("^(%S*)%s*(.*)")
    vim.health[verdict == "ok" and "ok" or "error"](text)
  end
  if result.code ~= 0 then
    local ending = ("`%s` ended with status %d"):format(table.concat(doctor, " "), result.code)
    vim.health.error(vim.trim(ending .. "\n" .. (result.stderr or "")))
  end
end

function M.check()
  vim.health.start("Neovim")
  if vim.fn.has("nvim-0.11") == 0 then
    return vim.health.error("Obligato needs Neovim 0.11 or later")
  end
  vim.health.ok("version " .. tostring(vim.version()))
  check_set_up()
  vim.health.start("Server")
  local command = vim.lsp.config.obligato.cmd
  if type(command) == "table" then
    check_server(command)
  else
    vim.health.info("the server is started by a function, so run `obligato doctor` yourself")
  end
end

return M

--- Neovim 0.11 reads only ranges between the brackets of a glob, so `[eE]` would match nothing.
local function register(fault, params, context)
  for _, registration in ipairs(params.registrations) do
    for _, watcher in ipairs(vim.tbl_get(registration, "registerOptions", "watchers") or {}) do
      if type(watcher.globPattern) == "string" then
        watcher.globPattern = watcher.globPattern:gsub("%[(%a)(%a)%]", "[%1-%1%2-%2]")
      end
    end
  end
  return vim.lsp.handlers["client/registerCapability"](fault, params, context)
end

---@type vim.lsp.Config
return {
  cmd = { "obligato", "lsp" },
  filetypes = { "eventb", "rodin", "uclid", "pat" },
  root_markers = { "obligato.toml", ".git" },
  capabilities = {
    experimental = { obligato = { status = true, synced = true } },
    -- Off by default on Linux. Without it, a proof would outlive a change to a file that is not open.
    workspace = { didChangeWatchedFiles = { dynamicRegistration = true } },
  },
  handlers = {
    ["client/registerCapability"] = register,
    ["obligato/status"] = function(_, status)
      require("obligato.status").receive(status)
    end,
    ["obligato/synced"] = function(_, synced, context)
      require("obligato.status").confirm(context.client_id, synced)
    end,
  },
}

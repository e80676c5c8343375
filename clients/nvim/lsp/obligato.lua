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

--- With no marker, the current folder is the project, unless it is one that holds far more than a project does.
local function find_root(buffer, use)
  local root = vim.fs.root(buffer, vim.lsp.config.obligato.root_markers)
  local current, name = vim.fn.getcwd(), vim.api.nvim_buf_get_name(buffer)
  local is_too_wide = vim.fs.relpath(current, vim.uv.os_homedir() or current) or vim.fs.dirname(current) == current
  use(root or (not is_too_wide and vim.fs.relpath(current, name) and current or nil))
end

---@type vim.lsp.Config
return {
  cmd = { "obligato", "lsp" },
  filetypes = { "eventb", "rodin", "uclid", "pat" },
  root_markers = { "obligato.toml", ".git" },
  root_dir = find_root,
  capabilities = {
    experimental = { obligato = { status = true, synced = true, workspace = true } },
    -- Off by default on Linux. Without it, a proof would outlive a change to a file that is not open.
    workspace = { didChangeWatchedFiles = { dynamicRegistration = true } },
  },
  handlers = {
    ["client/registerCapability"] = register,
    ["obligato/status"] = function(_, status, context)
      require("obligato.status").receive(status, context.client_id)
    end,
    ["obligato/workspace"] = function(_, workspace, context)
      require("obligato.status").receive_workspace(workspace, context.client_id)
    end,
    ["obligato/synced"] = function(_, synced, context)
      require("obligato.status").confirm(context.client_id, synced)
    end,
  },
}

---@type vim.lsp.Config
return {
  cmd = { "obligato", "lsp" },
  filetypes = { "eventb", "rodin", "uclid", "pat" },
  root_markers = { "obligato.toml", ".git" },
  capabilities = {
    experimental = { obligato = { status = true } },
    -- Off by default on Linux. Without it, a proof would outlive a change to a file that is not open.
    workspace = { didChangeWatchedFiles = { dynamicRegistration = true } },
  },
  handlers = {
    ["obligato/status"] = function(_, status)
      require("obligato.status").receive(status)
    end,
  },
}

if vim.g.loaded_obligato or vim.fn.has("nvim-0.11") == 0 then
  return
end
vim.g.loaded_obligato = true

for group, link in pairs({
  ObligatoConditional = "DiagnosticHint",
  ObligatoProved = "DiagnosticOk",
  ObligatoBounded = "DiagnosticInfo",
  ObligatoFailed = "DiagnosticError",
  ObligatoUnknown = "DiagnosticWarn",
  ObligatoPending = "Comment",
  ObligatoHeading = "Title",
  ObligatoNote = "Comment",
  ObligatoAction = "Special",
  ObligatoChanged = "DiffText",
}) do
  vim.api.nvim_set_hl(0, group, { link = link, default = true })
end

vim.api.nvim_create_user_command("Obligato", function(call)
  require("obligato.commands").run(call.fargs)
end, {
  nargs = "+",
  bar = true,
  desc = "Goals, traces, refinement and verification",
  complete = function(lead, line)
    return require("obligato.commands").complete(lead, line)
  end,
})

vim.api.nvim_create_autocmd({ "LspAttach", "LspDetach", "LspNotify" }, {
  group = vim.api.nvim_create_augroup("obligato", {}),
  callback = function(event)
    local client = vim.lsp.get_client_by_id(event.data.client_id)
    if not client or client.name ~= "obligato" then
      return
    elseif event.event == "LspAttach" then
      require("obligato.status").attach(client.id, event.buf)
      require("obligato.typing").tell_server(event.buf)
      require("obligato.completion").attach(event.buf)
    elseif event.event == "LspDetach" then
      require("obligato.status").detach(event.buf)
    elseif event.data.method == "workspace/didChangeWatchedFiles" then
      require("obligato.status").changed_on_disk(client.id, event.data.params.changes)
    elseif event.data.method == "textDocument/didClose" then
      require("obligato.status").note_change(client.id, event.data.params.textDocument.uri)
    end
  end,
})

--- Talks to the language server.
local M = {}

---@return vim.lsp.Client?
function M.client(buffer)
  return vim.lsp.get_clients({ name = "obligato", bufnr = buffer })[1]
end

function M.tell(text, level)
  vim.notify("Obligato: " .. text, level or vim.log.levels.INFO)
end

--- Neovim's versions differ in whether JSON's null is nil.
function M.present(value)
  return value ~= vim.NIL and value or nil
end

function M.is_current(buffer, version)
  return vim.api.nvim_buf_is_loaded(buffer) and vim.lsp.util.buf_versions[buffer] == version
end

function M.cursor(window)
  local client = assert(M.client(vim.api.nvim_win_get_buf(window)))
  return vim.lsp.util.make_position_params(window, client.offset_encoding).position
end

--- About a buffer. The callback gets nil if there is no answer, and then whether that is for an error.
function M.ask(buffer, method, params, callback)
  local client = M.client(buffer)
  params = vim.tbl_extend("keep", params, { textDocument = { uri = client and vim.uri_from_bufnr(buffer) } })
  local is_sent = client
    and client:request(method, params, function(fault, result)
      if fault then
        M.tell(fault.message, vim.log.levels.ERROR)
      end
      callback(M.present(result), fault ~= nil)
    end, buffer)
  if not is_sent then
    callback(nil, true)
  end
end

--- Shows a place that the server has named, in a window of that file or else of the buffer.
function M.jump_to(buffer, location)
  local client = M.client(buffer)
  local window = vim.fn.win_findbuf(vim.uri_to_bufnr(location.uri))[1] or vim.fn.win_findbuf(buffer)[1]
  if window then
    vim.api.nvim_set_current_win(window)
  else
    vim.cmd("aboveleft split")
  end
  vim.lsp.util.show_document(location, client and client.offset_encoding or "utf-8", { focus = true })
end

---@param command lsp.Command
function M.execute(buffer, command)
  local client = M.client(buffer)
  if client then
    client:exec_cmd(command, { bufnr = buffer })
  end
end

return M

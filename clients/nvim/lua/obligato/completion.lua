--- Neovim's own completion inserts only the start of a plain item of several lines, which a refinement is.
local M = {}

local server = require("obligato.server")

local NAMESPACE = vim.api.nvim_create_namespace("obligato.completion")

--- Replaces what was inserted, which ends at the mark.
local function finish(buffer, mark, edit, encoding)
  local row, column = unpack(vim.api.nvim_buf_get_extmark_by_id(buffer, NAMESPACE, mark, {}))
  vim.api.nvim_buf_del_extmark(buffer, NAMESPACE, mark)
  local line = vim.api.nvim_buf_get_lines(buffer, row, row + 1, true)[1]
  local start = vim.str_byteindex(line, encoding, edit.range.start.character, false)
  vim.api.nvim_buf_set_text(buffer, row, math.min(start, column), row, column, vim.split(edit.newText, "\r?\n"))
end

function M.attach(buffer)
  vim.api.nvim_create_autocmd("CompleteDone", {
    group = vim.api.nvim_create_augroup("obligato.completion." .. buffer, {}),
    buffer = buffer,
    callback = function()
      local client, chosen = server.client(buffer), vim.v.completed_item
      local origin = type(chosen.user_data) == "table" and vim.tbl_get(chosen.user_data, "nvim", "lsp")
      if vim.v.event.reason ~= "accept" or not client or not origin or origin.client_id ~= client.id then
        return
      end
      local item = origin.completion_item
      local is_snippet = item.insertTextFormat == vim.lsp.protocol.InsertTextFormat.Snippet
      if is_snippet or not item.textEdit or not item.textEdit.newText:find("\n") or chosen.word:find("\n") then
        return
      end
      local row, column = unpack(vim.api.nvim_win_get_cursor(0))
      local mark = vim.api.nvim_buf_set_extmark(buffer, NAMESPACE, row - 1, column, { right_gravity = false })
      -- After Neovim has made the item's other edits, whose ranges are of the text without this one.
      vim.schedule(function()
        finish(buffer, mark, item.textEdit, client.offset_encoding)
      end)
    end,
  })
end

return M

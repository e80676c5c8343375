--- Lets the server respell what was typed before a space. Neovim 0.11 cannot ask for that, and 0.12 drops the answer
--- if another key came first.
local M = {}

local server = require("obligato.server")

local METHOD = "textDocument/onTypeFormatting"
local NAMESPACE = vim.api.nvim_create_namespace("obligato.typing")

local function line_up_to(buffer, row, column)
  return (vim.api.nvim_buf_get_lines(buffer, row, row + 1, false)[1] or ""):sub(1, column)
end

local function lies_before(edit, position)
  local first, last = edit.range.start, edit.range["end"]
  return first.line == position.line and last.line == position.line and last.character <= position.character
end

--- One at a time, because each answer moves the spaces after it.
local function respell_next(buffer, spaces)
  local client = server.client(buffer)
  if not spaces[1] then
    return
  end
  local function go_on()
    pcall(vim.api.nvim_buf_del_extmark, buffer, NAMESPACE, table.remove(spaces, 1))
    respell_next(buffer, spaces)
  end
  local row, column = unpack(client and vim.api.nvim_buf_get_extmark_by_id(buffer, NAMESPACE, spaces[1], {}) or {})
  local typed = row and line_up_to(buffer, row, column + 1)
  if not client or not typed or typed:sub(-1) ~= " " then
    return vim.schedule(go_on)
  end
  local position = { line = row, character = vim.str_utfindex(typed, client.offset_encoding) }
  local options = { tabSize = vim.fn.shiftwidth(), insertSpaces = vim.bo[buffer].expandtab }
  server.ask(buffer, METHOD, { position = position, ch = " ", options = options }, function(edits)
    local is_untouched = vim.api.nvim_buf_is_loaded(buffer) and line_up_to(buffer, row, column + 1) == typed
    if edits and is_untouched and vim.iter(edits):all(function(edit)
      return lies_before(edit, position)
    end) then
      vim.lsp.util.apply_text_edits(edits, buffer, client.offset_encoding)
    end
    go_on()
  end)
end

function M.attach(buffer)
  local spaces = {}
  vim.api.nvim_create_autocmd("InsertCharPre", {
    group = vim.api.nvim_create_augroup("obligato.typing." .. buffer, {}),
    buffer = buffer,
    callback = function()
      local client = vim.v.char == " " and vim.bo.filetype == "eventb" and server.client(buffer)
      if not client or not client:supports_method(METHOD, buffer) then
        return
      end
      local row, column = unpack(vim.api.nvim_win_get_cursor(0))
      table.insert(spaces, vim.api.nvim_buf_set_extmark(buffer, NAMESPACE, row - 1, column, { right_gravity = false }))
      if #spaces == 1 then
        vim.schedule(function()
          respell_next(buffer, spaces)
        end)
      end
    end,
  })
end

return M

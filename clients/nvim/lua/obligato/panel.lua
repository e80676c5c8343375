--- A read-only split whose lines may do something on <CR>. Its text is never read as markup or as a modeline.
local NAMESPACE = vim.api.nvim_create_namespace("obligato.panel")

---@class obligato.Line: { [integer]: [string, string?] } Pieces of text, each with its highlight group.
---@field action? fun()

---@class obligato.Panel
---@field lines obligato.Line[]
local Panel = {}
Panel.__index = Panel

---@param place fun(): vim.api.keyset.win_config
---@param options table<string, any> Of its window.
---@param keys table<string, fun(line: obligato.Line)>
function Panel.new(name, place, options, keys)
  return setmetatable({ name = name, place = place, options = options, keys = keys, lines = {} }, Panel)
end

function Panel:window()
  local window = self.buffer and vim.fn.bufwinid(self.buffer) or -1
  return window ~= -1 and window or nil
end

function Panel:close()
  if self.buffer and vim.api.nvim_buf_is_valid(self.buffer) then
    vim.api.nvim_buf_delete(self.buffer, { force = true })
  end
end

function Panel:map_keys()
  local keys = vim.tbl_extend("keep", self.keys, {
    q = function()
      self:close()
    end,
    ["<CR>"] = function(line)
      return line.action and line.action()
    end,
  })
  for key, act in pairs(keys) do
    vim.keymap.set("n", key, function()
      act(self.lines[vim.fn.line(".")] or {})
    end, { buffer = self.buffer, nowait = true })
  end
end

function Panel:open()
  if self:window() then
    return
  end
  self:close()
  self.buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_name(self.buffer, "obligato://" .. self.name)
  vim.bo[self.buffer].bufhidden, vim.bo[self.buffer].undolevels = "wipe", -1
  self:map_keys()
  local window = vim.api.nvim_open_win(self.buffer, false, self.place())
  local plain = { number = false, relativenumber = false, signcolumn = "no", list = false, spell = false }
  for option, value in pairs(vim.tbl_extend("force", plain, self.options)) do
    vim.wo[window][0][option] = value
  end
  vim.bo[self.buffer].filetype = "obligato-" .. self.name
end

---@param lines obligato.Line[]
function Panel:show(lines)
  if not self.buffer or not vim.api.nvim_buf_is_loaded(self.buffer) then
    return
  end
  local texts, highlights = {}, {}
  for row, line in ipairs(lines) do
    texts[row] = ""
    for _, piece in ipairs(line) do
      local start = #texts[row]
      texts[row] = texts[row] .. piece[1]:gsub("[\r\n]", " ")
      table.insert(highlights, { row - 1, start, { end_col = #texts[row], hl_group = piece[2] } })
    end
  end
  self.lines = lines
  vim.bo[self.buffer].modifiable = true
  vim.api.nvim_buf_clear_namespace(self.buffer, NAMESPACE, 0, -1)
  vim.api.nvim_buf_set_lines(self.buffer, 0, -1, false, texts)
  vim.bo[self.buffer].modifiable = false
  for _, highlight in ipairs(highlights) do
    vim.api.nvim_buf_set_extmark(self.buffer, NAMESPACE, unpack(highlight))
  end
end

function Panel:say(text)
  self:show({ { { text, "ObligatoNote" } } })
end

function Panel.padded(text, width)
  return text .. (" "):rep(width - vim.api.nvim_strwidth(text))
end

return Panel

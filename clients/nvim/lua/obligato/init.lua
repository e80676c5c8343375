--- What other configuration may call.
local M = {}

local marks = require("obligato.marks")

local function counts_of(statuses)
  local parts, errors = {}, 0
  for _, status in ipairs(statuses) do
    errors = errors + status.errors
  end
  if errors > 0 then
    parts[1] = errors .. (errors == 1 and " error" or " errors")
  end
  for _, mark in ipairs(marks.WORST_FIRST) do
    local count = 0
    for _, status in ipairs(statuses) do
      count = count + status.counts[mark]
    end
    if count > 0 then
      parts[#parts + 1] = marks.SIGNS[mark] .. " " .. count
    end
  end
  return parts
end

--- Such as "✗ 1  ✓ 7". It is empty while nothing is known of the text in the buffer.
---@param buffer? integer
function M.statusline(buffer)
  local status = require("obligato.status").of(buffer or vim.api.nvim_get_current_buf())
  if not status then
    return ""
  end
  local parts = counts_of({ status })
  if status.state == "paused" or status.state == "waiting" then
    parts[#parts + 1] = status.state
  end
  return table.concat(parts, "  ")
end

--- The same for all models, loaded or not. It ends in "…" while some of them have not been read.
function M.project_statusline()
  local status = require("obligato.status")
  local models, is_complete = status.closed_models()
  for _, buffer in ipairs(status.buffers()) do
    table.insert(models, { status = status.analysed(buffer) })
  end
  local known = {}
  for _, model in ipairs(models) do
    known[#known + 1] = model.status
  end
  return table.concat(vim.list_extend(counts_of(known), (#known < #models or not is_complete) and { "…" } or {}), "  ")
end

--- "Unicode" or "ASCII", for what is typed in an Event-B buffer. It is empty for any other.
---@param buffer? integer
function M.symbols(buffer)
  buffer = buffer or vim.api.nvim_get_current_buf()
  if vim.bo[buffer].filetype ~= "eventb" then
    return ""
  end
  return require("obligato.typing").spelling(buffer) == "ascii" and "ASCII" or "Unicode"
end

--- For a click on that item of the status line.
function M.switch_symbols()
  require("obligato.typing").choose(vim.fn.winbufnr(vim.fn.getmousepos().winid))
end

return M

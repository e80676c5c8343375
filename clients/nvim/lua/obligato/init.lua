--- What other configuration may call.
local M = {}

local marks = require("obligato.marks")

--- Such as "✗ 1  ✓ 7". It is empty while nothing is known of the text in the buffer.
---@param buffer? integer
function M.statusline(buffer)
  local status = require("obligato.status").of(buffer or vim.api.nvim_get_current_buf())
  if not status then
    return ""
  end
  local parts = {}
  if status.errors > 0 then
    parts[1] = status.errors .. (status.errors == 1 and " error" or " errors")
  end
  for _, mark in ipairs(marks.WORST_FIRST) do
    if status.counts[mark] > 0 then
      parts[#parts + 1] = marks.SIGNS[mark] .. " " .. status.counts[mark]
    end
  end
  if status.state == "paused" or status.state == "waiting" then
    parts[#parts + 1] = status.state
  end
  return table.concat(parts, "  ")
end

return M

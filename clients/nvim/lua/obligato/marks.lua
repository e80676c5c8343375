--- Draws proof status in the sign column and at the ends of lines.
local M = {}

M.WORST_FIRST = { "failed", "unknown", "pending", "conditional", "bounded", "proved" }
M.SIGNS = { failed = "✗", unknown = "?", pending = "…", conditional = "✓?", bounded = "≈", proved = "✓" }

local NAMESPACE = vim.api.nvim_create_namespace("obligato.marks")
local ABOVE_DIAGNOSTICS = 20

function M.highlight(mark)
  return "Obligato" .. mark:gsub("^%l", string.upper)
end

--- Gives what holds on a condition a mark of its own, so that it does not bury what is undecided.
function M.tell_conditional_apart(items)
  for _, item in ipairs(items) do
    if item.standing == "conditional" and item.mark == "unknown" then
      item.mark = "conditional"
    end
  end
end

function M.rank(mark)
  return vim.fn.index(M.WORST_FIRST, mark)
end

local function by_line(subjects)
  local lines = {}
  for _, subject in ipairs(subjects) do
    local line = subject.range.start.line
    lines[line] = lines[line] or {}
    table.insert(lines[line], subject)
  end
  return lines
end

local function extmark_for(subjects, options)
  local worst, chunks = subjects[1], {}
  for _, subject in ipairs(subjects) do
    -- A line has room for one sign, which must not be green if anything there is open.
    worst = M.rank(subject.mark) < M.rank(worst.mark) and subject or worst
    local name = #subjects > 1 and subject.name .. ": " or ""
    table.insert(chunks, { (" %s %s%s"):format(subject.sign, name, subject.text), M.highlight(subject.mark) })
  end
  return {
    sign_text = options.signs ~= false and worst.sign or nil,
    sign_hl_group = M.highlight(worst.mark),
    virt_text = options.virtual_text ~= false and chunks or nil,
    hl_mode = "combine",
    priority = ABOVE_DIAGNOSTICS,
  }
end

function M.draw(buffer, subjects)
  vim.api.nvim_buf_clear_namespace(buffer, NAMESPACE, 0, -1)
  for line, own in pairs(by_line(subjects)) do
    vim.api.nvim_buf_set_extmark(buffer, NAMESPACE, line, 0, extmark_for(own, vim.g.obligato or {}))
  end
end

return M

--- Lists the open obligations of all models that are loaded, and keeps that list up to date.
local M = {}

local marks = require("obligato.marks")
local server = require("obligato.server")
local status = require("obligato.status")

local TITLE = "Obligato: open obligations"
local TYPES = { failed = "E", unknown = "W", conditional = "I", bounded = "I", pending = "N" }

local function item_for(buffer, check)
  local start = check.range.start
  local line = vim.api.nvim_buf_get_lines(buffer, start.line, start.line + 1, false)[1] or ""
  local reason = check.reason ~= "" and ": " .. check.reason:gsub("%s*\n%s*", " ") or ""
  return {
    bufnr = buffer,
    lnum = start.line + 1,
    col = vim.str_byteindex(line, server.client(buffer).offset_encoding, start.character, false) + 1,
    type = TYPES[check.mark],
    text = ("%s %s (%s)%s"):format(marks.SIGNS[check.mark], check.name, check.standing, reason),
  }
end

--- A search to some depth has a check for each step, and its last says all.
local function open_checks(checks)
  local function place(check)
    return check.range.start.line .. ":" .. check.range.start.character
  end
  local deepest = {}
  for _, check in ipairs(checks) do
    deepest[place(check)] = check.mark == "bounded" and check or deepest[place(check)]
  end
  return vim.tbl_filter(function(check)
    return check.mark ~= "proved" and check.mark ~= "conditional" and (check.mark ~= "bounded" or deepest[place(check)] == check)
  end, checks)
end

--- With none of its own checks open, a model may still rest on one in a file that is not loaded.
local function conditions(subjects)
  local found = vim.tbl_filter(function(subject)
    return subject.mark == "unknown" or subject.mark == "conditional"
  end, subjects)
  return vim.tbl_map(function(subject)
    return { name = subject.name, range = subject.range, mark = subject.mark, standing = subject.text, reason = "" }
  end, found)
end

--- An empty list must mean that all is proved, so a model whose checks are not all known has an entry too.
local function items()
  local by_mark = { failed = {}, unknown = {}, pending = {}, conditional = {}, bounded = {} }
  for _, buffer in ipairs(status.buffers()) do
    local current = server.client(buffer) and status.analysed(buffer)
    if not current then
      table.insert(by_mark.pending, { bufnr = buffer, lnum = 1, type = "N", text = "… not checked yet" })
    elseif current.errors > 0 then
      local first = vim.diagnostic.get(buffer, { severity = vim.diagnostic.severity.ERROR })[1]
      local text = "✗ this model has errors, so some obligations may be missing"
      table.insert(by_mark.failed, { bufnr = buffer, lnum = first and first.lnum + 1 or 1, type = "E", text = text })
    end
    local open = open_checks(current and current.checks or {})
    for _, check in ipairs(#open == 0 and current and current.errors == 0 and conditions(current.subjects) or open) do
      table.insert(by_mark[check.mark], item_for(buffer, check))
    end
  end
  return vim.iter(marks.WORST_FIRST):fold({}, function(all, mark)
    return vim.list_extend(all, by_mark[mark] or {})
  end)
end

function M.open()
  local shown = items()
  vim.fn.setqflist({}, vim.fn.getqflist({ title = 0 }).title == TITLE and "r" or " ", { title = TITLE, items = shown })
  local id = vim.fn.getqflist({ id = 0 }).id
  vim.api.nvim_create_autocmd("User", {
    group = vim.api.nvim_create_augroup("obligato.quickfix", {}),
    pattern = "ObligatoStatus",
    callback = function()
      local list, latest = vim.fn.getqflist({ id = id, idx = 0 }), items()
      if list.id == id and not vim.deep_equal(latest, shown) then
        shown = latest
        vim.fn.setqflist({}, "r", { id = id, items = latest, idx = math.max(math.min(list.idx, #latest), 1) })
      end
      return list.id ~= id
    end,
  })
  if #shown == 0 then
    server.tell("no obligation is open")
  end
  vim.cmd("botright cwindow")
end

return M

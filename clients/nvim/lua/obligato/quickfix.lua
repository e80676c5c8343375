--- Lists the open obligations of all models, loaded or not, and keeps that list up to date.
local M = {}

local marks = require("obligato.marks")
local server = require("obligato.server")
local status = require("obligato.status")

local TITLE = "Obligato: open obligations"
local TYPES = { failed = "E", unknown = "W", conditional = "I", bounded = "I", pending = "N" }

--- The quickfix list counts bytes. So does the server, unless the user has told Neovim to offer another encoding.
local function column_of(file, position)
  local client = file.bufnr and server.client(file.bufnr)
  if not client then
    return position.character + 1
  end
  local line = vim.api.nvim_buf_get_lines(file.bufnr, position.line, position.line + 1, false)[1] or ""
  return vim.str_byteindex(line, client.offset_encoding, position.character, false) + 1
end

---@param file { bufnr: integer?, filename: string? }
local function item_for(file, check)
  local reason = check.reason ~= "" and ": " .. check.reason:gsub("%s*\n%s*", " ") or ""
  return vim.tbl_extend("error", file, {
    lnum = check.range.start.line + 1,
    col = column_of(file, check.range.start),
    type = TYPES[check.mark],
    text = ("%s %s (%s)%s"):format(marks.SIGNS[check.mark], check.name, check.standing, reason),
  })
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

local function add_items(by_mark, file, current)
  if current.errors > 0 then
    local buffer = file.bufnr or vim.fn.bufadd(file.filename)
    local first = vim.diagnostic.get(buffer, { severity = vim.diagnostic.severity.ERROR })[1]
    local text = "✗ this model has errors, so some obligations may be missing"
    table.insert(by_mark.failed, { bufnr = buffer, lnum = first and first.lnum + 1 or 1, type = "E", text = text })
  end
  local open = open_checks(current.checks)
  for _, check in ipairs(#open == 0 and current.errors == 0 and conditions(current.subjects) or open) do
    table.insert(by_mark[check.mark], item_for(file, check))
  end
end

--- An empty list must mean that all is proved, so the models whose checks are not all known have entries too.
local function items()
  local by_mark = { failed = {}, unknown = {}, pending = {}, conditional = {}, bounded = {} }
  for _, buffer in ipairs(status.buffers()) do
    local current = server.client(buffer) and status.analysed(buffer)
    if current then
      add_items(by_mark, { bufnr = buffer }, current)
    else
      table.insert(by_mark.pending, { bufnr = buffer, lnum = 1, type = "N", text = "… not checked yet" })
    end
  end
  local models, is_complete = status.closed_models()
  for _, model in ipairs(models) do
    if model.status then
      add_items(by_mark, { filename = vim.uri_to_fname(model.uri) }, model.status)
    end
    is_complete = is_complete and model.status ~= nil
  end
  if not is_complete then
    table.insert(by_mark.pending, { type = "N", text = "… some models of the project are not checked yet" })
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
  vim.cmd(#shown > 0 and "botright copen" or "cclose")
end

return M

--- Keeps each buffer's latest status, and withholds it from the moment it may be out of date.
local M = {}

local marks = require("obligato.marks")
local server = require("obligato.server")

local SETTLING_MILLISECONDS = 200

---@type table<integer, { status: table?, is_doubted: boolean? }>
local watched = {}
local changes = 0

--- Nil unless it is of the text as it is now.
function M.of(buffer)
  local entry = watched[buffer]
  if entry and entry.status and not entry.is_doubted and server.is_current(buffer, entry.status.version) then
    return entry.status
  end
end

--- Nil too while the server reads it afresh, as it does when a file that it rests on has changed.
function M.analysed(buffer)
  local status = M.of(buffer)
  if status and (status.state ~= "running" or #status.checks > 0 or status.errors > 0) then
    return status
  end
end

function M.buffers()
  local buffers = vim.tbl_keys(watched)
  table.sort(buffers)
  return buffers
end

local function show(buffer)
  -- Noted now, since a newer status may have come by the time that the listeners run.
  local data = { buffer = buffer, was_outdated = not M.analysed(buffer) }
  if vim.api.nvim_buf_is_loaded(buffer) then
    marks.draw(buffer, (M.of(buffer) or {}).subjects or {})
  end
  -- Listeners write to buffers, which is not allowed while a change is being reported.
  vim.schedule(function()
    vim.api.nvim_exec_autocmds("User", { pattern = "ObligatoStatus", modeline = false, data = data })
    vim.cmd.redrawstatus({ bang = true })
  end)
end

--- The server answers a request only after it has sent the status that takes all earlier changes into account.
local function settle(changed, change)
  local function confirm(buffer)
    server.ask(buffer, "obligato/goal", { check = "none" }, function(_, has_failed)
      if change == changes and watched[buffer] and watched[buffer].is_doubted and not has_failed then
        watched[buffer].is_doubted = false
        show(buffer)
      end
    end)
  end
  local doubted = vim.tbl_filter(function(buffer)
    return watched[buffer].is_doubted
  end, M.buffers())
  if change == changes and #doubted > 0 then
    -- Neovim sends a buffer's delayed changes ahead of a request about it.
    vim.iter({ { changed }, doubted }):flatten():each(confirm)
  end
end

--- Any other model may rest on the one that changed, and no version number tells of that.
local function on_change(changed, keeps_version)
  changes = changes + 1
  for buffer, entry in pairs(watched) do
    local was_doubted = entry.is_doubted
    entry.is_doubted = entry.is_doubted or buffer ~= changed or keeps_version
    if buffer == changed then
      entry.status = nil
    end
    if not was_doubted then
      show(buffer)
    end
  end
  local change = changes
  vim.defer_fn(function()
    settle(changed, change)
  end, SETTLING_MILLISECONDS)
end

function M.receive(status)
  marks.tell_conditional_apart(status.subjects)
  marks.tell_conditional_apart(status.checks)
  local conditional = vim.tbl_filter(function(check)
    return check.mark == "conditional"
  end, status.checks)
  local unknown = vim.tbl_filter(function(check)
    return check.mark == "unknown"
  end, status.checks)
  status.counts = vim.tbl_extend("force", status.counts, { conditional = #conditional, unknown = #unknown })
  for buffer, entry in pairs(watched) do
    if vim.uri_from_bufnr(buffer) == status.uri then
      entry.status = status
      show(buffer)
    end
  end
end

--- A buffer wins over its file, so only a file that has none counts.
function M.changed_on_disk(changes_on_disk)
  local loaded = vim.tbl_map(vim.uri_from_bufnr, M.buffers())
  for _, change in ipairs(changes_on_disk) do
    if not vim.list_contains(loaded, change.uri) then
      return on_change(nil, false)
    end
  end
end

function M.attach(buffer)
  local entry = {}
  watched[buffer] = entry
  vim.api.nvim_buf_attach(buffer, false, {
    on_lines = function()
      if watched[buffer] ~= entry then
        return true
      end
      on_change(buffer, false)
    end,
    on_reload = function()
      if watched[buffer] == entry then
        on_change(buffer, true)
      end
    end,
  })
end

--- Unsaved text goes with a buffer, so this is a change too.
function M.detach(buffer)
  if watched[buffer] then
    watched[buffer] = nil
    show(buffer)
    on_change(buffer, false)
  end
end

return M

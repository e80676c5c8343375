--- Keeps each buffer's latest status, and withholds it from a change until the server has confirmed that change.
local M = {}

local marks = require("obligato.marks")
local server = require("obligato.server")

local BURST_MILLISECONDS = 250
local ENDINGS = { eventb = true, bumx = true, bucx = true, bum = true, buc = true, ucl = true, csp = true }

---@type table<integer, { client: integer, status: table?, shadowed: string[]?, is_edited: boolean? }>
local watched = {}
--- By the id of a client, the URIs of the files that were closed or changed on disk, until its server confirms that.
---@type table<integer, table<string, true>>
local unconfirmed = vim.defaulttable(function()
  return {}
end)

--- By the id of a client: the latest `obligato/workspace`, and by URI the status of each model that is not loaded.
---@type table<integer, { workspace: table, statuses: table<string, table> }>
local closed = vim.defaulttable(function()
  return { workspace = { closed = {}, more = 0 }, statuses = {} }
end)
local is_announcing = false

--- Any model may rest on one that has changed, until the server has said which do.
local function is_synced(client)
  for _, entry in pairs(watched) do
    if entry.client == client and entry.is_edited then
      return false
    end
  end
  return next(unconfirmed[client]) == nil
end

--- Nil unless it is of the text as it is now.
function M.of(buffer)
  local entry = watched[buffer]
  if entry and entry.status and is_synced(entry.client) and server.is_current(buffer, entry.status.version) then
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

--- The names that look like ASCII operators. Unlike a verdict, they are kept through an edit.
function M.shadowed(buffer)
  local names = {}
  for _, name in ipairs(watched[buffer] and watched[buffer].shadowed or {}) do
    names[name] = true
  end
  return names
end

--- The models that are not loaded, each with its status if that is current.
---@return { uri: string, status: table? }[] models
---@return boolean is_complete Whether the servers have found all models, and left none out.
function M.closed_models()
  local models, is_complete = {}, true
  for _, client in ipairs(vim.lsp.get_clients({ name = "obligato" })) do
    local own, is_current = closed[client.id], is_synced(client.id)
    is_complete = is_complete and not own.workspace.isSearching and own.workspace.more == 0
    for _, uri in ipairs(own.workspace.closed) do
      table.insert(models, { uri = uri, status = is_current and own.statuses[uri] or nil })
    end
  end
  return models, is_complete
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

--- The statuses of closed models come many in a row, and listeners hear once of such a burst.
local function announce_closed(delay)
  if is_announcing and delay > 0 then
    return
  end
  is_announcing = true
  vim.defer_fn(function()
    is_announcing = false
    vim.api.nvim_exec_autocmds("User", { pattern = "ObligatoStatus", modeline = false, data = {} })
    vim.cmd.redrawstatus({ bang = true })
  end, delay)
end

--- Runs `update`, and draws the client's buffers again if that has withheld their verdicts or released them.
local function updating(client, update)
  local was_synced = is_synced(client)
  update()
  if is_synced(client) == was_synced then
    return
  end
  for buffer, entry in pairs(watched) do
    if entry.client == client then
      show(buffer)
    end
  end
end

local function buffer_of(uri)
  return vim.iter(M.buffers()):find(function(buffer)
    return vim.uri_from_bufnr(buffer) == uri
  end)
end

function M.receive(status, client)
  marks.tell_conditional_apart(status.subjects)
  marks.tell_conditional_apart(status.checks)
  local conditional = vim.tbl_filter(function(check)
    return check.mark == "conditional"
  end, status.checks)
  local unknown = vim.tbl_filter(function(check)
    return check.mark == "unknown"
  end, status.checks)
  status.counts = vim.tbl_extend("force", status.counts, { conditional = #conditional, unknown = #unknown })
  if not server.present(status.version) then
    closed[client].statuses[status.uri] = status
    return announce_closed(BURST_MILLISECONDS)
  end
  local buffer = buffer_of(status.uri)
  -- A buffer that is read again keeps its version, so that alone does not show that a status is of the earlier text.
  if buffer and not watched[buffer].is_edited then
    watched[buffer].status = status
    watched[buffer].shadowed = M.analysed(buffer) and status.shadowed or watched[buffer].shadowed
    show(buffer)
  end
end

function M.receive_workspace(workspace, client)
  local statuses = {}
  for _, uri in ipairs(workspace.closed) do
    statuses[uri] = closed[client].statuses[uri]
  end
  for _, uri in ipairs(workspace.outdated) do
    statuses[uri] = nil
  end
  closed[client] = { workspace = workspace, statuses = statuses }
  announce_closed(0)
end

function M.confirm(client, synced)
  local version = server.present(synced.version)
  updating(client, function()
    for _, uri in ipairs(synced.uris) do
      local buffer = version and buffer_of(uri)
      if not version then
        unconfirmed[client][uri] = nil
      elseif buffer and server.is_current(buffer, version) then
        watched[buffer].is_edited = false
      end
    end
  end)
end

function M.note_change(client, uri)
  updating(client, function()
    unconfirmed[client][uri] = true
  end)
end

--- A buffer wins over its file, so only a file that has none counts. Most other files have nothing to do with models.
function M.changed_on_disk(client, changes)
  for _, change in ipairs(changes) do
    local is_read = ENDINGS[change.uri:lower():match("%.(%a+)$") or ""] or vim.endswith(change.uri, "/obligato.toml")
    if is_read and not buffer_of(change.uri) then
      M.note_change(client, change.uri)
    end
  end
end

function M.attach(client, buffer)
  local entry = { client = client }
  watched[buffer] = entry
  local function on_edit()
    if watched[buffer] ~= entry then
      return true
    end
    updating(client, function()
      entry.status, entry.is_edited = nil, true
    end)
  end
  vim.api.nvim_buf_attach(buffer, false, { on_lines = on_edit, on_reload = on_edit })
end

function M.detach(buffer)
  if watched[buffer] then
    updating(watched[buffer].client, function()
      watched[buffer] = nil
    end)
    show(buffer)
  end
end

return M

--- Shows a run as a table, and lets the user take it on from any step.
local M = {}

local Panel = require("obligato.panel")
local server = require("obligato.server")

local KEYS = "<CR> go to a step, or take a ▸   c go on from here   u back   r restart   q close"
local WHOLE_TRACE = 2 ^ 31 - 1

--- The one on show: its `buffer`, the `subject` that it was asked for by, and its `steps` while they are current.
--- Once they are not, it has their `records`.
local run = {}
local load

--- Keeps that many steps, and then takes the choice, if there is one.
local function go_on(count, choice)
  local keep, choices = 0, {}
  for _, step in ipairs(vim.list_slice(run.steps, 1, count)) do
    if server.present(step.choice) then
      table.insert(choices, step.choice)
    else
      keep = keep + 1
    end
  end
  load({ keep = keep, choices = vim.list_extend(choices, { choice }) })
end

local panel = Panel.new("trace", function()
  return { split = "below", win = -1, height = math.max(math.floor(vim.o.lines * 0.35), 5) }
end, { wrap = false, cursorline = true, winfixheight = true }, {
  c = function(line)
    return line.step and go_on(line.step)
  end,
  u = function()
    return run.steps and go_on(math.max(#run.steps - 1, 0))
  end,
  r = function()
    -- A check may have no trace any more, and then the run starts where the model does.
    load(run.records and #run.records > 0 and { replay = run.records } or { keep = WHOLE_TRACE })
  end,
})

local function label_of(step)
  local arguments = {}
  for name, value in vim.spairs(step.arguments) do
    table.insert(arguments, name .. " = " .. value)
  end
  return step.name .. (#arguments > 0 and "(" .. table.concat(arguments, ", ") .. ")" or "")
end

local function aligned(rows)
  local widths, lines = {}, {}
  for _, row in ipairs(rows) do
    for column, cell in ipairs(row) do
      widths[column] = math.max(widths[column] or 0, vim.api.nvim_strwidth(cell[1]))
    end
  end
  for index, row in ipairs(rows) do
    lines[index] = { step = row.step, action = row.action }
    for column, cell in ipairs(row) do
      local gap = column < #row and widths[column] + 2 - vim.api.nvim_strwidth(cell[1]) or 0
      vim.list_extend(lines[index], { cell, { (" "):rep(gap) } })
    end
  end
  return lines
end

local function table_of(steps)
  local names, heading = {}, { { "" }, { "step", "ObligatoNote" } }
  for _, step in ipairs(steps) do
    names = vim.tbl_extend("keep", names, step.values)
  end
  for name in vim.spairs(names) do
    table.insert(heading, { name, "ObligatoNote" })
  end
  local rows = { heading }
  for index, step in ipairs(steps) do
    local row = { { tostring(index - 1), "ObligatoNote" }, { label_of(step) }, step = index }
    for name in vim.spairs(names) do
      local value = step.values[name] or ""
      table.insert(row, vim.list_contains(step.changed, name) and { value .. "*", "ObligatoChanged" } or { value })
    end
    row.action = server.present(step.location) and function()
      server.jump_to(run.buffer, step.location)
    end
    table.insert(rows, row)
  end
  return aligned(rows)
end

--- And the number of the line on which the choices start.
local function lines_for(answer)
  local lines = { { { answer.title, "ObligatoHeading" } } }
  vim.list_extend(lines, #answer.steps > 0 and table_of(answer.steps) or {})
  if server.present(answer.loop) then
    table.insert(lines, { { ("and again from step %d, for ever"):format(answer.loop), "ObligatoUnknown" } })
  end
  if answer.note ~= "" then
    table.insert(lines, { { answer.note, "ObligatoUnknown" } })
  end
  local first_choice = #lines + math.min(#answer.enabled, 1)
  for _, option in ipairs(answer.enabled) do
    local function take()
      go_on(#answer.steps, option.choice)
    end
    table.insert(lines, { { "▸ " .. option.label, "ObligatoAction" }, action = take })
  end
  return vim.list_extend(lines, { {}, { { KEYS, "ObligatoNote" } } }), first_choice
end

local function expire()
  if run.steps then
    run.records = vim.tbl_map(function(step)
      return step.record
    end, run.steps)
  end
  run.steps, run.request = nil, nil
  panel:say("The text has changed, so this run may no longer be possible. Press r to run it again.")
end

function load(course)
  local request = {}
  run.request = request
  server.ask(run.buffer, "obligato/trace", vim.tbl_extend("error", run.subject, course), function(answer)
    if run.request ~= request then
      return
    elseif not answer then
      run.steps = nil
      return panel:say("There is nothing here that can be run, or it has errors.")
    elseif not server.is_current(run.buffer, answer.version) then
      return expire()
    end
    local lines, first_choice = lines_for(answer)
    run.steps, run.records = answer.steps, nil
    -- An edit may change the id of the check, and then the server goes by this.
    run.subject.position = answer.position
    panel:show(lines)
    if panel:window() then
      vim.api.nvim_win_set_cursor(panel:window(), { first_choice, 0 })
    end
  end)
end

---@param subject { check: string? , position: lsp.Position? }
function M.open(buffer, subject)
  run = { buffer = buffer, subject = subject }
  panel:open()
  panel:say("… running")
  vim.api.nvim_set_current_win(panel:window())
  vim.api.nvim_create_autocmd("User", {
    group = vim.api.nvim_create_augroup("obligato.trace", {}),
    pattern = "ObligatoStatus",
    callback = function(event)
      if event.data.buffer == run.buffer and run.steps and event.data.was_outdated then
        expire()
      end
    end,
  })
  load({})
end

return M

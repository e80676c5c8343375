--- Shows the goals at the cursor.
local M = {}

local Panel = require("obligato.panel")
local marks = require("obligato.marks")
local server = require("obligato.server")
local status = require("obligato.status")

local RESTING_MILLISECONDS = 60
local WIDEST_LABEL = 16

local panel = Panel.new("goal", function()
  return { split = "right", win = -1, width = math.max(math.floor(vim.o.columns * 0.4), 20) }
end, { wrap = true, linebreak = true, breakindent = true, breakindentopt = "shift:4", winfixwidth = true }, {})
local followed, requests = nil, 0

local function action(text, run)
  return { { "  ▸ " .. text, "ObligatoAction" }, action = run }
end

local function sequent_lines(goal)
  local lines, width = { {} }, 1
  for _, hypothesis in ipairs(goal.hypotheses) do
    width = math.min(math.max(width, vim.api.nvim_strwidth(hypothesis.label)), WIDEST_LABEL)
  end
  for _, hypothesis in ipairs(goal.hypotheses) do
    local label = "  " .. Panel.padded(hypothesis.label, width) .. "  "
    table.insert(lines, { { label, "ObligatoNote" }, { hypothesis.text } })
  end
  table.insert(lines, { { "  " .. Panel.padded("⊢", width) .. "  " .. goal.goal, "ObligatoHeading" } })
  return lines
end

local function counterexample_lines(found)
  if not found or (not next(found.values) and found.falsePart == "") then
    return {}
  end
  local lines = { {}, { { "  Counterexample", "ObligatoHeading" } } }
  for name, value in vim.spairs(found.values) do
    table.insert(lines, { { ("    %s = %s"):format(name, value) } })
  end
  if found.falsePart ~= "" then
    table.insert(lines, { { "    false: ", "ObligatoNote" }, { found.falsePart, "ObligatoFailed" } })
  end
  return lines
end

local function action_lines(buffer, goal)
  local lines = {}
  local function offer(title, command)
    table.insert(lines, action(title, function()
      server.execute(buffer, command)
    end))
  end
  if goal.hasTrace then
    table.insert(lines, action("Show the trace", function()
      require("obligato.trace").open(buffer, { check = goal.id })
    end))
  end
  for _, fix in ipairs(goal.fixes) do
    offer(fix.title, fix.command)
    for _, line in ipairs(fix.receipt) do
      table.insert(lines, { { "      " .. line, "ObligatoNote" } })
    end
  end
  for _, command in ipairs(goal.commands) do
    offer(command.title, command)
  end
  return #lines > 0 and vim.list_extend({ {} }, lines) or lines
end

local function lines_for(buffer, answer)
  local lines = {}
  marks.tell_conditional_apart(answer.goals)
  for index, goal in ipairs(answer.goals) do
    local highlight = marks.highlight(goal.mark)
    vim.list_extend(lines, index > 1 and { {} } or {})
    table.insert(lines, {
      { marks.SIGNS[goal.mark] .. " ", highlight },
      { goal.name, "ObligatoHeading" },
      { "  " .. goal.standing, highlight },
    })
    for line in vim.gsplit(goal.reason, "\n", { trimempty = true }) do
      table.insert(lines, { { "  " .. line, "ObligatoNote" } })
    end
    for _, condition in ipairs(goal.conditions) do
      table.insert(lines, action("Go to " .. condition.title, function()
        server.jump_to(buffer, condition.location)
      end))
    end
    vim.list_extend(lines, sequent_lines(goal))
    vim.list_extend(lines, counterexample_lines(server.present(goal.counterexample)))
    vim.list_extend(lines, action_lines(buffer, goal))
  end
  if answer.more > 0 then
    vim.list_extend(lines, { {}, { { ("and %d more"):format(answer.more), "ObligatoNote" } } })
  end
  return lines
end

--- The buffer in the window that is followed, unless its verdicts are not known.
local function checked_buffer()
  local buffer = vim.api.nvim_win_is_valid(followed) and vim.api.nvim_win_get_buf(followed)
  if not buffer or not server.client(buffer) then
    panel:say("Move the cursor into a model.")
  elseif not status.of(buffer) then
    panel:say("… checking")
  else
    return buffer
  end
end

local function ask(request)
  local buffer = request == requests and checked_buffer()
  if not buffer then
    return
  end
  server.ask(buffer, "obligato/goal", { position = server.cursor(followed) }, function(answer)
    if request ~= requests or checked_buffer() ~= buffer then
      return
    elseif not answer or #answer.goals == 0 then
      panel:say("No obligation concerns this place.")
    elseif server.is_current(buffer, answer.version) then
      panel:show(lines_for(buffer, answer))
    end
  end)
end

local function refresh()
  if not vim.api.nvim_buf_is_loaded(panel.buffer) then
    return true
  end
  followed = server.client(vim.api.nvim_get_current_buf()) and vim.api.nvim_get_current_win() or followed
  requests = requests + 1
  local request = requests
  if checked_buffer() then
    vim.defer_fn(function()
      ask(request)
    end, RESTING_MILLISECONDS)
  end
end

function M.toggle()
  if panel:window() then
    return panel:close()
  end
  followed = vim.api.nvim_get_current_win()
  panel:open()
  local group = vim.api.nvim_create_augroup("obligato.goal", {})
  vim.api.nvim_create_autocmd("User", { group = group, pattern = "ObligatoStatus", callback = refresh })
  vim.api.nvim_create_autocmd({ "CursorMoved", "CursorMovedI", "BufEnter" }, {
    group = group,
    callback = function(event)
      return event.buf ~= panel.buffer and refresh()
    end,
  })
  refresh()
end

return M

--- The subcommands of :Obligato. Each gets the current buffer, which the server is attached to.
local M = {}

local server = require("obligato.server")
local status = require("obligato.status")

local SPELLINGS = { "ascii", "unicode" }

local function execute(buffer, name, ...)
  server.execute(buffer, { title = name, command = "obligato." .. name, arguments = { ... } })
end

local function on_document(name)
  return function(buffer)
    execute(buffer, name, vim.uri_from_bufnr(buffer))
  end
end

--- Each project has a server of its own.
local function on_every_server(name)
  return function()
    for _, client in ipairs(vim.lsp.get_clients({ name = "obligato" })) do
      client:exec_cmd({ title = name, command = "obligato." .. name, arguments = {} })
    end
  end
end

local function choose(items, prompt, field, act)
  local function format_item(item)
    return item[field]
  end
  vim.ui.select(items, { prompt = prompt, format_item = format_item }, function(item)
    return item and act(item)
  end)
end

--- Those at the cursor that suit, failures first.
local function with_goals(buffer, suits, lacking, act)
  server.ask(buffer, "obligato/goal", { position = server.cursor(0) }, function(answer)
    local goals = vim.tbl_filter(suits, answer and answer.goals or {})
    if #goals == 0 then
      server.tell(lacking)
    else
      act(goals)
    end
  end)
end

local function trace(buffer)
  local function has_trace(goal)
    return goal.hasTrace
  end
  with_goals(buffer, has_trace, "no check here has a trace; :Obligato animate starts a run", function(goals)
    require("obligato.trace").open(buffer, { check = goals[1].id })
  end)
end

local function unlimited(buffer)
  local function command_of(goal)
    return vim.iter(goal.commands):find(function(command)
      return command.command == "obligato.runWithoutLimit"
    end)
  end
  local function run(goal)
    server.execute(buffer, command_of(goal))
  end
  with_goals(buffer, command_of, "no check here was cut short by a limit", function(goals)
    if #goals == 1 then
      run(goals[1])
    else
      choose(goals, "Which check?", "name", run)
    end
  end)
end

local function refine(buffer)
  local current = status.of(buffer)
  local machine = current and current.machines[1]
  if not machine then
    return server.tell(current and "there is no machine here to refine" or "this text is still being read: try again")
  end
  for _, other in ipairs(current.machines) do
    machine = other.range.start.line < vim.fn.line(".") and other or machine
  end
  local params = { range = machine.range, context = { diagnostics = {}, only = { "refactor.refine.obligato" } } }
  server.ask(buffer, "textDocument/codeAction", params, function(actions)
    if not actions or #actions == 0 then
      return server.tell(machine.name .. " cannot be refined while it has errors")
    end
    choose(actions, "Which refinement?", "title", function(action)
      server.execute(buffer, action.command)
    end)
  end)
end

local function symbols(buffer, spelling)
  if not vim.list_contains(SPELLINGS, spelling) then
    return server.tell("expected 'ascii' or 'unicode' after 'symbols'", vim.log.levels.ERROR)
  end
  execute(buffer, "convertSymbols", vim.uri_from_bufnr(buffer), spelling)
end

local function typing(buffer, spelling)
  if spelling and not vim.list_contains(SPELLINGS, spelling) then
    return server.tell("expected 'ascii', 'unicode' or nothing after 'typing'", vim.log.levels.ERROR)
  end
  require("obligato.typing").choose(buffer, spelling)
  server.tell("symbols are now typed in " .. require("obligato").symbols(buffer))
end

local function text(buffer)
  server.ask(buffer, "obligato/text", {}, function(answer)
    if not answer then
      return server.tell("this is not one of Rodin's XML files")
    end
    local scratch = vim.api.nvim_create_buf(false, true)
    vim.api.nvim_buf_set_lines(scratch, 0, -1, false, vim.split(answer.text, "\n", { trimempty = true }))
    vim.bo[scratch].bufhidden, vim.bo[scratch].modeline, vim.bo[scratch].modifiable = "wipe", false, false
    vim.api.nvim_open_win(scratch, true, { split = "right" })
    vim.bo[scratch].syntax = "eventb"
  end)
end

--- From the folder of the buffer to the one that the user names.
local function exchange(name)
  return function(buffer, folder)
    if not folder then
      return server.tell("expected the folder to write to", vim.log.levels.ERROR)
    end
    local from, to = vim.fs.dirname(vim.api.nvim_buf_get_name(buffer)), vim.fn.fnamemodify(folder, ":p")
    execute(buffer, name, vim.uri_from_fname(from), vim.uri_from_fname(to))
  end
end

local ON_A_MODEL = {
  export = exchange("exportRodin"),
  import = exchange("importRodin"),
  text = text,
  typing = typing,
  animate = function(buffer)
    require("obligato.trace").open(buffer, { position = server.cursor(0) })
  end,
  ["fix-all"] = on_document("fixAll"),
  invariants = on_document("discoverInvariants"),
  refine = refine,
  symbols = symbols,
  trace = trace,
  unlimited = unlimited,
  verify = on_document("verify"),
}
local ANYWHERE = {
  goal = function()
    require("obligato.goal").toggle()
  end,
  obligations = function()
    require("obligato.quickfix").open()
  end,
  pause = on_every_server("pause"),
  resume = on_every_server("resume"),
  stop = on_every_server("stop"),
}
local NAMES = vim.fn.sort(vim.list_extend(vim.tbl_keys(ON_A_MODEL), vim.tbl_keys(ANYWHERE)))

function M.run(words)
  local name, buffer = words[1], vim.api.nvim_get_current_buf()
  if not vim.list_contains(NAMES, name) then
    server.tell(("there is no '%s': expected one of %s"):format(name, table.concat(NAMES, ", ")), vim.log.levels.ERROR)
  elseif not server.client(ON_A_MODEL[name] and buffer) then
    server.tell("the server is not attached to this buffer: see :checkhealth obligato", vim.log.levels.WARN)
  else
    (ON_A_MODEL[name] or ANYWHERE[name])(buffer, words[2])
  end
end

function M.complete(lead, line)
  local first = line:match("Obl%a*%s+(%S+)%s")
  if first == "import" or first == "export" then
    return vim.fn.getcompletion(lead, "dir")
  end
  return vim.tbl_filter(function(word)
    return vim.startswith(word, lead)
  end, not first and NAMES or (first == "symbols" or first == "typing") and SPELLINGS or {})
end

return M

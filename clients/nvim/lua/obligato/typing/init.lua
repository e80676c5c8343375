--- Converts symbols and indents lines as Event-B is typed. It needs no server, so it works at once and at any speed.
---
--- Neovim reports no change while keys are waiting. So each typed character gets a mark, and the edits for all that
--- are marked are made at the next report, or when Insert mode ends.
local M = {}

local indentation = require("obligato.typing.indentation")
local reading = require("obligato.typing.reading")
local server = require("obligato.server")
local symbols = require("obligato.typing.symbols")

local TYPED = vim.api.nvim_create_namespace("obligato.typing.characters")
--- These mark the lines whose first character was typed.
local BEGUN = vim.api.nvim_create_namespace("obligato.typing.lines")
M.INDENT_EXPRESSION = "v:lua.require'obligato.typing'.indent()"

--- By buffer: the context at the start of each line as far as it is known, and the spelling that the text has.
---@type table<integer, { contexts: obligato.Context[], spelling: string? }>
local drafts = {}

local function line_at(row)
  return vim.api.nvim_buf_get_lines(0, row, row + 1, false)[1] or ""
end

local function draft_of(buffer)
  if drafts[buffer] then
    return drafts[buffer]
  end
  local has_colon_labels = vim.api.nvim_buf_get_name(buffer):lower():match("%.bu[mc]x$") ~= nil
  local draft = { contexts = { reading.first_context(has_colon_labels) } }
  local function forget_from(row)
    for index = #draft.contexts, row + 2, -1 do
      draft.contexts[index] = nil
    end
    if not vim.api.nvim_get_mode().mode:match("^[iR]") then
      draft.spelling = nil
    end
  end
  drafts[buffer] = draft
  vim.api.nvim_buf_attach(buffer, false, {
    on_lines = function(_, _, _, row)
      forget_from(row)
    end,
    on_reload = function()
      forget_from(0)
    end,
    on_detach = function()
      drafts[buffer] = nil
    end,
  })
  return draft
end

local function context_at(row)
  local contexts = draft_of(vim.api.nvim_get_current_buf()).contexts
  for _, line in ipairs(vim.api.nvim_buf_get_lines(0, math.min(#contexts - 1, row), row, false)) do
    local _, context = reading.read_line(contexts[#contexts], line)
    table.insert(contexts, context)
  end
  return contexts[row + 1]
end

--- Typing does not change this. Any other edit may.
---@return "ascii"|"unicode"
function M.spelling(buffer)
  local configuration = server.client(buffer) or vim.lsp.config.obligato or {}
  local wanted = vim.b[buffer].obligato_symbols or vim.tbl_get(configuration, "settings", "obligato", "symbols")
  if wanted == "ascii" or wanted == "unicode" then
    return wanted
  end
  local draft = draft_of(buffer)
  draft.spelling = draft.spelling or symbols.spelling_of(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), draft.contexts[1])
  return draft.spelling
end

--- Completion comes from the server, which therefore has to know of the user's choice.
function M.tell_server(buffer)
  local arguments = { vim.uri_from_bufnr(buffer), vim.b[buffer].obligato_symbols }
  if #arguments == 2 then
    server.execute(buffer, { title = "Choose the symbols", command = "obligato.chooseSymbols", arguments = arguments })
  end
end

--- With no spelling, it chooses the other one.
function M.choose(buffer, spelling)
  vim.b[buffer].obligato_symbols = spelling or (M.spelling(buffer) == "ascii" and "unicode" or "ascii")
  M.tell_server(buffer)
  vim.cmd.redrawstatus({ bang = true })
end

local function unit()
  return vim.bo.expandtab and (" "):rep(vim.fn.shiftwidth()) or "\t"
end

local function wanted_indentation(row, first)
  return indentation.wanted(context_at(row), first, reading.indentation_of(line_at(row)), unit())
end

function M.indent()
  local row = vim.v.lnum - 1
  local first = reading.read_line(context_at(row), line_at(row))[1]
  return vim.fn.strdisplaywidth(wanted_indentation(row, first and first.kind ~= "comment" and first or nil))
end

--- By row, the set of the marked columns.
local function marked(namespace)
  local rows = {}
  for _, mark in ipairs(vim.api.nvim_buf_get_extmarks(0, namespace, 0, -1, {})) do
    rows[mark[2]] = rows[mark[2]] or {}
    rows[mark[2]][mark[3]] = true
  end
  return rows
end

local function caret_on(row, is_typing)
  local cursor = vim.api.nvim_win_get_cursor(0)
  return is_typing and cursor[1] == row + 1 and cursor[2] or nil
end

--- Neovim would not keep the cursor, or the mark of the next character, just after the replaced text.
local function replace(row, start, stop, text)
  local cursor = vim.api.nvim_win_get_cursor(0)
  local marks = vim.api.nvim_buf_get_extmarks(0, TYPED, { row, stop }, { row, stop }, {})
  vim.api.nvim_buf_set_text(0, row, start, row, stop, { text })
  for _, mark in ipairs(marks) do
    vim.api.nvim_buf_set_extmark(0, TYPED, row, start + #text, { id = mark[1], right_gravity = false })
  end
  if cursor[1] == row + 1 and cursor[2] >= stop then
    vim.api.nvim_win_set_cursor(0, { row + 1, cursor[2] + #text - (stop - start) })
  end
end

local function lay_out(row, is_typing)
  local line = line_at(row)
  local first = reading.read_line(context_at(row), line)[1]
  local is_unfinished = first and symbols.is_unfinished(first, line, caret_on(row, is_typing))
  if not first or (is_unfinished and not first.role) then
    return
  end
  local actual, wanted = reading.indentation_of(line), wanted_indentation(row, first.kind ~= "comment" and first or nil)
  if wanted ~= actual then
    replace(row, 0, #actual, wanted)
  end
  if row > 0 and not is_unfinished and indentation.needs_blank_line(line_at(row - 1), first) then
    vim.api.nvim_buf_set_text(0, row - 1, -1, row - 1, -1, { "", "" })
  end
end

--- Insert mode saves the cursor's line for undo only once, so an empty edit has to put it into the new step.
local function begin_undo_step()
  vim.go.undolevels = vim.go.undolevels
  replace(vim.fn.line(".") - 1, 0, 0, "")
end

local function convert(buffer, is_typing)
  local edits, elsewhere = {}, require("obligato.status").shadowed(buffer)
  for row, typed in pairs(marked(TYPED)) do
    local line = line_at(row)
    local tokens, context = reading.read_line(context_at(row), line)
    local keys = { typed = typed, caret = caret_on(row, is_typing) }
    local shadowed = vim.tbl_extend("force", context.shadowed, elsewhere)
    for _, edit in ipairs(symbols.conversions(line, tokens, keys, context.has_colon_labels, shadowed)) do
      table.insert(edits, 1, vim.tbl_extend("error", edit, { row = row }))
    end
  end
  if #edits == 0 then
    return
  end
  begin_undo_step()
  for _, edit in ipairs(edits) do
    replace(edit.row, edit.start, edit.stop, edit.text)
  end
end

local function settle(buffer, is_typing)
  if vim.bo.indentexpr == M.INDENT_EXPRESSION then
    for _, mark in ipairs(vim.api.nvim_buf_get_extmarks(0, BEGUN, 0, -1, {})) do
      lay_out(vim.api.nvim_buf_get_extmark_by_id(0, BEGUN, mark[1], {})[1], is_typing)
    end
  end
  if M.spelling(buffer) == "unicode" then
    convert(buffer, is_typing)
  end
  for _, namespace in ipairs({ TYPED, BEGUN }) do
    for _, mark in ipairs(vim.api.nvim_buf_get_extmarks(0, namespace, 0, -1, {})) do
      if not caret_on(mark[2], is_typing) then
        vim.api.nvim_buf_del_extmark(0, namespace, mark[1])
      end
    end
  end
end

local function note_key()
  local row, column = unpack(vim.api.nvim_win_get_cursor(0))
  vim.api.nvim_buf_set_extmark(0, TYPED, row - 1, column, { right_gravity = false })
  if vim.v.char:find("%S") and not line_at(row - 1):find("%S") then
    vim.api.nvim_buf_set_extmark(0, BEGUN, row - 1, column, { right_gravity = false })
  end
end

function M.attach(buffer)
  local group = vim.api.nvim_create_augroup("obligato.typing." .. buffer, {})
  local function on(events, act)
    vim.api.nvim_create_autocmd(events, {
      group = group,
      buffer = buffer,
      callback = function()
        if vim.bo.filetype == "eventb" and vim.bo.modifiable then
          act()
        end
      end,
    })
  end
  -- The spelling is settled before any key can count towards it.
  on("InsertEnter", function()
    M.spelling(buffer)
  end)
  on("InsertCharPre", note_key)
  on({ "TextChangedI", "CursorMovedI" }, function()
    settle(buffer, true)
  end)
  on("InsertLeavePre", function()
    settle(buffer, false)
  end)
  -- CTRL-C ends Insert mode without that event.
  on("ModeChanged", function()
    if vim.v.event.new_mode == "n" and vim.v.event.old_mode:match("^[iR]") then
      settle(buffer, false)
    end
  end)
end

return M

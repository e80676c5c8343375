--- Reads Event-B a line at a time, just well enough to tell formulas from the rest and to indent.
--- The VS Code extension has the same rules in `typing/reading.ts`, and the same table. Columns count bytes from 0.
local M = {}

M.TABLE = vim.json.decode(table.concat(vim.fn.readfile(vim.api.nvim_get_runtime_file("typing/eventb.json", false)[1])))

local SYMBOLS, ESCAPES = M.TABLE.symbols, M.TABLE.escapes
local LONGEST_SYMBOL = math.max(unpack(vim.tbl_map(string.len, vim.tbl_keys(SYMBOLS))))
local WIDE_CHARACTER = "^[\194-\244][\128-\191]*"
local BRACKETS = { ["("] = 1, ["["] = 1, ["{"] = 1, [")"] = -1, ["]"] = -1, ["}"] = -1 }

---@class obligato.Token
---@field kind "comment"|"label"|"word"|"symbol"|"other"
---@field start integer
---@field text string
---@field role? string Only a keyword has one.
---@field is_in_formula boolean

--- What the lines before one have left open. Each indentation is that of the latest line of its kind.
---@class obligato.Context
---@field has_colon_labels boolean
---@field is_in_comment? boolean
---@field header? string The first word of the component, whose case its keywords have.
---@field is_in_event? boolean
---@field is_in_formula? boolean
---@field role? string That of the latest keyword other than `theorem`.
---@field shadowed table<string, true> The declared names that are also the spelling of a symbol, such as `NAT`.
---@field has_label? boolean
---@field has_names_beside_keyword? boolean
---@field open_brackets integer
---@field component string
---@field component_clause? string
---@field event? string
---@field event_clause? string
---@field clause string
---@field element? string

---@return obligato.Context
function M.first_context(has_colon_labels)
  return { has_colon_labels = has_colon_labels, shadowed = {}, open_brackets = 0, component = "", clause = "" }
end

function M.indentation_of(line)
  return line:match("^%s*")
end

function M.is_closing_bracket(text)
  return BRACKETS[text] == -1
end

--- Any character outside ASCII counts as a letter, unless it is a symbol.
function M.word_at(text, index)
  local stop = index
  while true do
    local wide = text:match(WIDE_CHARACTER, stop)
    local part = text:match(stop == index and "^[%a_][%w_]*" or "^[%w_]+", stop) or (wide and not SYMBOLS[wide] and wide)
    if not part then
      return stop > index and text:sub(index, stop - 1) or nil
    end
    stop = stop + #part
  end
end

local function symbol_at(line, index)
  local name = line:sub(index, index) == "\\" and M.word_at(line, index + 1)
  if name and ESCAPES[name] then
    return "\\" .. name
  end
  for last = math.min(index + LONGEST_SYMBOL - 1, #line), index, -1 do
    if SYMBOLS[line:sub(index, last)] then
      return line:sub(index, last)
    end
  end
end

--- In CamilleX a label ends at its colon, and may hold spaces.
local function colon_label_at(line, index)
  local label = line:match("^@[^:@]*[^%s:@]:", index)
  return label and symbol_at(line, index + #label - 1) == ":" and label or nil
end

local function token_at(context, line, index)
  local comment = line:match("^//.*", index) or line:match("^/%*.-%*/", index) or line:match("^/%*.*", index)
  if comment then
    return "comment", comment
  elseif line:sub(index, index) == "@" then
    local colon_label = context.has_colon_labels and colon_label_at(line, index)
    return "label", colon_label or line:match("^@`[^`]*`?:?", index) or line:match("^@%S*", index)
  end
  local word = M.word_at(line, index)
  if word then
    return "word", word
  end
  local symbol = symbol_at(line, index)
  if symbol then
    return "symbol", symbol
  end
  return "other", line:match("^`[^`]*`?", index) or line:sub(index, index)
end

local function case_of(word)
  return word == word:lower() and "lower" or word == word:upper() and "upper" or "title"
end

local function has_follower(after)
  local index = after:match("^%s+()")
  local word = index and M.word_at(after, index)
  return after:match("^%s+[@`]") or (word and not vim.list_contains(M.TABLE.infixWords, word))
end

local function role_of(context, line, token, is_first)
  local word = token.text
  local role, soft_role = M.TABLE.keywords[word:lower()], M.TABLE.softKeywords[word:lower()]
  if not (role or soft_role) or (context.header and case_of(word) ~= case_of(context.header)) then
    return nil
  end
  local after = line:sub(token.start + #word + 1)
  if not context.is_in_formula and (line:sub(1, token.start):match("[.-]$") or after:match("^[.-]")) then
    return nil
  end
  return role or (is_first and has_follower(after) and soft_role or nil)
end

local function take_keyword(context, token, indentation, is_first)
  local role = token.role
  context.has_label, context.open_brackets, context.is_in_formula = false, 0, role == "formulas" or role == "theorem"
  if role == "theorem" then
    context.element = is_first and indentation or context.element
    return
  end
  context.role, context.clause, context.element, context.has_names_beside_keyword = role, indentation, nil, false
  if role == "component" then
    context.header, context.is_in_event, context.component = token.text, false, indentation
  elseif role == "event" then
    context.is_in_event, context.event = true, is_first and indentation or context.event
  elseif role == "end" then
    context.header, context.is_in_event = context.is_in_event and context.header or nil, false
  elseif is_first then
    context[context.is_in_event and "event_clause" or "component_clause"] = indentation
  end
end

local function take_content(context, token, indentation, is_first)
  if is_first and (token.kind == "label" or (not context.has_label and context.open_brackets == 0)) then
    context.element = indentation
  end
  if token.kind == "label" then
    context.has_label, context.open_brackets, context.is_in_formula = true, 0, true
  elseif context.is_in_formula then
    context.open_brackets = math.max(context.open_brackets + (BRACKETS[token.text] or 0), 0)
  else
    -- CamilleX declares a type and a value, as in `variable x : ℕ = 0`.
    context.is_in_formula = context.role == "single" and vim.list_contains({ ":", "∈", "=" }, token.text)
    context.has_names_beside_keyword = context.has_names_beside_keyword or not context.element
    local is_declared = token.kind == "word" and (context.role == "names" or context.role == "single")
    if is_declared and (SYMBOLS[token.text] or ESCAPES[token.text]) then
      context.shadowed = vim.tbl_extend("force", context.shadowed, { [token.text] = true })
    end
  end
end

--- Gives the tokens of a line and the context after it, as they are once the line has that indentation.
---@param before obligato.Context
---@return obligato.Token[], obligato.Context
function M.read_line(before, line, indentation)
  indentation = indentation or M.indentation_of(line)
  local index = 1
  if before.is_in_comment then
    index = line:match("%*/()")
    if not index then
      return {}, before
    end
  end
  local context, tokens = vim.tbl_extend("force", before, { is_in_comment = false }), {}
  index = line:find("%S", index)
  while index do
    local kind, text = token_at(context, line, index)
    local token, is_first = { kind = kind, start = index - 1, text = text }, #tokens == 0 and not before.is_in_comment
    token.role = kind == "word" and role_of(context, line, token, is_first) or nil
    token.is_in_formula = context.is_in_formula and not token.role
    table.insert(tokens, token)
    if kind == "comment" then
      context.is_in_comment = vim.startswith(text, "/*") and not vim.endswith(text:sub(3), "*/")
    elseif token.role then
      take_keyword(context, token, indentation, is_first)
    else
      take_content(context, token, indentation, is_first)
    end
    index = line:find("%S", index + #text)
  end
  return tokens, context
end

return M

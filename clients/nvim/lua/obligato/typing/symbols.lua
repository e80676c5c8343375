--- Decides which ASCII spellings become symbols, and when.
local M = {}

local reading = require("obligato.typing.reading")

local SYMBOLS, ESCAPES = reading.TABLE.symbols, reading.TABLE.escapes
--- By so many, ASCII operators must outnumber the others for a file to count as ASCII. One may be a slip.
local ASCII_MAJORITY = 2
local STARTS = {}
for _, text in ipairs({ "/*", unpack(vim.tbl_keys(SYMBOLS)) }) do
  for length = 1, #text - 1 do
    STARTS[text:sub(1, length)] = true
  end
end

local function symbol_for(token, shadowed)
  if not token.is_in_formula or (token.kind ~= "word" and token.kind ~= "symbol") or shadowed[token.text] then
    return nil
  end
  local name = token.text:match("^\\(%w+)$")
  if not name then
    return SYMBOLS[token.text]
  end
  -- Before a declared name, the backslash is a set difference.
  return shadowed[name] and "∖" .. name or ESCAPES[name]
end

--- Whether the next key may still make it another token, as `=` and `>` do to `<`.
function M.is_unfinished(token, line, caret)
  if not caret or caret <= token.start then
    return false
  elseif token.kind == "word" then
    return caret <= token.start + #token.text
  end
  local typed = line:sub(token.start + 1, caret)
  return STARTS[typed] or typed:match("^\\[%w_]*$") ~= nil
end

local function is_typed(token, typed)
  for column = token.start, token.start + #token.text - 1 do
    if typed[column] then
      return true
    end
  end
  return false
end

---@param keys { typed: table<integer, true>, caret: integer? } What the user has just done on the line, by column.
---@return { start: integer, stop: integer, text: string }[]
function M.conversions(line, tokens, keys, has_colon_labels, shadowed)
  local replacements = {}
  local may_be_in_label = has_colon_labels and keys.caret and line:match("@[^:]*$")
  for _, token in ipairs(may_be_in_label and {} or tokens) do
    local text = symbol_for(token, shadowed)
    if text and text ~= token.text and is_typed(token, keys.typed) and not M.is_unfinished(token, line, keys.caret) then
      local stop = token.start + #token.text
      -- The space after `not` only kept two words apart.
      if vim.list_contains(reading.TABLE.prefixWords, token.text) and line:byte(stop + 1) == 32 and keys.typed[stop] then
        stop = stop + 1
      end
      table.insert(replacements, { start = token.start, stop = stop, text = text })
    end
  end
  return replacements
end

---@return "ascii"|"unicode"
function M.spelling_of(lines, context)
  local lead = 0
  for _, line in ipairs(lines) do
    local tokens
    tokens, context = reading.read_line(context, line)
    for _, token in ipairs(tokens) do
      local symbol = symbol_for(token, context.shadowed)
      if symbol and symbol ~= token.text then
        lead = lead + 1
      elseif symbol and symbol:find("[^ -~]") then
        lead = lead - 1
      end
    end
  end
  return lead >= ASCII_MAJORITY and "ascii" or "unicode"
end

return M

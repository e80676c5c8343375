--- Indents a line as `obligato fmt` would. Where the file has a line of the same kind already, it follows that one.
local M = {}

local reading = require("obligato.typing.reading")

local function of_event(context, unit)
  return context.event or (context.component_clause or context.component) .. unit
end

local function of_clause(context, unit)
  if context.is_in_event then
    return context.event_clause or of_event(context, unit)
  end
  return context.component_clause or context.component
end

local function of_next_element(context, unit)
  if not context.header then
    return ""
  elseif context.role == "events" or context.role == "end" then
    return of_event(context, unit)
  elseif context.role == "component" or context.role == "event" then
    return of_clause(context, unit)
  elseif context.role == "single" or context.has_names_beside_keyword then
    return context.clause
  end
  return context.element or context.clause .. unit
end

---@param context obligato.Context
---@param first? obligato.Token The line's first token, if it has one yet.
function M.wanted(context, first, actual, unit)
  local role = first and first.role
  local element = of_next_element(context, unit)
  if context.is_in_comment then
    return #actual > #element and actual or element
  elseif role == "component" then
    return ""
  elseif role == "event" or (role == "end" and context.is_in_event) then
    return of_event(context, unit)
  elseif role == "end" then
    return context.component
  elseif role and role ~= "theorem" then
    return of_clause(context, unit)
  end
  local goes_on = context.open_brackets > 0 or (first and context.has_label)
  if not goes_on or role or (first and (first.kind == "label" or reading.is_closing_bracket(first.text))) then
    return element
  end
  return #actual > #element and actual or element .. unit
end

--- `fmt` parts components and events with a blank line.
function M.needs_blank_line(previous_line, first)
  return (first.role == "component" or first.role == "event") and vim.trim(previous_line):lower() == "end"
end

return M

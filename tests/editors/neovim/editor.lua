--- What a user does and sees.
local M = { told = {}, offered = {} }

local PATIENCE_SECONDS = 120
local faults, wanted = {}, nil

function vim.notify(text, level)
  table.insert(M.told, text)
  if level == vim.log.levels.ERROR then
    table.insert(faults, text)
  end
end

function vim.ui.select(items, options, on_choice)
  M.offered = vim.tbl_map(options.format_item, items)
  for index, title in ipairs(M.offered) do
    if wanted and title:find(wanted, 1, true) then
      wanted = nil
      return on_choice(items[index], index)
    end
  end
  on_choice(nil)
end

--- The errors that were shown since this was last called.
function M.faults()
  local shown = vim.list_extend(faults, { vim.v.errmsg ~= "" and vim.v.errmsg or nil })
  faults, vim.v.errmsg = {}, ""
  return shown
end

function M.same(found, expected)
  assert(vim.deep_equal(found, expected), vim.inspect(found) .. " is not " .. vim.inspect(expected))
end

function M.breathe(milliseconds)
  local scenario = coroutine.running()
  vim.defer_fn(function()
    coroutine.resume(scenario)
  end, milliseconds or 20)
  coroutine.yield()
end

function M.wait(what, holds)
  local deadline = os.time() + PATIENCE_SECONDS
  while not holds() do
    assert(os.time() < deadline and vim.v.errmsg == "", "gave up waiting for " .. what)
    M.breathe()
  end
end

--- Returns once the keys have been acted on.
function M.press(keys)
  vim.g.pressed = false
  vim.api.nvim_input(keys .. "<Cmd>let g:pressed = v:true<CR>")
  M.wait("the keys " .. keys, function()
    return vim.g.pressed
  end)
end

function M.text(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer or 0, 0, -1, false), "\n")
end

function M.has(text, part)
  return text:find(part, 1, true) ~= nil
end

function M.see(part, buffer)
  M.wait("the text " .. part, function()
    return M.has(M.text(buffer), part)
  end)
end

function M.hear(part)
  M.wait("the message " .. part, function()
    return M.has(table.concat(M.told, "\n"), part)
  end)
end

function M.open(name, text)
  vim.fn.writefile(vim.split(text, "\n", { trimempty = true }), name)
  vim.cmd.edit(name)
  M.wait("the server", function()
    return vim.lsp.get_clients({ bufnr = 0, name = "obligato" })[1]
  end)
  return vim.api.nvim_get_current_buf()
end

function M.go_to(part)
  M.see(part)
  M.press("gg0")
  M.press(("<Cmd>call search('\\V%s', 'c')<CR>"):format(part:gsub("<", "<lt>")))
end

function M.panel(name)
  M.wait("the panel " .. name, function()
    return vim.fn.bufwinid("obligato://" .. name) ~= -1
  end)
  return vim.fn.bufnr("obligato://" .. name)
end

--- By line, from 1.
function M.marks(buffer)
  local namespace, found = vim.api.nvim_create_namespace("obligato.marks"), {}
  for _, mark in ipairs(vim.api.nvim_buf_get_extmarks(buffer or 0, namespace, 0, -1, { details = true })) do
    found[mark[2] + 1] = mark[4]
  end
  return found
end

--- Waits for that sign on the line of that text.
function M.marked(part, sign, buffer)
  local mark
  M.wait(sign .. " on " .. part, function()
    local _, breaks = vim.split(M.text(buffer), part, { plain = true })[1]:gsub("\n", "")
    mark = M.marks(buffer)[breaks + 1]
    return mark and vim.trim(mark.sign_text) == sign
  end)
  return mark
end

function M.status_becomes(pattern)
  M.wait("the status " .. pattern, function()
    return require("obligato").statusline():match(pattern)
  end)
end

--- Repeats the action until it offers that choice, and takes it.
function M.choose(part, action)
  wanted = part
  M.wait("the choice " .. part, function()
    if wanted then
      M.offered = nil
      local told = #M.told
      action()
      M.wait("a menu", function()
        return M.offered or #M.told > told
      end)
      M.breathe(wanted and 300 or 0)
    end
    return not wanted
  end)
end

function M.quick_fix(part)
  M.choose(part, function()
    M.press("gra")
  end)
end

function M.describe()
  local signs = vim.tbl_map(function(mark)
    return mark.sign_text
  end, M.marks())
  local parts = { vim.inspect({ told = M.told, offered = M.offered, error = vim.v.errmsg, signs = signs }) }
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    table.insert(parts, vim.api.nvim_buf_get_name(buffer) .. ":\n" .. M.text(buffer))
  end
  return table.concat(parts, "\n\n")
end

return M

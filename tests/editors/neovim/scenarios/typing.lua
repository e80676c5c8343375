local editor = require("editor")

--- The keys come from a timer, so none of them waits for Neovim, the plug-in or the server.
local function type_at_pace(keys, milliseconds)
  local timer, sent = assert(vim.uv.new_timer()), 0
  timer:start(0, milliseconds, function()
    sent = sent + 1
    vim.api.nvim_input((keys:sub(sent, sent):gsub("<", "<lt>")))
    if sent == #keys then
      timer:close()
    end
  end)
  editor.wait("the last key", function()
    return sent >= #keys
  end)
end

local function saved(name)
  editor.press("<Esc>:write<CR>")
  return table.concat(vim.fn.readfile(name), "\n")
end

return function()
  for _, model in ipairs(vim.json.decode(vim.env.NEOVIM_TYPED_MODELS)) do
    vim.fn.mkdir(vim.fs.dirname(model.name), "p")
    editor.open(model.name, "")
    editor.press("i")
    if model.milliseconds > 0 then
      type_at_pace(model.keys, model.milliseconds)
    else
      editor.press((model.keys:gsub("<", "<lt>")))
    end
    editor.same(saved(model.name), model.text)
    if model.status then
      editor.status_becomes(model.status)
    end
    vim.cmd.bwipeout()
  end
end

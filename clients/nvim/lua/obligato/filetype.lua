--- The options that the three languages share.
local M = {}

---@param indent integer As `obligato fmt` indents the language.
function M.set_up(indent)
  vim.bo.commentstring = "// %s"
  vim.bo.comments = "s1:/*,mb:*,ex:*/,://"
  vim.bo.expandtab, vim.bo.shiftwidth, vim.bo.softtabstop = true, indent, -1
  vim.b.undo_ftplugin = "setlocal commentstring< comments< expandtab< shiftwidth< softtabstop<"
end

return M

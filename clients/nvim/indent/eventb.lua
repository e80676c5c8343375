if vim.b.did_indent then
  return
end
vim.b.did_indent = true
vim.bo.indentexpr, vim.bo.indentkeys = require("obligato.typing").INDENT_EXPRESSION, "!^F,o,O"
vim.b.undo_indent = "setlocal indentexpr< indentkeys<"

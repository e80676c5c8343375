require("obligato.filetype").set_up(2)
require("obligato.typing").attach(vim.api.nvim_get_current_buf())

--- CSPm, which Neovim knows as "csp", has the same extension as PAT's CSP#.
local function csp_dialect(_, buffer)
  for _, line in ipairs(buffer and vim.api.nvim_buf_get_lines(buffer, 0, 200, false) or {}) do
    if line:match("^%s*#") or line:match("^%s*/[/*]") then
      return "pat"
    elseif line:match("^%-%-") or line:match("^{%-") or line:match("^datatype%s") then
      return "csp"
    end
  end
  return "pat"
end

vim.filetype.add({
  extension = {
    eventb = "eventb",
    bumx = "eventb",
    bucx = "eventb",
    bum = "rodin",
    buc = "rodin",
    ucl = "uclid",
    csp = csp_dialect,
  },
})
